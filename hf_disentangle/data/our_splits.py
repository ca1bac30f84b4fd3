"""The splits behind the released models and figures. The package holds their row numbers, and none of their text.

`splits/NAME.npz` has a table for each split. A line of it is a number among the rows of `public_rows`. Where a part of
that row was kept, its start and length follow, in characters, and then those of the part of its reference.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from . import public_rows
from .downloads import PINS
from .public_rows import Row

PUBLIC_ROWS: dict[str, Callable[[], Iterator[Row]]] = {
    rows.__name__: rows
    for rows in (
        public_rows.people,
        public_rows.amazon,
        public_rows.amazon_skewed,
        public_rows.happydb,
        public_rows.yelp_small,
        public_rows.paradetox,
        public_rows.imdb_flips,
        public_rows.bias_in_bios,
        public_rows.sts_benchmark,
        public_rows.crossner,
    )
}


def our_splits(name: str) -> dict[str, Callable[[], Iterator[Row]]]:
    with np.load(PINS.with_name(f"{name}.npz")) as tables:
        return {split: partial(rows_of_our_split, name, split) for split in tables}


@cache
def all_rows(name: str) -> list[Row]:
    return list(PUBLIC_ROWS[name]())


def rows_of_our_split(name: str, split: str) -> Iterator[Row]:
    rows = all_rows(name)
    with np.load(PINS.with_name(f"{name}.npz")) as tables:
        table = tables[split].tolist()
    for number, *part in table:
        row = dict(rows[number])
        if part:
            row["text"] = row["text"][part[0] :][: part[1]]
        if part[2:]:
            row["references"] = [row["references"][0][part[2] :][: part[3]]]
        yield row
