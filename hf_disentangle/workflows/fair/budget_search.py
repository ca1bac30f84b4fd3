"""Searches λ and the width of `z` for the most accurate model within a leakage budget.

Leakage is not monotonic in λ, so the search does not bisect. It walks a short list from the narrowest model: towards
stronger penalties until one is within the budget, or else towards wider and milder ones while they stay within it.
"""

from collections.abc import Callable

from ...results.fair import CAUTION, Setting, Trial, WeightedScores

#: Factors on λ, with the dropout on the penalty's pass.
STRONGER = ((3.0, 0.0), (1.0, 0.5), (10.0, 0.0), (4.0, 0.5))
MOST_TRIALS = 6
WORTHWHILE_ACCURACY = 0.5  # points; for less, the model that leaks less is kept


def is_within(trial: Trial, budget: float) -> bool:
    return trial.scores.excess(CAUTION) <= budget


def best_of(trials: list[Trial], budget: float) -> Trial:
    """The most accurate that is safely within the budget; or else just within it; or else the closest."""
    for caution in (CAUTION, 0.0):
        if within := [trial for trial in trials if trial.scores.excess(caution) <= budget]:
            top = max(trial.scores.accuracy for trial in within)
            return closest([trial for trial in within if trial.scores.accuracy >= top - WORTHWHILE_ACCURACY])
    return closest(trials)


def closest(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.scores.excess())


def search(measure: Callable[[Setting], WeightedScores], first: Setting, widest: int, budget: float) -> list[Trial]:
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
        if not passes(wider) or trials[-1].scores.accuracy < base.scores.accuracy + WORTHWHILE_ACCURACY:
            break
        base = trials[-1]
    return trials
