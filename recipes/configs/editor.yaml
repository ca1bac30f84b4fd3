# Makes model_cards/yelp-sentiment-editor, and suits any corpus of sentences.
# On a CPU with bfloat16, add --bf16 --use_cpu.
backbone: google-t5/t5-base
objective: none
per_device_train_batch_size: 48
train_sampling_strategy: group_by_length
learning_rate: 0.0015
warmup_steps: 15
max_steps: 520
save_steps: 100
logging_steps: 20
eval_split: validation
max_eval_rows: 300
