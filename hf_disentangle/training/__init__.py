"""The trainer, its arguments, loss terms and callbacks."""
