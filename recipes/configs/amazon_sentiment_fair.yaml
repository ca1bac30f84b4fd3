# Makes model_cards/amazon-sentiment-fair, with train-fair.
backbone: intfloat/e5-small-v2
attribute_column: kind
label_column: sentiment
mi_weight: 3
feature_dropout: 0.7
keep: last
seed: 1
