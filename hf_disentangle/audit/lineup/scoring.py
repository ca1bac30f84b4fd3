"""From an attacker's scores to how often it is right, with an interval that holds for the strongest of several."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import beta

TAIL = 0.025  # on each side of a 95% interval
TIED = 1e-9  # of a row's largest score


class Share(NamedTuple):
    """In percent, with its 95% interval. `trials` counts texts, however many names each was tried with."""

    value: float
    low: float
    high: float
    trials: int

    def to_json(self) -> dict[str, Any]:
        return {"leakage": self.value, "interval": [self.low, self.high], "trials": self.trials}


def credit(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """1 for each row whose right suspect comes first. Those that tie for the first place share it."""
    best = scores.max(1, keepdims=True)
    first = scores >= best - TIED * np.abs(best)
    return first[np.arange(len(truth)), truth] / first.sum(1)


def share(credits: np.ndarray, texts: np.ndarray, rivals: int = 1, trials: int | None = None) -> Share:
    """Clopper and Pearson's interval, in which the rows of one text make one trial.

    The lower end allows for this being the best of several `rivals`, by Bonferroni's rule.
    """
    _, places, sizes = np.unique(texts, return_inverse=True, return_counts=True)
    rate, trials = min(float(np.mean(np.bincount(places, credits) / sizes)), 1.0), trials or len(sizes)
    hits, misses = rate * trials, (1 - rate) * trials
    low = beta.ppf(TAIL / rivals, hits, misses + 1) if hits else 0.0
    high = beta.isf(TAIL, hits + 1, misses) if misses else 1.0
    return Share(100 * rate, 100 * float(low), 100 * float(high), trials)


def strongest(credits: Mapping[str, np.ndarray], texts: np.ndarray, trials: int | None = None) -> Share:
    """The upper end needs no allowance: it is at least that of the attacker who truly is the strongest."""
    return max(share(each, texts, len(credits), trials) for each in credits.values())
