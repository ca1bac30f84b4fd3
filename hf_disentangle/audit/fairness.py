"""How a task's predictions differ between the attribute's groups. Gaps are in points, with bootstrap intervals."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .intervals import Estimate, mean_of_classes, recalls

RESAMPLES = 400


@dataclass(frozen=True)
class Fairness:
    accuracy: Estimate
    per_group: dict[str, Estimate]
    gaps: dict[str, Estimate | None]  # None if it cannot be measured
    is_partial: bool = False  # some group lacks some label, so the gaps leave that pair out

    @property
    def worst_group(self) -> str:
        return min(self.per_group, key=lambda name: self.per_group[name].value)

    def to_json(self) -> dict[str, Any]:
        return {
            **self.accuracy.to_json("accuracy"),
            "per_group": {name: accuracy.to_json("accuracy") for name, accuracy in self.per_group.items()},
            "worst_group": {"name": self.worst_group, **self.per_group[self.worst_group].to_json("accuracy")},
            "gaps": {kind: gap_to_json(gap) for kind, gap in self.gaps.items()},
        }


def gap_to_json(gap: Estimate | None) -> dict[str, Any]:
    return gap.to_json("gap") if gap else {"gap": None, "interval": None}


def rates(predicted: np.ndarray, labels: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Selection, true-positive and false-positive rates, by group and task class. NaN where a group has no rows."""
    shape = (y.max() + 1, max(labels.max(), predicted.max()) + 1)

    def table(classes: np.ndarray, counted: np.ndarray) -> np.ndarray:
        return np.bincount(y * shape[1] + classes, counted, shape[0] * shape[1]).reshape(shape)

    chosen, actual = table(predicted, weights), table(labels, weights)
    hits, total = table(labels, weights * (predicted == labels)), actual.sum(1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.stack([chosen / total, hits / actual, (chosen - hits) / (total - actual)])


def gaps(by_group: np.ndarray) -> np.ndarray:
    """From each class's widest difference between groups: demographic parity, true-positive rate, equalised odds."""
    selection, true_positive, false_positive = np.nan_to_num(np.fmax.reduce(by_group, 1) - np.fmin.reduce(by_group, 1))
    comparable = max(1, np.count_nonzero(np.isfinite(by_group[1]).sum(0) > 1))
    root_mean_square = np.sqrt(np.square(true_positive).sum() / comparable)
    return 100 * np.array([selection.max(), root_mean_square, max(true_positive.max(), false_positive.max())])


def with_doubt(predicted: np.ndarray, labels: np.ndarray, y: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """With a right and a wrong row more for each value and label, as in Agresti and Caffo's interval (2000).

    Rows that are all right show no spread when resampled, however few they are.
    """
    values, true_labels = np.unique(np.stack([y, labels]), axis=1)
    classes = np.union1d(labels, predicted)
    other = classes[(np.searchsorted(classes, true_labels) + 1) % len(classes)]
    new_groups = groups.max() + 1 + np.arange(2 * len(true_labels))
    return [
        np.r_[predicted, true_labels, other],
        np.r_[labels, true_labels, true_labels],
        np.r_[y, values, values],
        np.r_[groups, new_groups],
    ]


def measure_fairness(
    predicted: np.ndarray, labels: np.ndarray, y: np.ndarray, groups: np.ndarray, names: list[str], seed: int
) -> Fairness:
    rng, groups, right = np.random.default_rng(seed), np.unique(groups, return_inverse=True)[1], predicted == labels
    observed = rates(predicted, labels, y, np.ones(len(y)))
    more_predicted, more_labels, more_y, units = with_doubt(predicted, labels, y, groups)
    rates_under = partial(rates, more_predicted, more_labels, more_y)
    centre = rates_under(np.ones(len(units)))
    # A gap is off by at most the gap of the rates' errors. Unlike percentiles of the gap itself, this can reach zero.
    errors = [gaps(rates_under(rng.poisson(size=units.max() + 1)[units]) - centre) for _ in range(RESAMPLES)]
    kinds = ("demographic_parity", "true_positive_rate", "equalized_odds")
    margins = np.quantile(errors, 0.95, axis=0)
    # How many groups have rows of each label. A binary task's gaps need both of its labels.
    holders, compared = np.isfinite(observed[1]).sum(0)[np.unique(labels)], len(np.unique(y))
    has_recalls = bool((holders > 1).all() if len(holders) <= 2 else (holders > 1).any())
    known = (compared > 1, has_recalls, has_recalls and len(holders) > 1)
    estimates = map(Estimate, gaps(observed).tolist(), margins.tolist())
    return Fairness(
        mean_of_classes(right, np.zeros_like(y), groups, False),
        dict(zip((names[i] for i in np.unique(y)), recalls(right, y, groups, False), strict=True)),
        {kind: gap if is_known else None for kind, gap, is_known in zip(kinds, estimates, known, strict=True)},
        bool((holders < compared).any()),
    )
