# Tian et al. (2018), without the noun loss. Needs the extra `nouns`.
kind: soft_autoencoder
embedding_size: 100
latent_size: 500
style_size: 200
learning_rate: 0.0005
lr_scheduler_type: constant
num_beams: 1
max_grad_norm: 0
per_device_train_batch_size: 128
num_train_epochs: 4
reconstruction_share: 0.25
temperature_halvings: 3
sum_token_losses: true
hard_feedback: true
encoder_dropout: 0
output_dropout: 0

classifier_weight: 2
language_model_weight: 0.5
