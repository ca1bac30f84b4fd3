# A small model that trains in under a minute on two cores.
hidden_size: 64
latent_size: 12
num_layers: 1
vocab_size: 2000
word_swap: 0  # so that the penalty alone makes the difference
critic_hidden_size: 64
per_device_train_batch_size: 64
learning_rate: 0.006
max_steps: 1200
max_eval_rows: 1000
save_strategy: "no"
logging_steps: 400
