"""Lets later commands notice the rows that fitted an eraser. The file stays in the run's folder and is never pushed,
since it would tell anyone whether a text was in the data."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

import numpy as np

FINGERPRINTS_FILE = "fitted_rows.npy"


def fingerprints(rows: Iterable[str | np.ndarray]) -> np.ndarray:
    """A number for each text or vector."""
    contents = (
        " ".join(row.casefold().split()).encode() if isinstance(row, str) else row.astype("<f4").tobytes()
        for row in rows
    )
    return np.fromiter((int.from_bytes(blake2b(own, digest_size=8).digest()) for own in contents), np.uint64)


def count_fitted(rows: Iterable[str | np.ndarray], folder: str) -> int:
    path = Path(folder, FINGERPRINTS_FILE)
    return int(np.isin(fingerprints(rows), np.load(path)).sum()) if path.is_file() else 0


def fitted_rows_warning(fitted: int, rows: int, name: str) -> str:
    return (
        f"{fitted:,} of {rows:,} rows fitted the eraser in {name}. On those, an audit reads too low, so audit rows "
        "that it never saw."
    )
