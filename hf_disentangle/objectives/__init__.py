"""Penalties on plain tensors. Each owns its critics."""

from .base import Objective, ObjectiveConfig, Rows
from .registry import register_objective

__all__ = ["Objective", "ObjectiveConfig", "Rows", "register_objective"]
