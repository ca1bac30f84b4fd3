# Makes model_cards/yelp-sentiment-gru. Add --objective none for the comparison in its card.
attribute_column: sentiment
latent_size: 64
objective: renyi
mi_weight: 2.0
mi_warmup_share: 0.2
critic_steps: 3
critic_batch_size: 96
max_steps: 7000
eval_split: validation
