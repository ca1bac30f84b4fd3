# Makes model_cards/amazon-sentiment-fair, with train-fair.
backbone: intfloat/e5-small-v2
attribute_column: kind
label_column: sentiment
leakage_budget: 3
