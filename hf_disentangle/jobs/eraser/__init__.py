"""Fitting an eraser, measuring it, and saving it."""
