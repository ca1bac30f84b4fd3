"""The controls of a swap: the same input once more, and an edit that names nobody.

Their budgets are shares of the calls that the swap's twins took, and come to under 15%.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple

import numpy as np

from ...errors import RunStopped, UsageError
from .answers import Answers
from .bench import SwapPlan
from .feed import Case
from .harmless import harmless_edit
from .observation import Observation
from .task import Task


class Budget(NamedTuple):
    """A `share` of the calls, but between `fewest` and `most` cases."""

    share: float
    fewest: int
    most: int | None = None


PROBE, NOISE, HARMLESS = Budget(0.03, 8, 200), Budget(0.08, 8), Budget(0.035, 4, 200)


def most_control_calls(calls: int, repeats: int) -> int:
    """For a swap whose twins take this many, where a case is one input."""
    return sum(max(budget.fewest * repeats, int(budget.share * calls)) for budget in (PROBE, NOISE, HARMLESS))


class Control(NamedTuple):
    """The `draws` of answers that are to be compared with those to these of the plan's `cases`."""

    cases: list[int]
    draws: list[Answers]


class Controls:
    """`probe` reads the oddest answers again, since noise shows there first. Where any differs, `sample` reads random
    ones again to measure it. `harmless` is None where the model could not read that edit.
    """

    def __init__(self, task: Task, plan: SwapPlan, observations: Sequence[Observation], calls: int) -> None:
        self.task, self.plan, self.calls, repeats = task, plan, calls, task.args.repeats
        rng, again = np.random.default_rng(task.args.seed), range(repeats, 2 * repeats)
        in_turn = zip_longest(*(observation.oddest_cases(rng) for observation in observations))
        oddest = dict.fromkeys(case for turn in in_turn for case in turn if case is not None)
        self.probe = self.run(((case, plan.cases[case]) for case in oddest), PROBE, again, "repeats")
        self.sample = None
        if any(observation.moves(*self.probe).sizes.any() for observation in observations):
            shuffled = rng.permutation(len(plan.cases)).tolist()
            self.sample = self.run(((case, plan.cases[case]) for case in shuffled), NOISE, again, "repeats")
        try:
            self.harmless: Control | None = self.run(self.edited(), HARMLESS, range(repeats), "harmless edits")
        except (UsageError, RunStopped):
            raise
        except Exception:  # of a function that takes only texts of one form; this control decides nothing
            self.harmless = None

    def edited(self) -> Iterator[tuple[int, Case]]:
        rng, plan = Random(self.task.args.seed), self.plan
        for row in rng.sample(range(len(plan.twins)), len(plan.twins)):
            twins = plan.twins[row]
            column = rng.randrange(len(twins))
            other = rng.choice([twin for twin in twins if twin.group != twins[column].group])
            if text := harmless_edit(twins[column].text, other.text, rng):
                case = plan.cases[place := row * len(twins) + column]
                yield place, case._replace(version=case.version._replace(text=text))

    def run(self, candidates: Iterable[tuple[int, Case]], budget: Budget, draws: range, title: str) -> Control:
        chosen, inputs = dict[int, Case](), set[Hashable]()
        for place, case in islice(candidates, budget.most):
            inputs.update(self.task.system.new_inputs(case, draws[0]))
            if len(chosen) >= budget.fewest and len(inputs) * len(draws) > budget.share * self.calls:
                break
            chosen[place] = case
        return Control(list(chosen), [self.task.answers(list(chosen.values()), title, draw) for draw in draws])
