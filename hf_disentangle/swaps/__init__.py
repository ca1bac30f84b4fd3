"""Texts that differ only in the person, and the statistics of what that does to a score. Imports no model of ours."""
