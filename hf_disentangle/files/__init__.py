"""Writes files and folders atomically, and never harms a file of the user's."""
