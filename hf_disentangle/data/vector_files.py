"""Reads saved vectors: an array, one of several named arrays, or a table's column."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..errors import UsageError, first_line, listed
from .columns import find_columns
from .files import header_of, is_table, read_table
from .text_files import suffix_of
from .vectors import stacked, vector_in

ARRAY_SUFFIXES = (".npy", ".npz", ".safetensors")


def read_vector_file(path: str | Path, column: str | None = None, encoding: str = "utf-8") -> np.ndarray:
    """`column` is needed only where the file has several that could be the vectors. A .npy file stays on disk."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise UsageError(f"Cannot read {path}: there is no such file. Check the path.")
    if is_table(path):
        return table_vectors(path, column, encoding)
    read = {".npz": zipped_vectors, ".safetensors": tensor_vectors}.get(suffix_of(path))
    return read(path, column) if read else open_array(path)


def chosen_name(path: Path, column: str | None, names: Sequence[str], likely: Sequence[str]) -> str:
    if column:
        return names[find_columns(names, [column], path)[0]]
    if len(likely) > 1:
        raise UsageError(f"{path} has vectors in {listed(likely)}. Name one with --vectors_column.")
    if not likely:
        raise UsageError(
            f"{path} has no vectors among {listed(names)}. Put each row's numbers in one column, as a list, "
            "or save them as .npy."
        )
    return likely[0]


def open_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise UsageError(
            f"{path} is not a whole .npy array of numbers or strings, and pickles are never opened. "
            "Save it with numpy.save(path, numpy.asarray(vectors, dtype='float32'))."
        ) from error


def zipped_vectors(path: Path, column: str | None) -> np.ndarray:
    def is_matrix(name: str) -> bool:
        try:
            return arrays[name].ndim == 2 and arrays[name].dtype.kind in "biuf"
        except ValueError:  # a pickle, as texts from pandas are
            return False

    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            names = arrays.files
            likely = names if column or len(names) == 1 else list(filter(is_matrix, names))
            return arrays[chosen_name(path, column, names, likely)]
    except UsageError:
        raise
    except (BadZipFile, ValueError, EOFError) as error:
        raise UsageError(f"{path} is not a whole .npz file of numbers ({first_line(error)}). Save it again.") from error


def tensor_vectors(path: Path, column: str | None) -> np.ndarray:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "pt") as tensors:  # NumPy has no bfloat16
            names = tensors.keys()
            likely = [name for name in names if len(tensors.get_slice(name).get_shape()) == 2 or len(names) == 1]
            z = tensors.get_tensor(chosen_name(path, column, names, likely))
    except SafetensorError as error:
        raise UsageError(f"{path} is not a whole safetensors file ({first_line(error)}). Save it again.") from error
    return (z.float() if z.is_floating_point() and z.element_size() < 4 else z).numpy()


def table_vectors(path: Path, column: str | None, encoding: str) -> np.ndarray:
    def is_vector(cell: object) -> bool:
        vector = vector_in(cell.replace("...", " ") if isinstance(cell, str) else cell)
        return vector is not None and len(vector) > 1

    if not column:
        names = header_of(path, encoding)
        top = zip(*islice(read_table(path, names, encoding), 20), strict=True)
        likely = [name for name, cells in zip(names, top, strict=False) if 2 * sum(map(is_vector, cells)) > len(cells)]
        column = chosen_name(path, None, names, likely)
    if suffix_of(path) == ".parquet":
        import pyarrow.parquet

        names = header_of(path, encoding)
        cells = pyarrow.parquet.read_table(path, columns=[chosen_name(path, column, names, ())]).column(0).to_numpy()
        return stacked(cells, f"{column!r} in {path}")  # not cell by cell, which is slow and widens the numbers
    cells = [cell for (cell,) in read_table(path, [column], encoding)]
    while cells and not cells[-1]:
        cells.pop()
    return stacked(cells, f"{column!r} in {path}")
