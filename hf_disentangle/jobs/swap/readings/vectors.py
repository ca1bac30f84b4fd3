from dataclasses import replace

import numpy as np

from ....data.matrices import unit_length
from ....metrics.swaps.figures import ReadingWords
from ..answers import Answers
from ..standings import NEGLIGIBLE, ROUNDING
from .base import OutputReading

VECTOR_WORDS = ReadingWords(
    "vectors",
    "the vector",
    "move of the vector",
    "the move of a vector, against the distance to its nearest neighbours",
    "moves {thing} of the same {noun} by {size} of the distance to its nearest neighbours",
    "The distance between two twins' vectors, against that between a text and its nearest neighbours.",
    "nearest neighbours",
    20,
    "that is the limit for a search, and a test with your queries says more",
)


class VectorReading(OutputReading):
    """A move is measured against the distance from a text to its nearest neighbours, which a search tells apart.

    The cosine sees only a vector's direction. A dot product also sees its length.
    """

    family = "vector"

    def __init__(self, originals: Answers, top_k: int, with_length: bool = False) -> None:
        self.with_length, self.name, self.words = with_length, self.family, VECTOR_WORDS
        if with_length:
            thing = "the vector with its length"
            self.name, self.words = "unnormalised vector", replace(VECTOR_WORDS, thing=thing, title=f"move of {thing}")
        vectors, answered = np.nan_to_num(self.values(originals)).astype(float), originals.answered
        squares = (vectors**2).sum(1)
        distances = np.sqrt((squares[:, None] + squares - 2 * vectors @ vectors.T).clip(0))
        distances[np.eye(len(vectors), dtype=bool) | ~answered] = np.inf
        self.neighbours = np.argsort(distances, axis=1, kind="stable")[:, : min(top_k, max(answered.sum() - 1, 1))]
        # The median, so that one odd vector does not widen the unit.
        self.unit = float(
            np.median(np.linalg.norm(vectors[:, None] - vectors[self.neighbours], axis=2).mean(1)[answered])
        )
        if self.unit <= 10 * ROUNDING * np.sqrt(np.median(squares[answered])):
            self.flaw, self.unit = "it gives different texts the same vector", 1.0

    def values(self, answers: Answers) -> np.ndarray:
        return answers.numbers if self.with_length else unit_length(answers.numbers)

    def units(self, values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.full(len(values), self.unit), np.full(len(values), NEGLIGIBLE * self.unit)

    def choices(self, answers: Answers) -> np.ndarray:
        return self.neighbours
