"""Blinding a pretrained model to gender and names."""
