"""Reads a column of numbers or dates as people and their spreadsheets write it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from ..errors import UsageError, listed

MOST_NUMERIC_CLASSES = 12  # more distinct numbers than this are a quantity, not classes
MOSTLY = 0.8  # of the distinct cells
NO_VALUE = re.compile(r"|n\.?/?a\.?|<na>|nan|nat|null|none|nil|missing|unknown|[-–—.?]+|#.*[!?]|#n/a|#+|err:\d+", re.I)
PLAIN = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?", re.I)  # 007 is a code
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
SPELLED_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{4}|\d{1,2})(?:[ T].*)?")
EPOCH = datetime(1970, 1, 1)


class AmbiguousColumn(UsageError):
    """A column looks like a quantity, and some cells keep it from being read as one."""


def as_number(name: str, decimal_mark: str = ".") -> float | None:
    name = name.replace("−", "-").replace(" ", "")
    swapped = name.translate(str.maketrans(",.", ".,"))
    for spelling in (swapped, name) if decimal_mark == "," else (name,):
        if PLAIN.fullmatch(spelling) or GROUPED.fullmatch(spelling):
            number = float(spelling.replace(",", ""))
            return number if np.isfinite(number) else None
    return None


def as_day(name: str, day_first: bool) -> float | None:
    """Counted from 1970. The time of day is ignored."""
    if not (parts := SPELLED_DATE.fullmatch(name)) or 4 not in (len(parts[1]), len(parts[3])):
        return None
    if len(parts[1]) == 4:
        year, month, day = map(int, parts.groups())
    elif day_first:
        day, month, year = map(int, parts.groups())
    else:
        month, day, year = map(int, parts.groups())
    try:
        return (datetime(year, month, day) - EPOCH).days
    except ValueError:
        return None


@dataclass(frozen=True)
class Notation:
    """How one column writes its values."""

    read: Callable[[str], float | None]
    is_date: bool = False

    def numbers(self, names: Iterable[str], place: str) -> np.ndarray:
        """With NaN for a blank, and for such cells as NA and #DIV/0!."""
        names = list(names)
        values = {name: np.nan if NO_VALUE.fullmatch(name) else self.read(name) for name in set(names)}
        if others := sorted(name for name, value in values.items() if value is None):
            kind = "date" if self.is_date else "number"
            raise AmbiguousColumn(
                f"Found {listed(others)} among the {kind}s in {place}. Give a {kind}, or leave it blank."
            )
        return np.array([values[name] for name in names], dtype=float)

    def spelled(self, number: float) -> str:
        if self.is_date:
            return f"{(EPOCH + timedelta(number)).date()}"
        return f"{number:.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:g}"


NOTATIONS = (
    Notation(as_number),
    Notation(partial(as_number, decimal_mark=",")),
    Notation(partial(as_day, day_first=True), is_date=True),
    Notation(partial(as_day, day_first=False), is_date=True),
)


def notation_of(names: Collection[str], place: str) -> Notation | None:
    """The one that reads the most cells, unless the column is one of classes."""
    cells = sorted(name for name in set(names) if not NO_VALUE.fullmatch(name))
    readings = [{cell: value for cell in cells if (value := notation.read(cell)) is not None} for notation in NOTATIONS]
    first, second = sorted(range(len(NOTATIONS)), key=lambda index: -len(readings[index]))[:2]
    best, rival = readings[first], readings[second]
    if len(set(best.values())) <= MOST_NUMERIC_CLASSES or len(best) < MOSTLY * len(cells):
        return None
    is_doubtful = NOTATIONS[first].is_date or any("," in cell for cell in best)
    has_rival = is_doubtful and best.keys() == rival.keys()
    if has_rival and sorted(best, key=best.__getitem__) != sorted(best, key=rival.__getitem__):
        fix = "dates as 2024-01-31" if NOTATIONS[first].is_date else "numbers as 1234.5"
        differing = listed((cell for cell in best if best[cell] != rival[cell]), 4)
        raise AmbiguousColumn(f"In {place}, {differing} can be read in two ways. Write the {fix}.")
    return NOTATIONS[first]
