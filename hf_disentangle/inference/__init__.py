"""A model and texts in; rewrites or vectors out, batched and in order."""
