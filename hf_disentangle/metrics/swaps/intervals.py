"""Intervals in which a text, with all its twins and all its queries, counts as one observation.

Each takes `tops` and `bottoms`, with an entry for each text, and is for the sum of the one over the sum of the other.
"""

import math

import numpy as np
from scipy.special import stdtrit

from .figures import Figure

MISS = 0.05  # how often an interval may miss


def mean_interval(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS, scale: float = 100) -> Figure:
    """The clustered t interval."""
    count, total = int(np.count_nonzero((bottoms != 0) | (tops != 0))), bottoms.sum()
    value, freedom = tops.sum() / total, max(count - 1, 1)
    margin = stdtrit(freedom, 1 - miss / 2) * math.sqrt(((tops - value * bottoms) ** 2).sum() * count / freedom) / total
    return Figure(*(round(float(scale * end), 9) for end in (value, value - margin, value + margin)))


def size_interval(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS, scale: float = 100) -> Figure:
    """Of something that is never below 0."""
    mean = mean_interval(tops, bottoms, miss, scale)
    return Figure(mean.value, max(mean.low, 0.0), mean.high)


def share_interval(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS) -> Figure:
    """Wilson's interval, for as many independent trials as the texts are worth. Seeing none does not show none."""
    count, total = int(np.count_nonzero(bottoms)), bottoms.sum()
    share = min(float(tops.sum() / total), 1.0)
    variance = ((tops - share * bottoms) ** 2).sum() / total**2
    z = float(stdtrit(max(count - 1, 1), 1 - miss / 2))

    def wilson(seen: float, trials: float) -> tuple[float, float]:
        half = z * math.sqrt(seen * (1 - seen) / trials + z**2 / (4 * trials**2))
        low, high = ((seen + z**2 / (2 * trials) + sign * half) / (1 + z**2 / trials) for sign in (-1, 1))
        return max(low, 0.0), min(high, 1.0)

    low, high = wilson(share, share * (1 - share) / variance if variance > 1e-18 and share < 1 else count)
    low, high = min(low, share, wilson(1, count)[0]), max(high, share, wilson(0, count)[1])
    return Figure(*(round(100 * float(end), 9) for end in (share, low, high)))


def mean_share(shares: list[float] | list[bool] | np.ndarray) -> Figure | None:
    """Of independent texts or queries."""
    return share_interval(np.asarray(shares, float), np.ones(len(shares))) if len(shares) else None


def difference(first: Figure, second: Figure) -> Figure:
    """The first less the second, with each end recovered from the ends that bear on it (the MOVER interval)."""
    value = first.value - second.value
    return Figure(
        value,
        value - math.hypot(first.value - first.low, second.high - second.value),
        value + math.hypot(first.high - first.value, second.value - second.low),
    )
