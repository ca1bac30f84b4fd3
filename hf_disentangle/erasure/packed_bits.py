"""Vectors with eight dimensions in each byte, as sentence-transformers' `ubinary` and `binary` precisions give them."""

import numpy as np

from ..errors import UsageError

OFFSETS = {"ubinary": 0, "binary": 128}
SAMPLED_ROWS, CLEAR_DIFFERENCE = 2000, 0.2


def packing_of(z: np.ndarray, is_packed: bool | None = None) -> str | None:
    """`ubinary`, `binary`, or None for numbers. Unless `is_packed` says which, the bytes' own pattern does.

    Quantised numbers have the same types. Their two highest bits say how far a number is from the middle, and so go
    together or apart, while their two lowest are noise. Packed bits are alike in every place.
    """
    if is_packed is False or (is_packed is None and z.dtype.kind not in "iu"):
        return None
    sample = np.asarray(z[:: max(1, len(z) // SAMPLED_ROWS)], dtype=np.int64)
    packing = "binary" if sample.min() < 0 else "ubinary"
    if is_packed:
        return packing
    octets = sample[sample.any(1)] + OFFSETS[packing]
    if not octets.size or octets.min() < 0 or not 127 < octets.max() <= 255:
        return None
    changes = octets ^ (octets >> 1)
    return packing if abs(np.mean(changes >> 6 & 1) - np.mean(changes & 1)) < CLEAR_DIFFERENCE else None


def width_of(z: np.ndarray, packing: str | None) -> int:
    return z.shape[1] * (8 if packing else 1)


def signs_of(part: np.ndarray, packing: str) -> np.ndarray:
    """As −1 and 1, whose cosine ranks rows as the Hamming distance does. A row that was zero stays so."""
    octets = part + OFFSETS[packing]
    if not np.array_equal(octets, octets.clip(0, 255).round()):
        raise UsageError(f"These vectors are not packed bits. Give them as precision={packing!r} gives them.")
    return (2.0 * np.unpackbits(octets.astype(np.uint8), axis=1) - 1) * (part.any(1) & octets.any(1))[:, None]
