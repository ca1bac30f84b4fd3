# The first of the two runs that make model_cards/detox, whose card has the second.
target_column: references
styles: [toxic, civil]
backbone: facebook/bart-base
lora_rank: 12
max_length: 40
max_change: 0.6
num_train_epochs: 1
train_sampling_strategy: group_by_length
warmup_steps: 20
save_steps: 100
logging_steps: 20
eval_split: validation
