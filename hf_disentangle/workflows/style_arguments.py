"""A stored checkpoint's `training_args.bin` is a pickle, which may cite the class at this path."""

from .style.arguments import StyleArguments

__all__ = ["StyleArguments"]
