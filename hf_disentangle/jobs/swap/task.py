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
        """Adds what only this task can say."""
        return
