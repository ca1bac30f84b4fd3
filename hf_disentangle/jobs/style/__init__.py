"""Training a rewriter, and scoring rewrites."""

from .train import train_style

__all__ = ["train_style"]
