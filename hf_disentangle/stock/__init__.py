"""Other people's models: their inputs, their adapters, and the vector that their head reads."""
