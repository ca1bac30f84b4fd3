"""Vectors with eight dimensions in each byte, as sentence-transformers' `ubinary` and `binary` precisions give them."""

import numpy as np

from ..errors import UsageError

OFFSETS = {"ubinary": 0, "binary": 128}
SAMPLED_ROWS, CLEAR_DIFFERENCE = 2000, 0.2


def packing_of(z: np.ndarray, is_packed: bool | None = None) -> str | None:
    """`ubinary`, `binary`, or None for numbers. Unless `is_packed` says which, the bytes' own pattern does.

    Quantised numbers have the same types. Their two highest bits say how far a number is from the middle, and so go
    together or apart, while their two lowest are noise. Counts seldom reach the highest. Packed bits are alike in
    every place. The type says nothing, since tables and tensors hand bytes over as floats.
    """
    if is_packed is False:
        return None
    sample = np.asarray(z[:: max(1, len(z) // SAMPLED_ROWS)], dtype=np.float32)
    packing = "binary" if sample.min() < 0 else "ubinary"
    if is_packed:
        return packing
    numbers = sample[sample.any(1)] + np.float64(OFFSETS[packing])
    if not numbers.size or not are_bytes(numbers) or numbers.max() < 128:
        return None
    octets = numbers.astype(np.uint8)
    changes = octets ^ (octets >> 1)
    rarer, commoner = sorted((np.mean(changes >> 6 & 1), np.mean(changes & 1)))
    return packing if commoner - rarer < min(CLEAR_DIFFERENCE, rarer) else None


def are_bytes(numbers: np.ndarray) -> bool:
    return np.array_equal(numbers, numbers.clip(0, 255).round())


def width_of(z: np.ndarray, packing: str | None) -> int:
    return z.shape[1] * (8 if packing else 1)


def signs_of(part: np.ndarray, packing: str) -> np.ndarray:
    """As −1 and 1, whose cosine ranks rows as the Hamming distance does. A row that was zero stays so."""
    octets = part + OFFSETS[packing]
    if not are_bytes(octets):
        raise UsageError(f"These vectors are not packed bits. Give them as precision={packing!r} gives them.")
    return (2.0 * np.unpackbits(octets.astype(np.uint8), axis=1) - 1) * (part.any(1) & octets.any(1))[:, None]
