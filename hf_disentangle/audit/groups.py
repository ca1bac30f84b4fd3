"""A classifier's recall in each group: the rows that have one label and one value of an attribute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BORROWED_ROWS = 5  # of the mean recall, so that a group of two rows cannot decide alone
MEAN_WEIGHT = 0.1  # the other groups only break ties


class WorstGroup(NamedTuple):
    """A figure to choose models by, near the worst group's recall, and its standard error. Both are in percent."""

    merit: float
    error: float


def group_rows(labels: np.ndarray, values: np.ndarray) -> dict[tuple[int, int], np.ndarray]:
    """By label and value. A row whose value is blank is in no group."""
    known = np.flatnonzero(values >= 0)
    pairs, places = np.unique(np.column_stack([labels, values])[known], axis=0, return_inverse=True)
    return {(label, value): known[places.reshape(-1) == place] for place, (label, value) in enumerate(pairs.tolist())}


def all_groups(labels: np.ndarray, attributes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each attribute's groups. If no row has any attribute, the labels are the groups."""
    found = [rows for values in attributes for rows in group_rows(labels, values).values()]
    return found or list(group_rows(labels, np.zeros_like(labels)).values())


def worst_group(right: np.ndarray, groups: Sequence[np.ndarray]) -> WorstGroup:
    hits, sizes = np.array([(right[rows].sum(), len(rows)) for rows in groups]).T
    mean = float(np.mean(hits / sizes))
    recalls = (hits + BORROWED_ROWS * mean) / (sizes + BORROWED_ROWS)
    recall, size = float(recalls.min()), int(sizes[recalls.argmin()])
    error = np.sqrt(recall * (1 - recall) / (size + BORROWED_ROWS))
    return WorstGroup(100 * ((1 - MEAN_WEIGHT) * recall + MEAN_WEIGHT * mean), 100 * float(error))
