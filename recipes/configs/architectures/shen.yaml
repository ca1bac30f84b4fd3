# Shen et al. (2017): the cross-aligned autoencoder.
kind: soft_autoencoder
embedding_size: 100
latent_size: 500
style_size: 200
learning_rate: 0.0005
lr_scheduler_type: constant
num_beams: 1
max_grad_norm: 30
adam_beta1: 0.5
per_device_train_batch_size: 128
train_sampling_strategy: group_by_length
repeat_rare_styles: true
num_train_epochs: 20
soft_temperature: 0.1
attention: false
first_state_layer: false
encoder_reads_style: true
scramble_input: true
sum_token_losses: true

alignment_weight: 1
