"""Accuracies with 95% intervals, where the rows of one group are not independent."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Z_95 = 1.96
# Under cross-fitting, two rows each help to predict the other, so a lucky pair counts twice.
CROSS_FIT_VARIANCE = 2.0


@dataclass(frozen=True)
class Estimate:
    """A percentage, and half the width of its interval."""

    value: float
    margin: float

    @property
    def low(self) -> float:
        return max(0.0, self.value - self.margin)

    @property
    def high(self) -> float:
        return min(100.0, self.value + self.margin)

    def to_json(self, name: str) -> dict[str, Any]:
        return {name: self.value, "interval": [self.low, self.high]}


def mean_of_classes(
    right: np.ndarray, y: np.ndarray, groups: np.ndarray, crossed: bool, weights: np.ndarray | None = None
) -> Estimate:
    y, groups = (np.unique(ids, return_inverse=True)[1] for ids in (y, groups))
    weights = np.ones(len(y)) if weights is None else weights
    sizes = np.bincount(y, weights)
    rates = np.bincount(y, weights * right) / sizes
    variance = np.square(np.bincount(groups, weights * (right - rates[y]) / sizes[y])).sum()
    # A small class that is all right or all wrong shows no spread, yet is far from certain.
    independent = np.bincount(np.unique(np.column_stack([y, groups]), axis=0)[:, 0])
    variance += (2 / np.square(independent + 2)).sum()
    margin = Z_95 * np.sqrt(variance * (CROSS_FIT_VARIANCE if crossed else 1)) / len(sizes)
    return Estimate(100 * float(rates.mean()), 100 * float(margin))


def balanced_accuracy(
    predicted: np.ndarray, y: np.ndarray, groups: np.ndarray, crossed: bool, weights: np.ndarray | None = None
) -> Estimate:
    return mean_of_classes(predicted == y, y, groups, crossed, weights)


def recalls(right: np.ndarray, y: np.ndarray, groups: np.ndarray, crossed: bool) -> list[Estimate]:
    """The share of right rows within each class."""
    return [mean_of_classes(right[y == c], y[y == c], groups[y == c], crossed) for c in np.unique(y)]
