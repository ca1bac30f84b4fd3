# A small model that trains in under a minute on two cores.
hidden_size: 64
latent_size: 24
latent_noise: 0.2
num_layers: 1
vocab_size: 2000
word_swap: 0  # so that the penalty alone makes the difference
critic_hidden_size: 64
per_device_train_batch_size: 64
learning_rate: 0.01
max_steps: 700
max_eval_rows: 1000
save_strategy: "no"
logging_steps: 400
