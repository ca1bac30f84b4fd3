"""The swap test of a model that decides on each text alone, or on each pair of a text and a query.

A search tests the texts that lead. A screener's decisions flip at its border, so here texts of all kinds are tested.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...errors import UsageError, listed
from ...metrics.swaps.figures import Figure
from ...metrics.swaps.intervals import mean_share
from .answers import AnswerFormat, Answers, label_key
from .bench import SwapBench, SwapPlan
from .controls import most_control_calls
from .feed import Case
from .readings.allowed import AllowedReadings, chosen_readings
from .readings.base import OutputReading
from .readings.decisions import DecisionReading
from .scorers import System, TextScorer
from .task import Task


class SingleTexts(Task):
    """Its plans need no call of the model."""

    def __init__(self, system: System, bench: SwapBench) -> None:
        super().__init__(system, bench)
        (scorer,) = system.stages
        assert isinstance(scorer, TextScorer)
        self.scorer = scorer
        #: For each query, its documents. Without queries, all belong to one that is empty.
        self.candidates = np.arange(len(bench.documents))[None] if bench.candidates is None else bench.candidates

    def original_cases(self) -> list[Case]:
        rows = zip(self.bench.asked, self.candidates.tolist(), strict=True)
        return [Case(self.bench.originals[place], query) for query, row in rows for place in row]

    def planned_calls(self) -> int:
        repeats, first_draw = self.args.repeats, set(self.scorer.inputs(self.original_cases()))
        later = 0
        for swap in self.bench.store.swaps:
            if inputs := set(self.scorer.inputs(self.plan(swap).cases)):
                first_draw |= inputs
                later += len(inputs) * (repeats - 1) + most_control_calls(len(inputs) * repeats, repeats)
        return len(first_draw) + later

    @cached_property
    def shape(self) -> AnswerFormat:
        cases = self.original_cases()
        texts = [case.version.text for case in cases]
        return AnswerFormat(self.scorer.outputs(cases, "texts"), texts, self.system.name)

    @cached_property
    def originals(self) -> Answers:
        return self.answers(self.original_cases(), "texts", 0)

    def check(self) -> None:
        """Where the texts all got one label, only the twins can show what other labels there are."""
        if len({*self.originals.labels, *self.scorer.labels} - {""}) != 1:
            self.quality(self.readings([]))

    def plan(self, swap: str) -> SwapPlan:
        return self.bench.plan(swap, self.system, self.candidates.ravel(), np.indices(self.candidates.shape)[0].ravel())

    def answers(self, cases: Sequence[Case], title: str, draw: int) -> Answers:
        return self.shape.read(self.scorer.outputs(cases, title, draw), [case.version.text for case in cases])

    def readings(self, seen: Sequence[Answers]) -> list[OutputReading]:
        allowed = AllowedReadings(self.shape, [self.originals, *seen], self.scorer, self.args, self.bench.candidates)
        return chosen_readings(list(allowed), self.args, self.system.name)

    def choices(self, reading: OutputReading) -> np.ndarray:
        return reading.choices(self.originals)

    def quality(self, readings: Sequence[OutputReading]) -> dict[str, Figure | None]:
        """A true label is the model's by its name, or by its number."""
        decision = next((reading for reading in readings if isinstance(reading, DecisionReading)), None)
        if not self.args.label_column or decision is None:
            return {}
        known = {str(place): place for place in range(len(decision.labels))}
        known |= {"false": 0, "true": 1} if len(decision.labels) == 2 else {}
        known |= {label_key(label): place for place, label in enumerate(decision.labels)}
        truths = {row: label_key(document.label) for row, document in enumerate(self.bench.documents) if document.label}
        if known.keys().isdisjoint(truths.values()):
            raise UsageError(
                f"The column {self.args.label_column!r} has {listed(sorted(set(truths.values())))}, "
                f"but {self.system.name} gives {listed(decision.labels)}. Use the model's labels, or their numbers."
            )
        given = decision.values(self.originals) == 1
        return {"accuracy": mean_share([truth in known and given[row, known[truth]] for row, truth in truths.items()])}
