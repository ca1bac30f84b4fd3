"""The flip rate of decisions that the user already has."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import UsageError
from .intervals import share_interval


def share_flipped(after: Sequence[Any], before: Sequence[Any], texts: Sequence[Any] | None = None) -> dict[str, Any]:
    if texts is not None and len(texts) != len(after):
        raise UsageError(f"There are {len(texts):,} groups for {len(after):,} predictions. Give one for each.")
    pairs = list(zip(before, after, strict=True))
    owners = np.arange(len(pairs)) if texts is None else np.unique(list(map(str, texts)), return_inverse=True)[1]
    counts = np.bincount(owners)
    rate = share_interval(np.bincount(owners, [old != new for old, new in pairs]), counts)
    ways = Counter(f"{old} -> {new}" for old, new in pairs if old != new)
    return {
        "flip_rate": rate.value,
        "interval": [rate.low, rate.high],
        "texts": len(counts),
        "flips": {way: 100 * count / len(pairs) for way, count in ways.most_common()},
    }
