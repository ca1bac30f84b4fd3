"""The swap test: twins of the user's texts, scored by each model."""
