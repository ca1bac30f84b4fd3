"""Runs a whole audit of rows and vectors that are in hand, for the workflows and the trainer alike."""
