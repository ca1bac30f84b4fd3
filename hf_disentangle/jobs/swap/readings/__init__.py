"""The ways to read a model's output: as a score, as a decision, as a vector. Each carries its own wording."""
