"""Chooses among the erasers that were measured."""

from .result import Budget, Reading


def most_faithful(trials: list[Reading], budget: Budget) -> Reading:
    """Of those that meet the budget. If none does, the closest that keeps enough neighbours.

    Where the rows are too few to tell the trials apart, the first is kept, which has the user's settings.
    """
    if passing := [trial for trial in trials if budget.verdict(trial) == "met"]:
        return max(passing, key=lambda trial: trial.neighbours)
    useful = [trial for trial in trials if trial.neighbours >= budget.min_neighbours]
    if not trials[0].is_conclusive or not useful:
        return trials[0]
    return min(useful, key=lambda trial: trial.excess(beyond_label=budget.beyond_label))


def is_better(leace: Reading, network: Reading) -> bool:
    """Whether LEACE leaks less and keeps more. With a label, what that explains is no leak of either."""
    beyond = bool(network.beyond_label) and all([*network.beyond_label.values(), *leace.beyond_label.values()])
    is_measured = all([*network.leakage.values(), *leace.leakage.values()])
    leaks_less = leace.excess(beyond_label=beyond) < network.excess(beyond_label=beyond)
    return is_measured and leaks_less and leace.neighbours > network.neighbours
