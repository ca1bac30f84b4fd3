"""The swap test of a model that is asked about a text and a query, and decides on each pair alone.

A search tests the texts that lead. A screener's decisions flip at its border, so here texts of all kinds are tested.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...metrics.swaps.figures import SwapFigures
from .bench import SwapPlan
from .feed import Case
from .inputs import SwapDocument, SwapQuery
from .searching import shortlist_by_words
from .single_texts import SingleTexts


def candidates_of(queries: Sequence[SwapQuery], documents: Sequence[SwapDocument], seed: int) -> np.ndarray:
    """For each query, all documents in the order in which they are tested: a good match, and a random one, in turn."""
    texts, rng = [document.text for document in documents], np.random.default_rng(seed)
    matches = shortlist_by_words([query.text for query in queries], texts, len(texts) - 1).tolist()
    turns = (zip([*best, *best[:1]], rng.permutation(len(texts)).tolist(), strict=True) for best in matches)
    return np.array([list(dict.fromkeys(chain.from_iterable(turn))) for turn in turns])


class Screening(SingleTexts):
    @property
    def candidates(self) -> np.ndarray:
        assert self.bench.candidates is not None
        return self.bench.candidates

    def original_cases(self) -> list[Case]:
        rows = zip(self.bench.queries, self.candidates.tolist(), strict=True)
        return [Case(self.bench.originals[place], query.text) for query, row in rows for place in row]

    def plan(self, swap: str) -> SwapPlan:
        return self.bench.plan(swap, self.system, self.candidates.ravel(), np.indices(self.candidates.shape)[0].ravel())

    def finish(self, figures: SwapFigures) -> None:
        self.name_queries(figures)
