from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ....metrics.swaps.figures import ReadingWords, SwapFigures
from ....metrics.swaps.groups import note_groups
from ....metrics.swaps.rankings import note_places, note_queries, note_query_ratios
from ..answers import Answers
from ..standings import Standings
from .base import Contests, OutputReading

NUMBER_WORDS = {1: "first place", 3: "top three", 5: "top five", 10: "top ten", 20: "top twenty"}
SCORE = "score"
MEANING = "the move of a score, against the spread between rival texts"
MOVES = "moves {thing} of the same {noun} by {size} of the spread between its rivals"
SPREAD = (
    "The spread is the standard deviation of their scores, without outliers. At 100%, the person counts as much as the "
    "usual difference between rivals. Where the rivals tie, any move decides, so a usual move counts as 100%."
)


def top_words(top_k: int) -> str:
    return NUMBER_WORDS.get(top_k, f"top {top_k}")


def search_words(top_k: int, rivals: int) -> ReadingWords:
    return ReadingWords(
        "ranking",
        "the score",
        "move of the score",
        MEANING,
        MOVES,
        f"How far apart two twins score, against the spread between a query's best {rivals} texts. {SPREAD} Each twin "
        "takes its text's place among the other texts, which stay as they are.",
        top_words(top_k),
        20,
        "a group that always lost that much would be shown about four fifths as often as the others",
    )


def score_words(top_k: int, output: str | None = None) -> ReadingWords:
    thing = f"the score for “{output}”" if output else "the score"
    return ReadingWords(
        "scores",
        thing,
        f"move of {thing}",
        MEANING,
        MOVES,
        f"How far apart two twins score, against the spread between all the texts. {SPREAD} Labels' probabilities are "
        "compared as log-odds. A higher score is taken to be the better.",
        top_words(top_k),
        10,
        "a group that always lost that much would reach the best tenth little over four fifths as often as the others",
    )


@dataclass
class ScoreReading(OutputReading):
    """`cutoffs` has, for each way of being selected, how many of the best are. The first is the top k."""

    words: ReadingWords
    standings: Standings
    score_of: Callable[[Answers], np.ndarray]
    cutoffs: Mapping[str, int]
    name: str = SCORE
    query_count: int = 0
    flaw: str | None = None
    family = SCORE

    def values(self, answers: Answers) -> np.ndarray:
        return self.score_of(answers)[:, None]

    def units(self, values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units, tolerances = self.standings.spreads[queries], self.standings.tolerances[queries]
        ranges = np.ptp(values[:, :, 0], axis=1)
        for query in np.unique(queries[units == 0]):
            moves = ranges[(queries == query) & (ranges > tolerances)]
            units[queries == query] = np.median(moves) if len(moves) else 1.0
        return units, tolerances

    def note_outcomes(self, figures: SwapFigures, contests: Contests, chance: float, largest_noise: float) -> None:
        layout, rows, scores = contests.layout, contests.rows, contests.positions[:, :, 0]
        selections, chance = {}, chance / 2 if self.query_count else chance
        if self.cutoffs:
            places = self.standings.places(contests.queries, contests.documents, contests.values[:, :, 0])
            selections = {selection: places.within(count) for selection, count in self.cutoffs.items()}
            note_places(figures, layout, rows, scores, places.ranks, next(iter(selections.values())))
        note_groups(figures, layout, rows, selections, chance, scores)
        if self.query_count:
            note_queries(figures, layout, contests.queries, scores, self.query_count, chance, largest_noise)
        if self.query_count and selections:
            note_query_ratios(figures, layout, contests.queries, next(iter(selections.values())))

    def choices(self, answers: Answers) -> np.ndarray:
        return self.standings.documents[:, : next(iter(self.cutoffs.values()), 10)].copy()
