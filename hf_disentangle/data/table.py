"""The one way from a source's splits to rows."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UsageError, listed
from .columns import MissingColumn, folded
from .labels import is_blank, text_of
from .sources import SPLIT_NAMES, Reader, choose_split, open_dataset

logger = logging.getLogger(__name__)

USUAL_SPLITS = ("train", "validation", "test")
FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Table:
    """Each column's cells, under the name by which it was asked for, and each split's row numbers."""

    columns: dict[str, list[Any]]
    splits: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[column]

    def get(self, column: str | None) -> list[Any] | None:
        return self.columns.get(column or "")

    def texts(self, column: str) -> list[str]:
        return list(map(text_of, self.columns[column]))

    def take(self, rows: np.ndarray) -> "Table":
        return Table(
            {name: [cells[row] for row in rows.tolist()] for name, cells in self.columns.items()},
            {name: np.flatnonzero(np.isin(rows, members)) for name, members in self.splits.items()},
        )

    def sample(self, most: int, seed: int) -> "Table":
        return self.take(sampled_rows(len(self), most, seed)) if len(self) > most else self

    def without_blank_end(self, count: int) -> "Table":
        """Files often end in blank lines. Those beyond `count` rows, the number of vectors, are no rows."""
        end = len(self)
        while end > count and all(is_blank(cells[end - 1]) for cells in self.columns.values()):
            end -= 1
        return self.take(np.arange(end)) if end < len(self) else self


def load_table(
    readers: Mapping[str, Reader],
    columns: Sequence[str | None],
    *,
    optional: Sequence[str | None] = (),
    filled: Sequence[str] = (),
    splits: Sequence[str] = (),
    read_as: Mapping[str, Callable[[Any], Any]] | None = None,
) -> Table:
    """Reads what `open_dataset` found.

    Args:
        columns: With the text's first. `None` stands for a column that the user did not name.
        optional: Those of them that the data may lack. The table then lacks them too.
        filled: Those of them that a row needs. Other rows are counted and left out, and so is a split that has none.
        splits: In this order. By default all, from `train` to `test`.
        read_as: By column, what turns a cell into its value.
    """
    wanted = list(dict.fromkeys(filter(None, columns)))
    named = [SPLIT_NAMES.get(name.lower(), name) for name in splits]
    cells, places, found = {name: list[Any]() for name in wanted}, {}, set[str]()
    for split in dict.fromkeys(named or [*(name for name in USUAL_SPLITS if name in readers), *readers]):
        present, rows = with_present_columns(choose_split(readers, split), wanted, optional)
        start = len(cells[wanted[0]])
        for row in filled_rows(rows, present, filled, split, read_as):
            for name, column in cells.items():
                column.append(row.get(name))
        found.update(present)
        if (end := len(cells[wanted[0]])) > start:
            places[split] = np.arange(start, end)
    if not places:
        needed = f" with {listed(filled)} filled in" if filled else ""
        raise UsageError(f"The data has no rows{needed}. Check the file, its columns and the splits.")
    return Table({name: column for name, column in cells.items() if name in found}, places)


def with_present_columns(
    read: Reader, columns: Sequence[str], optional: Sequence[str | None]
) -> tuple[Sequence[str], Iterator[tuple[Any, ...]]]:
    try:
        rows = read(columns)
        return columns, chain(list(islice(rows, 1)), rows)
    except MissingColumn as error:
        spare = [name for name in columns if name in optional and error.column in (name, None)]
        if not spare or len(columns) == 1:
            raise
        return with_present_columns(read, [name for name in columns if name != spare[-1]], optional)


def filled_rows(
    rows: Iterator[tuple[Any, ...]],
    columns: Sequence[str],
    filled: Sequence[str],
    split: str,
    read_as: Mapping[str, Callable[[Any], Any]] | None = None,
) -> Iterator[dict[str, Any]]:
    """One row at a time, for those who keep them on disk."""
    blank = kept = 0
    for cells in rows:
        row = dict(zip(columns, cells, strict=True))
        for name, read in (read_as or {}).items():
            row[name] = read(row.get(name))
        if any(is_blank(row[name]) for name in filled):
            blank += 1
        else:
            kept += 1
            yield row
    if blank and kept:
        logger.warning(f"Left out {blank:,} rows of the {split} split with a blank in {listed(filled)}.")
    elif blank:
        logger.warning(f"The {split} split has no row with {listed(filled)} filled in, so it is left out.")


def training_splits(readers: Mapping[str, Reader]) -> list[str]:
    return [name for name in USUAL_SPLITS if name in readers or name == "train"]


def require_training_rows(count: int, filled: Sequence[str]) -> None:
    if count < FEWEST_ROWS:
        raise UsageError(
            f"The training set has only {count} rows with {listed(filled)} filled in. "
            f"Give at least {FEWEST_ROWS}; thousands help."
        )


def require_distinct(columns: Sequence[str], roles: str) -> None:
    if len(set(map(folded, columns))) < len(columns):
        raise UsageError(f"{roles} need a column of their own, not {listed(columns)}. Name other columns.")


def sampled_rows(count: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False)) if count > most else np.arange(count)


def load_queries(path: str | Path, encoding: str = "utf-8") -> list[str]:
    """A text file's lines, or a table's column `query` or `text`."""
    if not Path(path).expanduser().is_file():
        raise UsageError(f"There is no file {path}. Give a text file with one query a line, or a table.")
    name, readers = "query", open_dataset(path, encoding)
    try:
        table = load_table(readers, [name], filled=[name])
    except MissingColumn as error:
        name = other_query_column(error, path)
        table = load_table(readers, [name], filled=[name])
    return table.texts(name)


def other_query_column(error: MissingColumn, source: object) -> str:
    """For a table that lacks `query`. A lone column of any other name may be no header, but the first query."""
    for name in error.header:
        if folded(name) in ("queries", "text"):
            return name
    raise UsageError(
        f"{source} has no column 'query': its first row is {listed(error.header)}. Head the queries' column `query`, "
        "or give a .txt file with one query a line."
    ) from error
