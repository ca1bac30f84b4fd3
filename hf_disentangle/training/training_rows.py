"""Reads a trainer's data set, which may be a `datasets` object, with or without a transform, or any sequence."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import ClassLabel, Dataset
from torch.utils.data import Subset

from ..data.labels import is_blank
from ..data.sources import open_dataset
from ..data.table import load_table


def passing_on(transform: Callable[..., Any], columns: Sequence[str], batch: Mapping[str, Any]) -> dict[str, Any]:
    """A user's transform, with columns that it may not have thought to return."""
    return {**{name: batch[name] for name in columns if name in batch}, **transform(batch)}


def showing(dataset: Any, columns: Collection[str]) -> Any:
    """The data set, with these columns in its rows even if a transform or a format would hide them."""
    if isinstance(dataset, Mapping):
        return {name: showing(split, columns) for name, split in dataset.items()} if type(dataset) is dict else dataset
    if not isinstance(dataset, Dataset) or not len(dataset):
        return dataset
    held, form = [name for name in columns if name in dataset.column_names], dataset.format
    shown = list(dict.fromkeys([*form["columns"], *held]))
    if form["type"] != "custom":
        hides = not form["output_all_columns"] and not {*held} <= {*form["columns"]}
        return dataset.with_format(form["type"], shown, **form["format_kwargs"]) if hides else dataset
    transform = partial(passing_on, form["format_kwargs"]["transform"], held)
    return dataset.with_transform(transform, shown, form["output_all_columns"])


def cells_in(dataset: Any, column: str) -> list[Any]:
    """As the batches will have them, so a `ClassLabel` column gives its ids."""
    if not isinstance(dataset, Dataset):
        return [dataset[row][column] for row in range(len(dataset))]
    if dataset.format["type"] == "custom":
        return [cell for batch in dataset.iter(1000) for cell in batch[column]]
    cells, feature = load_table(open_dataset(dataset), [column])[column], dataset.features[column]
    if isinstance(feature, ClassLabel):
        return [-1 if is_blank(cell) else feature.str2int(cell) for cell in cells]
    return cells


def label_column_of(dataset: Any) -> str | None:
    return next((name for name in ("labels", "label") if name in dataset[0]), None)


def rows_fingerprint(dataset: Any, columns: Collection[str] | None = None) -> str:
    """Of the stored cells, or only of `columns`. Rows that code makes may differ each time, so their count must do."""
    while isinstance(dataset, Subset):
        dataset = dataset.dataset
    digest = hashlib.sha256(str(len(dataset) if hasattr(dataset, "__len__") else None).encode())
    if isinstance(dataset, Dataset):
        names = [name for name in sorted(dataset.column_names) if columns is None or name in columns]
        for batch in dataset.with_format("arrow").iter(10_000):
            for name in names:
                digest.update(bytes_of(batch[name].combine_chunks()))
    elif isinstance(dataset, list | tuple):
        for row in dataset:
            cells = [row[name] for name in sorted(row)] if isinstance(row, Mapping) else [row]
            digest.update(repr([stable_form(cell) for cell in cells]).encode())
    return digest.hexdigest()


def bytes_of(cells: pa.Array) -> bytes:
    """The same for the same values, however Arrow has laid them out."""
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        return bytes_of(cells.value_lengths()) + bytes_of(cells.flatten())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return bytes(cells.to_numpy(zero_copy_only=False).astype(np.float64))
    return repr(cells.to_pylist()).encode()


def stable_form(cell: Any) -> object:
    """An object's `repr` may hold its address, and an array's leaves numbers out."""
    if hasattr(cell, "tolist"):
        return cell.tolist()
    if isinstance(cell, list | tuple):
        return [stable_form(part) for part in cell]
    return cell if isinstance(cell, str | int | float | None) else type(cell).__name__
