# Hu et al. (2017), as Texar implements it: an autoencoder with attention, and a style classifier.
kind: soft_autoencoder
embedding_size: 100
latent_size: 500
style_size: 200
learning_rate: 0.0005
lr_scheduler_type: constant
num_beams: 1
max_grad_norm: 0
per_device_train_batch_size: 64
num_train_epochs: 12
reconstruction_share: 0.8333
temperature_halvings: 2

classifier_weight: 0.1
