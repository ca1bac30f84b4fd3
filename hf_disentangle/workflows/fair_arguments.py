"""A stored checkpoint's `training_args.bin` is a pickle, which may cite the class at this path."""

from .fair.arguments import FairArguments

__all__ = ["FairArguments"]
