"""Searches λ and the width of `z` for the model that serves the worst group best within a leakage budget.

Leakage is not monotonic in λ, so the search does not bisect. It walks a short list from the narrowest model: towards
stronger penalties until one is within the budget, or else towards wider and milder ones while they stay within it.
"""

from collections.abc import Callable

from ...audit.gate import LeakageGate
from .result import CAUTION, Setting, Trial, WeightedScores

#: Factors on λ, with the dropout on the penalty's pass.
STRONGER = ((3.0, 0.0), (1.0, 0.5), (10.0, 0.0), (4.0, 0.5))
MOST_TRIALS = 6
WORTHWHILE_GAIN = 1.0  # points of the worst group's recall; for less, the model that leaks less is kept


def is_within(trial: Trial, budget: LeakageGate, caution: float = CAUTION) -> bool:
    """Doubt alone rules out no trial, since a small validation split would leave none. The test split settles that."""
    return trial.scores.excess(caution) <= budget.limit and budget.decide(trial.scores.leakage).verdict != "missed"


def best_of(trials: list[Trial], budget: LeakageGate) -> Trial:
    """The best for the worst group that is safely within the budget; or else just within it; or else the closest."""
    for caution in (CAUTION, 0.0):
        if within := [trial for trial in trials if is_within(trial, budget, caution)]:
            top = max(trial.scores.merit for trial in within)
            return closest([trial for trial in within if trial.scores.merit >= top - WORTHWHILE_GAIN])
    return closest(trials)


def closest(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.scores.excess())


def search(
    measure: Callable[[Setting], WeightedScores], first: Setting, widest: int, budget: LeakageGate
) -> list[Trial]:
    trials: list[Trial] = []

    def passes(setting: Setting) -> bool:
        if len(trials) == MOST_TRIALS or any(trial.setting == setting for trial in trials):
            return False
        trials.append(Trial(setting, measure(setting)))
        return is_within(trials[-1], budget)

    if passes(first):
        if passes(first._replace(mi_weight=first.mi_weight / 4)):
            passes(first._replace(mi_weight=0.0))
    else:
        for factor, dropout in STRONGER:
            if passes(Setting(first.latent_size, factor * first.mi_weight, max(dropout, first.penalty_dropout))):
                break
    base = best_of(trials, budget)
    wider = base.setting
    while is_within(base, budget) and wider.latent_size < widest:
        wider = wider._replace(latent_size=min(2 * wider.latent_size, widest))
        if not passes(wider) or trials[-1].scores.merit < base.scores.merit + WORTHWHILE_GAIN:
            break
        base = trials[-1]
    return trials
