"""Lets a sweep's runs share what each would prepare alike, such as the corpus and its judges."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Prepared = TypeVar("Prepared")
MOST_KEPT = 32

_kept: dict[Hashable, Any] | None = None


def keep_between_runs() -> None:
    """For a sweep's worker alone: any other program may edit its data between two runs."""
    global _kept
    _kept = {}


def reused(prepare: Callable[[], Prepared], *key: Hashable) -> Prepared:
    """`key` must hold all that the result depends on, and no run may change the result."""
    if _kept is None:
        return prepare()
    _kept[key] = _kept.pop(key) if key in _kept else prepare()
    if len(_kept) > MOST_KEPT:
        del _kept[next(iter(_kept))]
    return _kept[key]
