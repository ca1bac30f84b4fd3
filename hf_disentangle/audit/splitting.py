"""Decides which rows attackers fit on and are scored on, keeping related rows on one side."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

FOLDS = 5
TWIN_TOLERANCE = 1e-4  # of a coordinate's spread: one text embedded in two batches differs by rounding
HALF_PRECISION = 0.01  # of a vector's length: a little over what bfloat16 changes
SKETCH_WIDTH, NARROWEST_COMPARED = 16, 8


def linked(pairs: Sequence[tuple[np.ndarray, np.ndarray]], rows: int) -> np.ndarray:
    left, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return connected_components(coo_matrix((np.ones(len(left)), (left, right)), (rows, rows)), directed=False)[1]


def groups_of(*keys: Sequence[Any] | np.ndarray) -> np.ndarray:
    """A group id per row. Rows that share any key, directly or through other rows, are one group. Blanks link none."""
    rows, pairs = len(keys[0]), []
    for key in keys:
        first: dict[Any, int] = {"": -1}
        firsts = np.array([first.setdefault(value, row) for row, value in enumerate(key)])
        pairs.append((np.flatnonzero(firsts >= 0), firsts[firsts >= 0]))
    return linked(pairs, rows)


def wording_of(text: str) -> str:
    """Without case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC") or folded.strip() or " "


def near_copies(z: np.ndarray) -> np.ndarray:
    """An id per row, shared by vectors that differ as a half-precision copy does, and far less than neighbours do."""
    if z.shape[1] < NARROWEST_COMPARED:
        return np.arange(len(z))
    z, rng = z.astype(np.float64), np.random.default_rng(0)
    sketch = z @ rng.normal(size=(z.shape[1], SKETCH_WIDTH)) / SKETCH_WIDTH**0.5 if z.shape[1] > SKETCH_WIDTH else z
    points, firsts, twins = np.unique(sketch, axis=0, return_index=True, return_inverse=True)
    tree = KDTree(points)
    neighbourly = np.median(tree.query(points[rng.permutation(len(points))[:200]], [min(20, len(points))])[0])
    reach = min(HALF_PRECISION * np.median(np.linalg.norm(z, axis=1)), neighbourly / 10)
    nearest = tree.query(points, 4, distance_upper_bound=2 * reach)[1]  # the sketch's distances are rough
    own, place = np.nonzero(nearest < len(points))
    left, right = firsts[own], firsts[nearest[own, place]]
    # Direction by direction, or a leak in a faint one would pass for rounding.
    spread = z.std(0).clip(1e-300)
    close = (np.linalg.norm(z[left] - z[right], axis=1) <= reach) & (
        np.square((z[left] - z[right]) / spread).mean(1) < 0.01
    )
    return linked([(left[close], right[close]), (np.arange(len(z)), firsts[twins.reshape(-1)])], len(z))


def repeats_of(z: np.ndarray, texts: Sequence[str] | None = None) -> np.ndarray:
    """An id per row, shared by rows with the same text or, without texts, the same vector up to rounding."""
    if texts is not None:
        return groups_of([wording_of(text) for text in texts])
    z = z.astype(np.float64)
    varying = z.max(0) > z.min(0)
    if not varying.any():
        return np.arange(len(z))  # one constant vector gives an attacker nothing to memorise
    z = z[:, varying] / z[:, varying].std(0)
    order = np.argsort((z * np.random.default_rng(0).normal(size=z.shape[1])).sum(1), kind="stable")
    z = z[order]
    tolerance = TWIN_TOLERANCE if z.shape[1] >= 8 else 0.0  # in few dimensions, distinct rows come that close
    close = {gap: np.abs(z[gap:] - z[:-gap]).max(1, initial=0) <= tolerance for gap in (1, 2, 3)}
    return linked([(order[gap:][same], order[:-gap][same]) for gap, same in close.items()], len(z))


def assign_folds(y: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold per row, with groups whole and classes spread evenly. `StratifiedGroupKFold` takes seconds."""
    groups = np.unique(groups, return_inverse=True)[1]
    shares = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(shares, (groups, y), 1 / np.bincount(y)[y])
    order = rng.permutation(len(shares))
    filled, fold_of = np.zeros((folds, shares.shape[1])), np.zeros(len(shares), dtype=int)
    for group in order[np.argsort(-shares.sum(1)[order], kind="stable")]:
        fold_of[group] = (filled @ shares[group] + 1e-9 * filled.sum(1)).argmin()
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]


def subsample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` row numbers. Only the largest classes lose rows."""
    if len(y) <= most:
        return np.arange(len(y))
    order = rng.permutation(len(y))
    by_class = order[np.argsort(y[order], kind="stable")]
    rank_in_class = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return np.sort(by_class[np.argsort(rank_in_class, kind="stable")[:most]])
