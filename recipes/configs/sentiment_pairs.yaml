# A direct rewriter of sentiment, from noisy pairs: it learns only from short ones with few changes.
attribute_column: sentiment
target_column: references
backbone: google/flan-t5-base
max_length: 28
max_change: 0.4
per_device_train_batch_size: 24
num_train_epochs: 1
train_sampling_strategy: group_by_length
warmup_steps: 10
save_steps: 50
logging_steps: 10
eval_split: validation
max_eval_rows: 100
