# DIAL's sentiment task, for train-fair. Give --dataset that task's folder.
# Colombo et al. (2021), by Appendix B.2 and Algorithm 1. The paper gives no batch size and no length for the inner
# loop, so those two are ours. It sweeps objective and mi_weight.
attribute_column: race
label_column: label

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

rebalance: false
keep: last

hidden_size: 128
latent_size: 128
num_layers: 2

max_steps: 100000
per_device_train_batch_size: 128
learning_rate: 0.001
lr_scheduler_type: constant
max_grad_norm: 1.0
save_total_limit: 3
