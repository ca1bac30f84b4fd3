"""The errors that the command line reports as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(ValueError):
    """A mistake in the user's input. The message names the cause and the fix."""


class RunStopped(RuntimeError):
    """A run could not go on. The message says what was kept and how to continue."""


def suggestion(name: str, known: Iterable[str], prefix: str = "") -> str:
    """' Did you mean x?' for the known name nearest to a mistyped one, or nothing."""
    nearest = get_close_matches(name, list(known), n=1)
    return f" Did you mean {prefix}{nearest[0]}?" if nearest else ""


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
