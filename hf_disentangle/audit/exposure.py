"""The worst case: rows whose class an attacker can name almost for certain, however few they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import beta

from .weights import class_weights

PRECISION = 0.9
FALSE_ALARMS = 0.01  # shared among all the attackers, classes and attributes that are tested


@dataclass(frozen=True)
class Exposure:
    """In percent, with every class counting equally. `by_class` has each class that is exposed in its own right."""

    share: float
    low: float
    high: float
    by_class: dict[str, float]

    def to_json(self) -> dict[str, Any]:
        return {
            "share": self.share,
            "interval": [self.low, self.high],
            "precision": 100 * PRECISION,
            "classes": self.by_class,
        }


def measure_exposure(
    attackers: np.ndarray, y: np.ndarray, names: Sequence[str], tests: int, row_weights: np.ndarray | None = None
) -> Exposure:
    """From each attacker's held-out log-probabilities, by row and class, for rows that are independent."""
    order = np.random.default_rng(0).permutation(len(y))  # ties must not fall in the order of a sorted file
    y, trials = y[order], np.ones(len(y)) if row_weights is None else row_weights[order] / row_weights.max()
    weights, counts = class_weights(y, trials), np.bincount(y, trials, minlength=len(names))
    classes, chance = len(names), 1 / len(names)
    # Beside being precise on these rows, a set must be shown to be well above chance on others.
    floor, error = chance + (PRECISION - chance) / 3, FALSE_ALARMS / (tests * len(attackers) * (classes + 1))
    most = np.zeros(len(y), dtype=bool)
    by_class = np.zeros(classes)
    for log_probabilities in attackers:
        log_p, exposed = log_probabilities[order], np.zeros(len(y), dtype=bool)
        sure = np.argsort(-log_p.max(1), kind="stable")
        right = (log_p.argmax(1) == y)[sure]
        # Counted in rows of the rarest class, whose absence from a short list would otherwise look like precision.
        size = precise_head(right, weights[sure], weights[sure] / weights.max(), floor, error)
        exposed[sure[:size][right[:size]]] = True
        for value in np.flatnonzero(counts):
            sure = np.argsort(-log_p[:, value], kind="stable")
            right = y[sure] == value
            odds = floor / (1 - floor) * (classes - 1) * counts[value] / max(counts.sum() - counts[value], 1)
            size = precise_head(right, weights[sure], trials[sure], odds / (1 + odds), error)
            exposed[sure[:size][right[:size]]] = True
            by_class[value] = max(by_class[value], trials[sure[:size]] @ right[:size] / counts[value])
        most = exposed if weights @ exposed > weights @ most else most
    share, rows = float(np.average(most, weights=weights)), len(y) ** 2 / (weights @ weights)
    # With none found, a set too short to pass the test may still be exposed.
    unseen = np.log(error) / np.log(floor)
    low = beta.ppf(0.025, share * rows, (1 - share) * rows + 1) if share else 0.0
    hits = min(share * rows or unseen, rows)
    high = beta.ppf(0.975, hits + 1, rows - hits) if hits < rows else 1.0
    named = {names[value]: 100 * float(by_class[value]) for value in np.flatnonzero(by_class).tolist()}
    return Exposure(100 * share, 100 * float(low), 100 * float(high), named)


def precise_head(right: np.ndarray, weights: np.ndarray, trials: np.ndarray, floor: float, error: float) -> int:
    """How many of the surest guesses are together precise enough, or 0 if luck could have made them so."""
    ends = np.flatnonzero(right & (np.cumsum(weights * right) >= PRECISION * np.cumsum(weights)))
    if not len(ends):
        return 0
    hits, misses = np.cumsum(trials * right)[ends], np.cumsum(trials * ~right)[ends]
    return int(ends[-1]) + 1 if (beta.cdf(floor, hits, misses + 1) <= error).any() else 0
