"""Vectors and labels as a Python program holds them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import UsageError
from .labels import is_blank


def unpacked(vectors: Any) -> Any:
    """A column with a vector in each cell becomes a matrix. Arrays of numbers and tensors pass through."""
    if hasattr(vectors, "toarray"):
        return vectors.toarray()
    if hasattr(vectors, "detach") or getattr(vectors, "dtype", None) in (np.float16, np.float32, np.float64):
        return vectors
    try:
        cells = np.asarray(vectors)
    except ValueError:  # of different lengths
        return stacked(vectors)
    if cells.dtype.kind not in "OU" or cells.ndim not in (1, 2):
        return cells
    if cells.ndim == 1 or cells.shape[1] == 1:
        return stacked(cells.reshape(-1))
    try:
        return cells.astype(np.float64)  # such as a frame of nullable numbers
    except (ValueError, TypeError) as error:
        raise UsageError("Not all of the vectors' columns hold numbers. Pass only the vectors' column.") from error


def stacked(cells: Iterable[Any], place: str = "the vectors") -> np.ndarray:
    rows: list[np.ndarray] = []
    for number, cell in enumerate(cells, 1):
        if is_blank(cell):
            raise UsageError(f"Row {number} of {place} is blank. Embed it, or drop that row and its labels.")
        if isinstance(cell, str) and "..." in cell:
            raise UsageError(
                f"Row {number} of {place} was cut short with '...' when it was saved. Save it as Parquet or .npy."
            )
        if (row := vector_in(cell)) is None:
            raise UsageError(f"Row {number} of {place} is not one list of numbers. Give one pooled vector per row.")
        if rows and len(row) != len(rows[0]):
            raise UsageError(
                f"The vectors differ in length: row {number} of {place} has {len(row)} numbers, and row 1 has "
                f"{len(rows[0])}. Give one vector of the same length per row."
            )
        rows.append(row)
    if not rows:
        raise UsageError(f"There are no rows in {place}. Give one vector per row.")
    return np.stack(rows)


def vector_in(cell: Any) -> np.ndarray | None:
    """A text may spell it as JSON, NumPy or PostgreSQL does."""
    if isinstance(cell, str):
        cell = cell.strip().strip("[]{}()").replace(",", " ").split()
    elif hasattr(cell, "detach"):
        cell = cell.detach().cpu().float()
    try:
        vector = np.atleast_1d(cell)
        vector = vector if vector.dtype.kind in "biuf" else vector.astype(np.float64)
    except (ValueError, TypeError):
        return None
    return vector.reshape(-1) if vector.size == vector.shape[-1] > 0 else None


def require_same_index(**inputs: Any) -> None:
    """Rows are paired by position. Aligning would be a guess: a fresh index may stand beside a shuffled frame's."""
    flat = [
        (f"{name}[{key!r}]" if isinstance(value, Mapping) else name, item)
        for name, value in inputs.items()
        for key, item in (value.items() if isinstance(value, Mapping) else [(name, value)])
    ]
    indexes = [(name, item.index) for name, item in flat if hasattr(getattr(item, "index", None), "equals")]
    for name, index in indexes[1:]:
        if len(index) == len(indexes[0][1]) and not index.equals(indexes[0][1]):
            first = indexes[0][0]
            raise UsageError(
                f"The pandas indexes of {first} and {name} differ, so their rows may not belong together. To pair them "
                f"by index, pass {name}.loc[{first}.index]. To pair them by position, pass {name}.to_numpy()."
            )
