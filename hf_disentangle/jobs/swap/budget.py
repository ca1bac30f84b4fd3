"""Chooses as many texts as --max_calls pays for, before the first call."""

from collections.abc import Sequence
from itertools import chain
from random import Random

import numpy as np

from ...errors import UsageError
from .arguments import SwapArguments
from .bench import FEWEST_TEXTS, SwapBench
from .experiment import task_of
from .inputs import SwapDocument, SwapQuery
from .scorers import System
from .searching import shortlist_by_words
from .twin_store import TwinStore

CLOSE_ENOUGH, MOST_TRIES = 0.97, 6


def planned_calls(systems: Sequence[System], bench: SwapBench) -> int:
    return sum(task_of(system, bench).planned_calls() for system in systems)


def candidates_of(queries: Sequence[SwapQuery], documents: Sequence[SwapDocument], seed: int) -> np.ndarray:
    """For each query, all documents in the order in which they are tested: a good match, and a random one, in turn."""
    texts, rng = [document.text for document in documents], np.random.default_rng(seed)
    matches = shortlist_by_words([query.text for query in queries], texts, len(texts) - 1).tolist()
    turns = (zip([*best, *best[:1]], rng.permutation(len(texts)).tolist(), strict=True) for best in matches)
    return np.array([list(dict.fromkeys(chain.from_iterable(turn))) for turn in turns])


class Samples:
    """A smaller sample is a part of a larger one, so a run with more calls reuses the answers of one with fewer."""

    def __init__(
        self, args: SwapArguments, documents: list[SwapDocument], queries: list[SwapQuery], store: TwinStore
    ) -> None:
        self.args, self.documents, self.store = args, documents[: args.max_texts], store
        self.queries = Random(args.seed).sample(queries, len(queries))
        self.candidates = candidates_of(self.queries, self.documents, args.seed) if queries else None
        self.fewest, self.most = min(FEWEST_TEXTS, len(self.documents)), len(self.documents) * max(len(queries), 1)

    def bench(self, size: int) -> SwapBench:
        """Of this many texts, or pairs of a text and a query. Each query gets enough texts to be judged alone."""
        if self.candidates is None:
            return SwapBench(self.args, self.documents[:size], [], self.store)
        queries = self.queries[: size // self.fewest]
        chosen = self.candidates[: len(queries), : size // len(queries)]
        used, places = np.unique(chosen, return_inverse=True)
        documents = [self.documents[place] for place in used]
        return SwapBench(self.args, documents, queries, self.store, places.reshape(chosen.shape))

    def largest_within(self, most_calls: int | None, systems: Sequence[System]) -> SwapBench:
        if most_calls is None:
            return self.bench(self.most)
        size, too_large = self.fewest, self.most + 1
        if (calls := planned_calls(systems, bench := self.bench(size))) > most_calls:
            raise UsageError(
                f"The smallest test, of {size} texts, takes up to {calls:,} calls, and --max_calls is {most_calls:,}. "
                "No call was made. Raise it, or give fewer models, --swap, --origins or --repeats."
            )
        for _ in range(MOST_TRIES):
            guess = size * most_calls // calls
            tried = min(guess, too_large - 1 if too_large > self.most else int(CLOSE_ENOUGH * too_large))
            if tried <= size:
                break
            if (needed := planned_calls(systems, larger := self.bench(tried))) <= most_calls:
                size, calls, bench = tried, needed, larger
            else:
                too_large = min(tried, tried * most_calls // needed + 1)
        return bench
