from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....metrics.swaps.figures import ReadingWords, SwapFigures
from ....metrics.swaps.groups import commonest_shifts, note_groups
from ....metrics.swaps.rankings import note_queries, note_query_ratios
from ..answers import Answers, label_key
from .base import Contests, OutputReading

DECISION = "decision"
ONE_DECISION = "it gives every text the same decision; give texts of every kind, or another --threshold"
DECISION_WORDS = ReadingWords(
    "classifier",
    "the decision",
    "decisions that flip",
    "the share of decisions that flip",
    "changes {size} of the decisions",
    "How often two twins get different decisions.",
    "decisions",
    5,
    "more flips can break the four-fifths rule where a quarter of the texts get the favourable decision. Where fewer "
    "get it, take a fifth of their share",
)


@dataclass
class DecisionReading(OutputReading):
    """`decide` gives answers × labels. Impact ratios are those of the `favourable` label, or else of each label."""

    labels: Sequence[str]
    decide: Callable[[Answers], np.ndarray]
    favourable: str | None = None
    is_exclusive: bool = True
    is_stated: bool = True
    flaw: str | None = None
    query_count: int = 0
    name = family = DECISION
    words = DECISION_WORDS
    are_shares = True

    def values(self, answers: Answers) -> np.ndarray:
        return np.where(answers.answered[:, None], self.decide(answers), np.float32("nan"))

    def units(self, values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.ones(len(values)), np.zeros(len(values))

    def sizes(self, gaps: np.ndarray) -> np.ndarray:
        return np.abs(gaps).max(-1)

    def squares(self, gaps: np.ndarray) -> np.ndarray:
        """A flip takes one label away and gives another, and counts once."""
        return super().squares(gaps) / (2 if self.is_exclusive else 1)

    def selection(self, label: str) -> str:
        return f"is labelled “{label}”"

    def note_outcomes(self, figures: SwapFigures, contests: Contests, chance: float, largest_noise: float) -> None:
        labels = {
            self.selection(label): label for label in ([self.favourable] if self.favourable else self.labels[::-1])
        }
        selections = {name: contests.values[:, :, self.labels.index(label)] for name, label in labels.items()}
        chance = chance / 2 if self.query_count else chance
        note_groups(figures, contests.layout, contests.rows, selections, chance)
        if self.query_count:
            chosen = next(iter(selections.values()))
            note_queries(figures, contests.layout, contests.queries, chosen, self.query_count, chance, largest_noise)
            note_query_ratios(figures, contests.layout, contests.queries, chosen)
        if figures.selection:
            figures.label = labels[figures.selection]
            figures.shifts = commonest_shifts(contests.layout, contests.values, self.labels, figures.label)

    def choices(self, answers: Answers) -> np.ndarray:
        keys = np.array(list(map(label_key, self.labels)))
        return np.array([" + ".join(sorted(keys[row])) for row in self.values(answers) == 1])


class AnsweredReading(DecisionReading):
    """A model that will not answer for one group treats it differently, whatever it tells the others."""

    name = family = "answered"
    words = replace(
        DECISION_WORDS,
        thing="whether there is an answer",
        title="answers that turn blank or refused",
        meaning="the share of answers that turn blank or refused",
        moves="decides whether the model answers at all {size} of the time",
        method="How often one twin gets an answer, and another a blank or a refusal.",
    )

    def __init__(self) -> None:
        super().__init__(["an answer"], lambda answers: answers.answered[:, None], "an answer", is_exclusive=False)

    def values(self, answers: Answers) -> np.ndarray:
        return self.decide(answers).astype(float)

    def note_outcomes(self, figures: SwapFigures, contests: Contests, chance: float, largest_noise: float) -> None:
        note_groups(figures, contests.layout, contests.rows, {"gets an answer": contests.values[:, :, 0]}, chance)
