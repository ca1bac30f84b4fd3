"""Turns cells, as people type them, into texts, label names and ids."""

import logging
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Sized

from ..errors import UsageError, listed

logger = logging.getLogger(__name__)

MISSING = -1
MOST_CLASSES = 1000
PANDAS_BLANKS = ("NAType", "NaTType")  # by name, since importing pandas is slow


def label_name(cell: object) -> str:
    """A cell as a label: without stray spaces, `1.0` as `1`, and empty if blank. `01` stays as it is."""
    if isinstance(cell, int):
        return str(cell)
    if hasattr(cell, "item"):
        cell = cell.item()
    if cell is None or type(cell).__name__ in PANDAS_BLANKS or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    name = " ".join(unicodedata.normalize("NFKC", str(cell)).split())
    return integer[1] if (integer := re.fullmatch(r"(-?\d+)\.0+", name)) else name


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return not len(cell) if isinstance(cell, Sized) else not label_name(cell)


class LabelSet(Sequence[str]):
    """The values of a column. Lookup ignores case."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.id_of = {name.casefold(): index for index, name in enumerate(self.names)}

    @classmethod
    def of(cls, cells: Iterable[object], column: str) -> "LabelSet":
        return cls.of_counts(Counter(map(label_name, cells)), column)

    @classmethod
    def of_counts(cls, counts: Mapping[str, int], column: str) -> "LabelSet":
        """Spellings that differ only in case are one value, under the commonest of them."""
        spellings: dict[str, list[str]] = defaultdict(list)
        for name in sorted(filter(None, counts), key=lambda name: (-counts[name], name.swapcase())):
            spellings[name.casefold()].append(name)
        names = [spellings[key][0] for key in sorted(spellings)]
        if len(names) < 2:
            found = f"only the value {names[0]!r}" if names else "no values"
            raise UsageError(f"The column {column!r} has {found}. Choose a column, or add rows, with at least two.")
        rows = sum(count for name, count in counts.items() if name)
        if len(names) > MOST_CLASSES or (rows > 20 and len(names) > rows / 2):
            raise UsageError(
                f"The column {column!r} has {len(names):,} different values in {rows:,} rows, like an id or free text. "
                f"Choose a column whose values repeat, with at most {MOST_CLASSES:,} of them."
            )
        for kept, *others in spellings.values():
            if others:
                merged = sum(counts[other] for other in others)
                logger.warning(f"Read {listed(others)} as {kept!r} in {merged:,} rows of the column {column!r}.")
        look_alikes = defaultdict(list)
        for name in names:
            look_alikes[name.casefold().lstrip("0").rstrip(".!")].append(name)
        for alike in look_alikes.values():
            if len(alike) > 1:
                logger.warning(f"The column {column!r} has {listed(alike)}. They count as different values.")
        return cls(names)

    def ids(self, cells: Iterable[object], column: str) -> list[int]:
        """Each cell's id, or `MISSING` for a blank."""
        names = [label_name(cell) for cell in cells]
        if unknown := sorted({name for name in names if name and name.casefold() not in self.id_of}):
            raise UsageError(f"Unknown label {listed(unknown)} in {column}. Use one of: {listed(self.names)}.")
        return [self.id_of[name.casefold()] if name else MISSING for name in names]

    def __getitem__(self, index):  # type: ignore[no-untyped-def]
        return self.names[index]

    def __len__(self) -> int:
        return len(self.names)


def text_of(cell: object) -> str:
    """A cell as text. JSON can spell half of a surrogate pair, which no tokenizer takes."""
    if isinstance(cell, list | dict):
        raise UsageError(f"A text cell holds a {type(cell).__name__}. Name a column of plain text with --text_column.")
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else label_name(cell)


def next_style(style: int, count: int) -> int:
    """A row's target when none is named: the style after its own, which for two styles is the opposite."""
    return (int(style) + 1) % count
