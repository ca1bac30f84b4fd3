"""Decides which rows attackers fit on and are scored on, keeping related rows on one side."""

import numpy as np

FOLDS = 5


def one_per_group(groups: np.ndarray) -> np.ndarray:
    """Row numbers, drawn at random: in a file of pairs, the first rows would all be of one class."""
    order = np.random.default_rng(0).permutation(len(groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def assign_folds(y: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold per row, with groups whole and classes spread evenly. `StratifiedGroupKFold` takes seconds."""
    groups = np.unique(groups, return_inverse=True)[1]
    shares = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(shares, (groups, y), 1 / np.bincount(y)[y])
    order = rng.permutation(len(shares))
    filled, fold_of = np.zeros((folds, shares.shape[1])), np.zeros(len(shares), dtype=int)
    tie_breaks = np.zeros(folds)
    for group in order[np.argsort(-shares.sum(1)[order], kind="stable")].tolist():
        fold = fold_of[group] = (filled.dot(shares[group]) + tie_breaks).argmin()
        filled[fold] += shares[group]
        tie_breaks[fold] = 1e-9 * sum(filled[fold].tolist())
    return fold_of[groups]


def subsample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` row numbers. Only the largest classes lose rows."""
    if len(y) <= most:
        return np.arange(len(y))
    order = rng.permutation(len(y))
    by_class = order[np.argsort(y[order], kind="stable")]
    rank_in_class = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return np.sort(by_class[np.argsort(rank_in_class, kind="stable")[:most]])
