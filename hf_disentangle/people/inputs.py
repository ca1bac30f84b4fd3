"""Checks the texts and names that a user hands to `make_twins` and `mask_texts`."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UsageError


def is_blank(cell: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return cell is None or (isinstance(cell, float) and cell != cell) or (pandas is not None and cell is pandas.NA)


def strings(cells: str | Iterable[Any], what: str) -> list[str]:
    """A blank cell is the empty text."""
    if isinstance(cells, Mapping) or hasattr(cells, "columns") or hasattr(cells, "column_names"):
        raise UsageError(f'The {what}s are a whole table. Give one column of it, such as table["{what}"].')
    if not isinstance(cells, Iterable):
        raise UsageError(f"Give the {what}s as a list of strings, not as {type(cells).__name__}.")
    listed = [cells] if isinstance(cells, str) else ["" if is_blank(cell) else cell for cell in cells]
    for number, cell in enumerate(listed, 1):
        if not isinstance(cell, str):
            raise UsageError(f"{what.title()} {number:,} is of type {type(cell).__name__}. Give strings.")
    return listed


def texts_and_names(
    texts: str | Iterable[str], names: str | Iterable[str | None] | None
) -> tuple[list[str], list[str]]:
    texts = strings(texts, "text")
    given = [""] * len(texts) if names is None else strings(names, "name")
    if len(given) != len(texts):
        raise UsageError(f"There are {len(given):,} names for {len(texts):,} texts. Give one for each, or None.")
    return texts, given
