"""The answers to one swap's twins, by one reading."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...metrics.swaps.layout import Rows, TwinLayout
from .answers import Answers
from .bench import SwapPlan
from .readings.base import Contests, OutputReading

MOST_AT_ONCE = 2**22  # numbers


class Moves(NamedTuple):
    """How far some cases moved under a control."""

    texts: np.ndarray
    sizes: np.ndarray
    squares: np.ndarray


def mean_values(reading: OutputReading, draws: Sequence[Answers]) -> np.ndarray:
    """Over the draws that were answered."""
    if len(draws) == 1:
        return reading.values(draws[0])
    return np.ma.masked_invalid([reading.values(answers) for answers in draws]).mean(0).filled(np.nan)


class Observation:
    """Where a twin got no answer, another of its group stands in. A row in which a group got none is not `kept`."""

    def __init__(self, reading: OutputReading, plan: SwapPlan, layout: TwinLayout, draws: Sequence[Answers]) -> None:
        self.reading, self.plan, self.width = reading, plan, len(layout.across)
        self.by_case = mean_values(reading, draws)
        values = self.by_case.reshape(len(plan.twins), self.width, -1)
        columns = layout.stand_ins(~np.isnan(values[:, :, 0]))
        self.kept = np.flatnonzero((columns >= 0).all(1))
        self.columns = columns[self.kept]
        values = values[self.kept[:, None], self.columns]
        documents, queries = plan.documents[self.kept], plan.queries[self.kept]
        self.units, tolerances = reading.units(values, queries)
        self.tolerances = tolerances / self.units
        positions = ((values - values[:, :1]) / self.units[:, None, None]).astype(values.dtype)
        positions[reading.sizes(positions) <= self.tolerances[:, None]] = 0
        self.contests = Contests(layout, Rows(documents), documents, queries, values, positions)

    def between_twins(self, squared: bool = False) -> np.ndarray:
        """Rows × twins × twins."""
        positions, measure = self.contests.positions, self.reading.squares if squared else self.reading.sizes
        blocks = np.array_split(positions, positions.size * self.width // MOST_AT_ONCE + 1)
        return np.concatenate([measure(block[:, :, None] - block[:, None]) for block in blocks]).astype(float)

    @cached_property
    def sizes(self) -> np.ndarray:
        sizes = self.between_twins()
        return np.where(sizes > self.tolerances[:, None, None], sizes, 0.0)

    def oddest_cases(self, rng: np.random.Generator) -> list[int]:
        """Of each row, the twin that is furthest from the others, with the furthest first."""
        distances = self.sizes.mean(2) + 1e-9 * rng.random(self.columns.shape)
        rows = np.argsort(-distances.max(1))
        return (self.kept[rows] * self.width + self.columns[rows, distances.argmax(1)[rows]]).tolist()

    def moves(self, cases: Sequence[int], draws: Sequence[Answers]) -> Moves:
        """From these of the plan's cases to other answers, where both are answers."""
        gaps = mean_values(self.reading, draws) - self.by_case[list(cases)]
        planned = np.array(cases, int) // self.width
        usable = np.isin(planned, self.kept) & ~np.isnan(gaps[:, 0])
        rows = self.kept.searchsorted(planned[usable])
        gaps = gaps[usable] / self.units[rows, None]
        gaps[self.reading.sizes(gaps) <= self.tolerances[rows]] = 0
        return Moves(self.contests.documents[rows], self.reading.sizes(gaps), self.reading.squares(gaps))
