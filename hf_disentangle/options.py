"""Describes the fields of a settings dataclass, from which `cli/settings.py` makes a command's flags."""

import math
from dataclasses import MISSING, field
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from .errors import UsageError

REQUIRED: Any = MISSING
#: As a flag, a whole number above 0.
Count: TypeAlias = Annotated[int, "above 0"]


def option(default: Any, description: str, **details: Any) -> Any:
    """The details are `metavar`, `choices`, `group`, `flag` (in the name's place), `aliases` (other spellings) and
    `former_key` (its name in stored configs).
    """
    metadata = {"help": description, **details}
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def positional(metavar: str, description: str, default: Any = REQUIRED, **details: Any) -> Any:
    """An argument without a flag. They are read in the order of their fields."""
    return option(default, description, metavar=metavar, positional=True, **details)


def require_at_least(settings: object, least: float, *names: str) -> None:
    """None stands for a setting that was left out."""
    for name in names:
        if (value := getattr(settings, name)) is not None and not least <= value < math.inf:
            raise UsageError(f"--{name} must be {least} or more, not {value}.")


def require_share(settings: object, *names: str) -> None:
    for name in names:
        if not 0 <= getattr(settings, name) < 1:
            raise UsageError(f"--{name} must be at least 0 and below 1, not {getattr(settings, name)}.")


def allow_one(settings: Any, *names: str) -> None:
    given = [name for name in names if getattr(settings, name) is not None]
    flags = [settings.__dataclass_fields__[name].metadata.get("flag", f"--{name}") for name in given]
    if len(flags) > 1:
        raise UsageError(f"{flags[1]} is not allowed with {flags[0]}. Leave one out.")


def with_home(word: str) -> str:
    """No shell has seen a config's values, or a flag's that follow `=`."""
    return f"{Path.home()}{word[1:]}" if word.startswith("~/") else word


def as_list(given: Any) -> Any:
    """Python callers may give one name or path where a flag takes several."""
    return [given] if isinstance(given, str | Path) else given
