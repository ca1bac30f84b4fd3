"""Sweeps, the second paper's study, and ratings by people."""
