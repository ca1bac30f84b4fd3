"""Finds, swaps and masks the people in a text."""
