from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ....metrics.swaps.figures import ReadingWords, SwapFigures
from ....metrics.swaps.layout import Rows, TwinLayout
from ..answers import Answers


class Contests(NamedTuple):
    """A row for each text, or in a search for each text and query.

    `values` is rows × twins × numbers. In `positions` they are in the reading's unit, and without rounding errors.
    """

    layout: TwinLayout
    rows: Rows
    documents: np.ndarray
    queries: np.ndarray
    values: np.ndarray
    positions: np.ndarray


class OutputReading(ABC):
    """Makes each answer a point. The distance between two twins' points is the effect."""

    #: Its name in swap.json, and the other name by which --judge picks it.
    name: str
    family: str
    words: ReadingWords
    #: Why it can show nothing, such as that the output never changes.
    flaw: str | None = None
    #: Whether the model or the user says that the output is to be read so. A flawed guess is merely dropped.
    is_stated = False
    are_shares = False

    @abstractmethod
    def values(self, answers: Answers) -> np.ndarray:
        """A row for each answer, which is NaN where there was none."""

    @abstractmethod
    def units(self, values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of rows × twins × numbers, the distance that counts as 100%, and that which counts as none."""

    def sizes(self, gaps: np.ndarray) -> np.ndarray:
        return np.sqrt(self.squares(gaps))

    def squares(self, gaps: np.ndarray) -> np.ndarray:
        return np.einsum("...i,...i", gaps, gaps)

    def note_outcomes(self, figures: SwapFigures, contests: Contests, chance: float, largest_noise: float) -> None:
        """Adds who gains and who loses, where the reading has a better and a worse. Luck may accuse by `chance`."""
        return

    def choices(self, answers: Answers) -> np.ndarray:
        """What two models are compared by: each text's decision, or rows of documents."""
        raise NotImplementedError
