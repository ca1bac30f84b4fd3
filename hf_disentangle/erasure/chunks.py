"""Reads a matrix a part at a time, so that a memory-mapped file never has to fit in memory."""

import mmap
from collections.abc import Iterator

import numpy as np

from ..data.matrices import require_finite
from .packed_bits import signs_of, width_of

CHUNK_NUMBERS = 2**21


def chunks_of(z: np.ndarray, packing: str | None = None) -> Iterator[tuple[slice, np.ndarray]]:
    """Each part, checked to be finite and with its bits unpacked, and its place."""
    size = max(1, CHUNK_NUMBERS // width_of(z, packing))
    for start in range(0, len(z), size):
        place = slice(start, start + size)
        part = z[place].astype(np.float64)
        release_pages(z)
        require_finite(part, start)
        yield place, signs_of(part, packing) if packing else part


def rows_of(z: np.ndarray, rows: np.ndarray, packing: str | None = None) -> np.ndarray:
    """A float32 copy of `rows`, which are in rising order."""
    taken = np.empty((len(rows), width_of(z, packing)), dtype=np.float32)
    for place, part in chunks_of(z, packing):
        first, last = np.searchsorted(rows, [place.start, place.stop])
        taken[first:last] = part[rows[first:last] - place.start]
    return taken


def release_pages(z: np.ndarray) -> None:
    """A mapped file's pages count against the process until it lets them go. A copy-on-write map would lose edits."""
    while isinstance(z.base, np.ndarray):
        z = z.base
    if isinstance(z.base, mmap.mmap) and getattr(z, "mode", "c") != "c" and hasattr(mmap, "MADV_DONTNEED"):
        z.base.madvise(mmap.MADV_DONTNEED)
