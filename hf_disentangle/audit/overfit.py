"""Notices vectors whose classes are matched better than chance would match them."""

import numpy as np
from scipy.stats import chi2

RARITY = 1e-4
NARROWEST = 8  # a narrower z may hold only a label, which a balanced corpus matches by design
FITTED_ROWS_NOTE = (
    "The classes' mean vectors are closer together than chance allows, as they are on the rows that fitted an eraser. "
    "There, leakage reads too low. Audit rows that it never saw."
)


def means_match_too_well(white: np.ndarray, y: np.ndarray, groups: np.ndarray, is_test: np.ndarray | None) -> bool:
    """Among the rows that fit the attackers. With shuffled labels, the whitened means' scatter is about chi-squared."""
    classes_of_group = np.bincount(np.unique(np.column_stack([groups, y]), axis=0)[:, 0])
    if np.mean(classes_of_group[groups] > 1) > 0.5:  # rows that were paired across the classes match by design
        return False
    if is_test is not None:
        white, y = white[~is_test] - white[~is_test].mean(0), y[~is_test]
    counts, width = np.bincount(y), white.shape[1]
    if width < NARROWEST or len(y) < 2 * width:
        return False
    sums = np.stack([white[y == value].sum(0, dtype=np.float64) for value in range(len(counts))])
    scatter = (np.square(sums).sum(1) / counts).sum()
    return bool(chi2.cdf(scatter, width * (len(counts) - 1)) < RARITY)
