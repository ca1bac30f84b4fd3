"""Row weights that take a correlation, or an imbalance, out of the data."""

from collections.abc import Sequence

import numpy as np

HEAVIEST_ROW, RAKING_ROUNDS = 20.0, 20


def class_weights(y: np.ndarray, base: np.ndarray | None = None) -> np.ndarray:
    """Weights with a mean of one, under which every class counts equally, in proportion to `base` within each."""
    base = np.ones(len(y)) if base is None else base
    totals = np.bincount(y, base)
    return len(y) * base / (np.count_nonzero(totals) * totals[y])


def independent_weights(labels: np.ndarray, attributes: Sequence[np.ndarray]) -> np.ndarray:
    """Weights under which the label is independent of each attribute, and all keep their shares. Blanks are negative.

    No weight can make up for a pair of label and value without rows, and none exceeds `HEAVIEST_ROW`.
    """
    weights = np.ones(len(labels))
    for _ in range(RAKING_ROUNDS if len(attributes) > 1 else 1):
        for values in attributes:
            known = (values >= 0) & (labels >= 0)
            label, value = labels[known], values[known]
            cells = np.unique(label * (values.max() + 1) + value, return_inverse=True)[1]
            wanted = np.bincount(label)[label] * np.bincount(value)[value] / max(len(label), 1)
            weights[known] *= wanted / np.bincount(cells, weights[known])[cells]
        weights = weights.clip(max=HEAVIEST_ROW)
    return weights


def equal_group_weights(labels: np.ndarray, attributes: Sequence[np.ndarray]) -> np.ndarray:
    """As `independent_weights`, and then every label and every value counts equally."""
    weights = independent_weights(labels, attributes)
    for ids in (*attributes, labels):
        known = ids >= 0
        weights[known] = class_weights(ids[known], weights[known]) if known.any() else ()
    return weights
