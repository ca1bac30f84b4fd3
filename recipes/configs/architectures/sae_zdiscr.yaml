# Tikhonov et al. (2019): the shifted autoencoder with a discriminator on z.
kind: soft_autoencoder
embedding_size: 100
latent_size: 500
style_size: 200
learning_rate: 0.0005
lr_scheduler_type: constant
num_beams: 1
max_grad_norm: 0
per_device_train_batch_size: 64
num_train_epochs: 15
reconstruction_share: 0.6667
temperature_halvings: 5

classifier_weight: 0.1
discriminator_weight: 0.5
cosine_weight: 3000
