"""Other people's models: what kind each is, and how it is loaded and run."""
