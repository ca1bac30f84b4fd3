"""Writes a model's folder whole, and knows which of a folder's files are the model's."""
