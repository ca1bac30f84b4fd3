import numpy as np
from numpy.typing import ArrayLike

from ..errors import UsageError
from .vectors import unpacked

#: A row for each text, in an array, a tensor or nested lists.
Vectors = ArrayLike
WIDEST_PACKED = 512  # bytes


def as_vectors(vectors: Vectors, rows: int) -> np.ndarray:
    """As a matrix with one finite row per label. An array of floats is not copied."""
    z = as_matrix(vectors, rows)
    require_finite(z)
    return z


def as_matrix(vectors: Vectors, rows: int | None = None) -> np.ndarray:
    """Checks the shape alone, so it reads nothing of a memory-mapped file."""
    if hasattr(vectors, "detach"):
        tensor = vectors.detach().cpu()
        vectors = tensor.float() if tensor.element_size() < 4 else tensor  # numpy has no bfloat16
    z = np.asarray(unpacked(vectors))
    z = z[:, None] if z.ndim == 1 else z
    if z.ndim != 2 or z.dtype.kind not in "biuf" or not z.size:
        raise UsageError(f"Expected one vector of numbers per row, not {z.dtype} of shape {z.shape}. Pool them first.")
    if rows is not None and len(z) != rows:
        raise UsageError(f"There are {len(z):,} vectors but {rows:,} labels. Give one label per vector, in order.")
    return z


def require_finite(z: np.ndarray, start: int | None = None) -> None:
    """`start` is the place of `z` in a larger matrix."""
    bad = np.flatnonzero(~(np.isfinite(z.max(1)) & np.isfinite(z.min(1))))
    if len(bad):
        count = f"{len(bad):,}" if start is None else "Some"
        raise UsageError(
            f"{count} vectors hold NaN or infinity, the first in row {(start or 0) + bad[0] + 1}. "
            "Embed them again or drop them."
        )


def unit_length(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.promote_types(vectors.dtype, np.float32), copy=False)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


def may_be_packed(z: np.ndarray) -> bool:
    """Packed bits look like quantised numbers, so both readings are attacked. A table or tensor loses their type."""
    low, high = float(z.min()), float(z.max())
    if z.shape[1] > WIDEST_PACKED or not (0 <= low <= high <= 255 or -128 <= low <= high <= 127):
        return False
    if z.dtype in (np.uint8, np.int8):
        return high > 1 or low < 0
    return high - low > 127 and bool((z == z.round()).all())


def unpacked_bits(z: np.ndarray) -> np.ndarray:
    return np.unpackbits(z.astype(np.int16).astype(np.uint8), axis=1)
