"""Blinding a stock model to gender and names."""
