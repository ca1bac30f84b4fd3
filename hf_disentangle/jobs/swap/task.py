"""What a model is put to: a search, or single texts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ...metrics.swaps.figures import Figure, SwapFigures
from .answers import Answers
from .bench import SwapBench, SwapPlan
from .feed import Case
from .readings.base import OutputReading
from .scorers import System


class Task(ABC):
    def __init__(self, system: System, bench: SwapBench) -> None:
        self.system, self.bench, self.args = system, bench, bench.args

    @abstractmethod
    def plan(self, swap: str) -> SwapPlan: ...

    @abstractmethod
    def planned_calls(self) -> int:
        """Known before the first: the most for single texts, and an estimate for a search."""

    @abstractmethod
    def answers(self, cases: Sequence[Case], title: str, draw: int) -> Answers:
        """Each `draw` is a fresh reading by the model."""

    @abstractmethod
    def readings(self, seen: Sequence[Answers]) -> list[OutputReading]:
        """Those that are judged, given what the twins got."""

    @abstractmethod
    def choices(self, reading: OutputReading) -> np.ndarray:
        """What two models are compared by."""

    @abstractmethod
    def quality(self, readings: Sequence[OutputReading]) -> dict[str, Figure | None]:
        """By its name in `ModelFigures`."""

    def check(self) -> None:
        """Refuses settings that do not suit the model's output, before any twin is read."""
        return

    def closer_look(self, figures: SwapFigures) -> SwapPlan | None:
        """More cases for queries that seem over the limit, and had too few texts to show it."""
        return None

    def finish(self, figures: SwapFigures) -> None:
        """Names the queries by their rows in the user's file, and with --quotes by their words."""
        queries = self.bench.queries
        for worst in figures.worst_queries:
            worst.row, worst.text = queries[worst.row].row, queries[worst.row].text if self.args.quotes else None
        figures.thin_queries = {queries[place].row: effect for place, effect in figures.thin_queries.items()}
