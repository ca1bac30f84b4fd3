"""Training a classifier that sees little of an attribute."""

from .train import train_fair

__all__ = ["train_fair"]
