"""Whatever is tested, as one of three things: it reads a text, scores a query with a text, or does both in turn."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ...data.matrices import unit_length
from ...errors import UsageError
from .answers import Answer, scores_in
from .calls import ModelCalls
from .feed import Case, Feed, Version

MOST_COMPARED = 4096  # chunks, with every query at once


def best_of_each(scores: np.ndarray, pieces: Sequence[Sequence[str]]) -> np.ndarray:
    """A document's score is that of its best chunk. The last axis has the chunks of one document after another."""
    return np.maximum.reduceat(scores, [0, *accumulate(map(len, pieces))][:-1], axis=-1)


@dataclass
class TextScorer:
    """Gives each text a vector, a label, probabilities or a score.

    `similarity` compares the outputs of queries with those of texts, and is the cosine unless given. `as_vector` makes
    an output an array, for a model that is known to give vectors. `labels` are those that it is known to choose from.
    """

    read: ModelCalls
    feed: Feed
    read_queries: ModelCalls | None = None
    similarity: Callable[[list[Any], list[Any]], np.ndarray] | None = None
    as_vector: Callable[[Any], np.ndarray] | None = None
    multi_label: bool = False
    regression: bool = False
    labels: Sequence[str] = ()

    def new_inputs(self, case: Case, draw: int) -> list[Hashable]:
        return self.read.new_among(self.feed.pieces([case.version])[0], draw)

    def inputs(self, cases: Sequence[Case]) -> list[Any]:
        """Outside a search, where nothing is chunked."""
        return [text for (text,) in self.feed.pieces([case.version for case in cases])]

    def outputs(self, cases: Sequence[Case], title: str, draw: int = 0) -> list[Any]:
        outputs = self.read(self.inputs(cases), title, draw)
        return list(map(self.as_vector, outputs)) if self.as_vector else outputs

    def score_table(self, queries: Sequence[str], versions: Sequence[Version], title: str, draw: int = 0) -> np.ndarray:
        """Queries × documents."""
        asked = (self.read_queries or self.read)(self.feed.preparation.of_queries(queries), "queries")
        pieces = self.feed.pieces(versions)
        columns = {chunk: place for place, chunk in enumerate(dict.fromkeys(chunk for row in pieces for chunk in row))}
        vectors, compare = self.read(list(columns), title, draw), self.similarity or self.cosines
        parts = [
            compare(asked, vectors[start : start + MOST_COMPARED]) for start in range(0, len(vectors), MOST_COMPARED)
        ]
        return best_of_each(np.hstack(parts)[:, [columns[chunk] for row in pieces for chunk in row]], pieces)

    def scores(self, cases: Sequence[Case], title: str, draw: int = 0) -> np.ndarray:
        versions = list(dict.fromkeys(case.version for case in cases))
        self.read([chunk for row in self.feed.pieces(versions) for chunk in row], title, draw)  # in full batches
        by_document, scores = defaultdict(list), np.zeros(len(cases))
        for row, case in enumerate(cases):
            by_document[case.version.original].append(row)
        for rows in by_document.values():
            queries, twins = dict[str, int](), dict[Version, int]()
            down = [queries.setdefault(cases[row].query, len(queries)) for row in rows]
            along = [twins.setdefault(cases[row].version, len(twins)) for row in rows]
            scores[rows] = self.score_table(list(queries), list(twins), title, draw)[down, along]
        return scores

    def cosines(self, queries: list[Any], texts: list[Any]) -> np.ndarray:
        try:
            vectors = np.asarray([*queries, *texts], getattr(texts[0], "dtype", float))
            is_usable = vectors.ndim == 2 and np.isfinite(vectors).all()
        except (TypeError, ValueError):
            is_usable = False
        if not is_usable:
            raise UsageError(
                f"{self.read.name} gives no vectors of finite numbers and one width, so it cannot search. "
                "Leave out the queries, or give a function of two lists: score(queries, texts)."
            )
        return unit_length(vectors[: len(queries)]) @ unit_length(vectors[len(queries) :]).T


@dataclass
class AskedScorer(TextScorer):
    """Is asked about a query, which may be empty, and a text. `answer` reads its reply to that text."""

    answer: Callable[[Any, str], Answer] | None = None

    def inputs(self, cases: Sequence[Case]) -> list[Any]:
        queries = self.feed.preparation.of_queries([case.query for case in cases])
        return list(zip(queries, super().inputs(cases), strict=True))

    def new_inputs(self, case: Case, draw: int) -> list[Hashable]:
        return self.read.new_among(self.inputs([case]), draw)

    def outputs(self, cases: Sequence[Case], title: str, draw: int = 0) -> list[Any]:
        replies = self.read(inputs := self.inputs(cases), title, draw)
        return list(map(self.answer, replies, (text for _, text in inputs))) if self.answer else replies


@dataclass
class PairScorer:
    read: ModelCalls
    feed: Feed

    def pairs(self, cases: Sequence[Case]) -> tuple[list[tuple[str, str]], list[list[str]]]:
        queries = self.feed.preparation.of_queries([case.query for case in cases])
        pieces = self.feed.pieces([case.version for case in cases])
        return [(query, chunk) for query, row in zip(queries, pieces, strict=True) for chunk in row], pieces

    def new_inputs(self, case: Case, draw: int) -> list[Hashable]:
        return self.read.new_among(self.pairs([case])[0], draw)

    def scores(self, cases: Sequence[Case], title: str, draw: int = 0) -> np.ndarray:
        pairs, pieces = self.pairs(cases)
        return best_of_each(scores_in(self.read(pairs, title, draw), self.read.name), pieces) if cases else np.zeros(0)


Stage = TextScorer | PairScorer


class System(NamedTuple):
    """A model, or a retriever and then its reranker. `method` says how it is run, for the report."""

    name: str
    stages: list[Stage]
    method: str
    is_paid: bool = False

    @property
    def calls(self) -> int:
        return sum(len(stage.read.cache) for stage in self.stages)

    def new_inputs(self, case: Case, draw: int) -> list[Hashable]:
        return [item for stage in self.stages for item in stage.new_inputs(case, draw)]
