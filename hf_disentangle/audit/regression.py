"""Attacks a quantity as a quantity. Its quantiles alone would miss a leak that lies within them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import norm, rankdata, spearmanr

from .attackers import Split
from .attackers.kernel import kernel_fit
from .attackers.linear import ridge_fit
from .intervals import CROSS_FIT_VARIANCE, Z_95
from .views import Views

FALSE_ALARMS = 0.005


@dataclass(frozen=True)
class RankCorrelation:
    """Spearman's, between held-out guesses and the true values, with the standard error of its Fisher transform."""

    value: float
    error: float

    def bound(self, deviations: float) -> float:
        return float(np.tanh(np.arctanh(np.clip(self.value, -0.999999, 0.999999)) + deviations * self.error))

    def is_leak(self, tests: int) -> bool:
        return self.bound(norm.ppf(FALSE_ALARMS / tests)) > 0

    def to_json(self) -> dict[str, Any]:
        return {"rank_correlation": self.value, "interval": [self.bound(-Z_95), self.bound(Z_95)]}


def measure_regression(views: Views, numbers: np.ndarray, groups: np.ndarray, splits: list[Split]) -> RankCorrelation:
    """By the sum of a linear and a kernel regression on the ranks."""
    ranks = rankdata(numbers) / len(numbers) - 0.5
    weights = np.array([np.isin(np.arange(len(ranks)), split.fit) for split in splits], dtype=float)
    curved, guesses = kernel_fit(views.standard, ranks[None], weights), []
    straight = ridge_fit(views.white, ranks[None], weights, ridge=views.white.shape[1] / len(ranks))
    for split, summed in zip(splits, curved + straight, strict=True):
        both = summed[0, split.scored]
        guesses.append(both - both.mean())  # a fold's own mean runs against that of the others
    rows, guessed = np.concatenate([split.scored for split in splits]), np.concatenate(guesses)
    varies = np.ptp(guessed) > 1e-6 and np.ptp(numbers[rows]) > 0
    variance = (CROSS_FIT_VARIANCE if len(splits) > 1 else 1) / max(len(np.unique(groups[rows])) - 3, 1)
    return RankCorrelation(float(spearmanr(guessed, numbers[rows])[0]) if varies else 0.0, variance**0.5)
