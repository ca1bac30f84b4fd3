"""An attribute's value for each row, read in one way for data, training and audit alike."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import UsageError
from .labels import MISSING, MOST_CLASSES, LabelSet, label_name
from .quantities import NOTATIONS, AmbiguousColumn, Notation, notation_of

logger = logging.getLogger(__name__)

DEFAULT_BINS = 4
BINS_HELP = (
    "Quantiles for a numeric attribute, or 0 to take its numbers as classes. "
    f"By default a quantity gets {DEFAULT_BINS}, and numbers that look like class codes are classes."
)
CODE_NAME = re.compile(r"(^|[\W_])(id|code|zip|zipcode|postcode)$", re.I)
MOST_SCATTERED_CODES, ROWS_PER_SCATTERED_CODE = 100, 10


@dataclass(frozen=True, eq=False)
class Attribute:
    """Each row's id into `values`, or `MISSING` for a blank. A task's label is held in the same way.

    The values of a numeric attribute are ranges. It also keeps each row's number, and the upper edge of every range
    but the last.
    """

    name: str
    values: LabelSet
    ids: np.ndarray
    numbers: np.ndarray | None = None
    edges: np.ndarray | None = None
    notation: Notation = NOTATIONS[0]
    cells: np.ndarray | None = None  # as the numbers were written
    is_coded: bool = False  # whether numbers were taken for classes unasked

    @classmethod
    def of(cls, name: str, cells: Iterable[object], bins: int | None = 0, strict: bool = False) -> "Attribute":
        """A quantity, such as age, is cut into `bins` quantiles. With 0, each distinct cell is a class. With None,
        numbers that look like class codes are classes, and others get `DEFAULT_BINS`; `note` says which.

        A column that is only nearly a quantity is taken as classes with a warning or, if `strict`, refused.
        """
        names = [label_name(cell) for cell in cells]
        is_categorical = bins is None and str(getattr(cells, "dtype", "")) == "category"
        quantity = None if bins == 0 or is_categorical else quantity_in(names, f"the column {name!r}", strict)
        is_coded = bins is None and quantity is not None and are_codes(name, *quantity)
        if quantity is None or is_coded:
            if quantity is not None:  # such cells as NA are blanks among numbers
                names = ["" if np.isnan(number) else name for name, number in zip(names, quantity[1], strict=True)]
            values = LabelSet.of(names, name)
            return cls(name, values, np.array(values.ids(names, name), dtype=int), is_coded=is_coded)
        notation, numbers = quantity
        edges = quantile_edges(numbers[~np.isnan(numbers)], bins or DEFAULT_BINS)
        ids = ranges_of(numbers, edges)
        parts = (numbers[ids == i] for i in range(len(edges) + 1))
        ranges = (f"{notation.spelled(part.min())} to {notation.spelled(part.max())}" for part in parts)
        return cls(name, LabelSet(ranges), ids, numbers, edges, notation, np.array(names, dtype=object))

    @classmethod
    def declared(cls, name: str, values: Sequence[object]) -> "Attribute":
        """One whose classes are known without reading a row."""
        return cls(name, LabelSet.of_counts({label_name(v): len(values) for v in values}, name), np.zeros(0, dtype=int))

    @classmethod
    def intersection(cls, parts: Sequence["Attribute"]) -> "Attribute":
        """A class for each combination that occurs. A row is blank if any part of it is."""
        known = np.logical_and.reduce([part.known for part in parts])
        combinations, inverse = np.unique([part.ids[known] for part in parts], axis=1, return_inverse=True)
        ids = np.full(len(known), MISSING)
        ids[known] = inverse.reshape(-1)
        names = (" × ".join(part.values[i] for part, i in zip(parts, ids, strict=True)) for ids in combinations.T)
        return cls(" × ".join(part.name for part in parts), LabelSet(names), ids)

    @property
    def is_numeric(self) -> bool:
        return self.edges is not None

    @property
    def note(self) -> str | None:
        """Tells the user how a column of numbers was read."""
        if self.is_numeric:
            return (
                f"{self.name} is numeric, so it was binned by quantile: {', '.join(self.values)}. "
                "If its numbers are class codes, pass --bins 0."
            )
        if self.is_coded:
            return (
                f"The numbers of {self.name} look like codes, so they were read as {len(self.values):,} classes. "
                f"If they are a quantity, pass --bins {DEFAULT_BINS}."
            )
        return None

    @property
    def known(self) -> np.ndarray:
        """Which rows are not blank."""
        return self.ids >= 0

    def names(self) -> list[str]:
        """Each row's value, which is empty for a blank."""
        return [self.values[index] if index >= 0 else "" for index in self.ids]

    def take(self, rows: np.ndarray) -> "Attribute":
        numbers, cells = (None if column is None else column[rows] for column in (self.numbers, self.cells))
        return replace(self, ids=self.ids[rows], numbers=numbers, cells=cells)

    def ids_of(self, cells: Iterable[object]) -> np.ndarray:
        """For further cells of the same column. Unless -1 is a class, it marks a blank, as it does in `datasets`."""
        if self.edges is not None:
            return ranges_of(self.numbers_of(cells), self.edges)
        blank = "" if "-1" in self.values else "-1"
        names = ("" if name == blank else name for name in map(label_name, cells))
        return np.array(self.values.ids(names, f"the column {self.name!r}"), dtype=int)

    def numbers_of(self, cells: Iterable[object]) -> np.ndarray:
        """For further cells of the same numeric column, with NaN for blanks."""
        return self.notation.numbers([label_name(cell) for cell in cells], f"the column {self.name!r}")


def check_bins(bins: int | None) -> None:
    if bins and not 2 <= bins <= 100:
        raise UsageError(f"--bins must be between 2 and 100, or 0 for no binning, not {bins}.")


def quantity_in(names: Sequence[str], place: str, strict: bool) -> tuple[Notation, np.ndarray] | None:
    """The numbers, with NaN for blanks, unless they are few enough to be classes or number the rows."""
    try:
        if (notation := notation_of(names, place)) is None:
            return None
        numbers = notation.numbers(names, place)
    except AmbiguousColumn as error:
        if strict:
            raise AmbiguousColumn(f"{error} If its cells are classes, pass --bins 0.") from error
        logger.warning(f"{error} Until then, each distinct cell is a class.")
        return None
    known = numbers[~np.isnan(numbers)]
    distinct = distinct_integers(notation, known)
    are_ids = len(distinct) > 0.9 * len(known) and np.median(np.diff(distinct)) == 1
    return None if are_ids else (notation, numbers)


def distinct_integers(notation: Notation, known: np.ndarray) -> np.ndarray:
    """The distinct numbers in order, or none unless all are whole."""
    return np.unique(known) if not notation.is_date and (known == known.round()).all() else known[:0]


def are_codes(name: str, notation: Notation, numbers: np.ndarray) -> bool:
    """Whole numbers that the column's name calls codes, that count up from about 0 with few gaps, as an encoded
    column's do, or that are few, much repeated and on no scale, as postcodes are."""
    known = numbers[~np.isnan(numbers)]
    if not len(distinct := distinct_integers(notation, known)):
        return False
    if CODE_NAME.search(name):
        return True
    if abs(distinct[0]) <= 1 and len(distinct) > 0.75 * distinct[-1]:
        return len(distinct) <= min(MOST_CLASSES, len(known) / 2)
    gaps = [int(gap) for gap in np.diff(distinct)]
    is_repeated = len(distinct) <= min(MOST_SCATTERED_CODES, len(known) / ROWS_PER_SCATTERED_CODE)
    return is_repeated and bool(np.median(gaps) > 2 * math.gcd(*gaps))


def quantile_edges(numbers: np.ndarray, bins: int) -> np.ndarray:
    """Ties give fewer ranges, but never only one."""
    edges, top = np.unique(np.quantile(numbers, np.arange(1, bins) / bins, method="lower")), numbers.max()
    return edges[edges < top] if edges[0] < top else numbers[numbers < top].max(keepdims=True)


def ranges_of(numbers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(numbers), MISSING, np.searchsorted(edges, numbers))
