# Binary sentiment, on the Yelp sentences of Shen et al. (2017).
# Colombo et al. (2021), by Appendix B.2 and Algorithm 1. The paper gives no batch size and no length for the inner
# loop, so those two are ours. It sweeps objective and mi_weight.
dataset: yelp
attribute_column: sentiment

objective: renyi
alpha: 1.5
mi_weight: 1.0
mi_warmup_share: 0

schedule: alternating
critic_steps: 5
critic_learning_rate: 0.001
critic_hidden_size: 128
critic_dropout: 0.1
gate_penalty: false
whiten: false
balance_attribute: false

hidden_size: 128
latent_size: 128
style_size: 8
num_layers: 2
latent_noise: 0
word_swap: 0
normalize_latent: false
tiered_softmax: false
tie_word_embeddings: false

max_steps: 300000
per_device_train_batch_size: 128
learning_rate: 0.001
lr_scheduler_type: constant
max_grad_norm: 1.0
save_total_limit: 3

conditional_scores: true
language_model: openai-community/gpt2
