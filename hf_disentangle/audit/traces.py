"""What a vector shows apart from its direction: how it was scaled, rounded and stored. Whitening hides all of it."""

import numpy as np

MOST_INSPECTED = 64  # coordinates, for what holds of a whole vector if of any part
DECIMALS = (2, 3, 4, 5, 6)


def traces_of(z: np.ndarray) -> np.ndarray:
    """A few figures for each row, as columns."""
    part = z[:, :: -(-z.shape[1] // MOST_INSPECTED)].astype(np.float64)
    bits = part.view(np.int64) | 1 << 52
    unused_bits = np.log2(bits & -bits)  # at the end of each number: float16 leaves 42, and float32 29
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = [(np.abs(part - part.round(places)) <= 1e-7 * np.abs(part)).sum(1) for places in DECIMALS]
        lengths = np.einsum("ij,ij->i", z, z, dtype=np.float64), np.abs(z.astype(np.float64)).sum(1)
        extremes = z.sum(1, dtype=np.float64), z.max(1), z.min(1), np.abs(part).min(1)
    ordered = np.sort(z, axis=1)
    distinct = np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1)
    zeros = np.count_nonzero(z == 0, axis=1), np.count_nonzero(np.signbit(part) & (part == 0), axis=1)
    return np.column_stack([*lengths, *extremes, *zeros, distinct, unused_bits.min(1), unused_bits.mean(1), *rounded])
