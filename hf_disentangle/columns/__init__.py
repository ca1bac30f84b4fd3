"""Cells as people type them, read as texts, labels, quantities and attributes."""
