"""Rows that are not what a model would give: corrupt ones, and those that a failed export filled in."""

import numpy as np

FENCE = 100  # median distances from a coordinate's median: about 67 standard deviations
MOST_SAMPLED_ROWS = 512
MOST_ZEROS, MOST_FILLED = 0.2, 0.5  # shares of the rows
NARROWEST_FILLED = 8  # a narrower vector may rightly take only a few values


def pulled_in(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vectors with their outlying values just beyond the others, in the same order; and which rows had any.

    One huge value would otherwise set its coordinate's scale, and round all of the rest to one number.
    """
    sampled = z[np.random.default_rng(0).permutation(len(z))[:MOST_SAMPLED_ROWS]].astype(np.float64)
    centre = np.sort(sampled, axis=0)[len(sampled) // 2]
    distances = np.sort(np.abs(sampled - centre), axis=0)
    # The median of those that are not zero, so that a sparse coordinate has a scale too.
    moved = np.count_nonzero(distances, axis=0)
    usual = distances[len(sampled) - 1 - moved // 2, np.arange(z.shape[1])]
    overall = np.median(usual[moved >= 5]) if (moved >= 5).any() else np.inf
    usual = np.where(moved >= 5, usual, overall)
    low, high = centre - FENCE * usual, centre + FENCE * usual
    is_far, columns = np.zeros(len(z), dtype=bool), np.flatnonzero((z.min(0) < low) | (z.max(0) > high))
    tame = z.astype(np.float64) if len(columns) else z
    for column in columns:
        values = tame[:, column]
        below, above = values < low[column], values > high[column]
        inner = values[~(below | above)]
        for beyond, sign in ((below, -1), (above, 1)):
            ranks = 1 + np.unique(sign * values[beyond], return_inverse=True)[1]
            edge = sign * (sign * inner).max()
            values[beyond] = edge + sign * (np.ptp(inner) or 1.0) / 2 * (1 + ranks / ranks.max(initial=1))
        is_far |= below | above
    # Where most rows have such a value, the tails are heavy and no row is to blame.
    return tame, is_far & (is_far.mean() < 0.5)


def emptiness(z: np.ndarray) -> str | None:
    """Why these vectors cannot stand for their rows. The empty ones would thin any leak in the rest."""
    zeros = np.count_nonzero(~z.any(1))
    if zeros == len(z) or (z.shape[1] > 1 and zeros > MOST_ZEROS * len(z)):
        return f"{zeros:,} of {len(z):,} vectors are all zeros, as in a failed export"
    if z.shape[1] >= NARROWEST_FILLED:
        commonest = z[np.argsort(z[:, 0], kind="stable")[len(z) // 2]]  # what most rows share holds the median
        if (equal := np.count_nonzero((z == commonest).all(1))) > MOST_FILLED * len(z):
            return f"{equal:,} of {len(z):,} rows have one and the same vector, as in a failed export"
    return None
