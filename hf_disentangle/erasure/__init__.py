"""Fits a map that takes attributes out of vectors, and keeps their neighbours. Arrays in, a map out."""
