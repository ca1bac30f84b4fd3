"""Puts a question about each text to a language model, and reads what it says."""
