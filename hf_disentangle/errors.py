"""The errors that the command line reports as one message, without a traceback."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

LARGEST_SEED = 2**32 - 1  # NumPy's and scikit-learn's


class UsageError(ValueError):
    """A mistake in the user's input. The message names the cause and the fix.

    Example:
        try:
            train_fair(args)
        except UsageError as error:
            print(error)  # such as: cvs.csv has no column 'text'. Did you mean texts?
    """


class RunStopped(RuntimeError):
    """A run could not go on. The message says what was kept and how to continue.

    It is raised for a loss that diverges, a full disk or a failed upload.

    Example:
        try:
            train_style(args)
        except RunStopped as error:
            print(error)  # names the last good checkpoint
    """


class Terminated(KeyboardInterrupt):
    """SIGTERM, with which a cluster stops a job. It is handled as Ctrl-C is."""


def check_seed(seed: int, flag: str = "--seed") -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise UsageError(f"{flag} must be 0 or more, and at most {LARGEST_SEED}, not {seed}.")


def is_full_disk(error: BaseException | None) -> bool:
    """By the system's own words, since torch, safetensors and tokenizers each raise a class of their own."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:  # an error that was raised again is its own context's cause
        chain.append(error)
        error = error.__cause__ or error.__context__
    return any(os.strerror(code) in str(link) for link in chain for code in (errno.ENOSPC, errno.EDQUOT))


def suggestion(name: str, known: Iterable[str]) -> str:
    """' Did you mean x?' for the known name nearest to a mistyped one, or nothing."""
    nearest = get_close_matches(name, list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def whole_message(error: BaseException) -> str:
    """On one line. The Hub's reason follows its status, some lines down."""
    return " ".join(str(error).split()) or type(error).__name__
