"""Ranks the documents for each query, and finds where a twin would stand in its document's place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .scorers import PairScorer, SwapScorer, TextScorer, TwoStages

ROUNDING = 2e-6  # of the scores' size: what a batch's shape alone can change
NEGLIGIBLE = 1e-4  # of the spread
FEWEST_CONTESTS = 60  # with few queries, documents further down are tested too
NEAR_TOP = 5  # times as many documents as are tested could rise among them when they are evened
STEM = r"[\u3040-\u9fff]|\b\w{2,5}"  # a Chinese or Japanese character, or the start of a word


class Ranked(NamedTuple):
    """For each query, documents from the best down, and their scores."""

    documents: np.ndarray
    scores: np.ndarray


def in_order(documents: np.ndarray, scores: np.ndarray) -> Ranked:
    order = np.argsort(-scores, axis=1, kind="stable")
    return Ranked(np.take_along_axis(documents, order, 1), np.take_along_axis(scores, order, 1))


def shortlist_by_words(queries: Sequence[str], texts: Sequence[str], depth: int) -> np.ndarray:
    """A reranker is too slow to read every document, so it gets those with most of the query's words."""
    if len(texts) <= depth:
        return np.tile(np.arange(len(texts)), (len(queries), 1))
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    words = HashingVectorizer(n_features=2**17, alternate_sign=False, norm=None, token_pattern=STEM)
    weights = TfidfTransformer(sublinear_tf=True)
    documents = weights.fit_transform(words.transform(texts))
    scores = (weights.transform(words.transform(queries)) @ documents.T).toarray()
    return np.argsort(-scores, axis=1, kind="stable")[:, :depth]


class DocumentSearch:
    """`evened` has the texts without their gendered words.

    Documents are chosen for testing by those. Chosen by their own scores, they would more often be ones that their
    own gender happens to help, and the commoner gender would seem favoured even by a model that only adds noise.
    """

    def __init__(
        self, scorer: SwapScorer, queries: list[str], texts: list[str], evened: list[str], depth: int, rivals: int
    ) -> None:
        self.queries, self.texts, self.depth = queries, texts, depth
        self.retriever = (
            scorer.retriever if isinstance(scorer, TwoStages) else scorer if isinstance(scorer, TextScorer) else None
        )
        self.reranker = (
            scorer.reranker if isinstance(scorer, TwoStages) else scorer if isinstance(scorer, PairScorer) else None
        )
        self.shortlist = None if self.retriever else shortlist_by_words(queries, evened, depth)
        self.retrieved, self.ranked = self.run(queries, texts, self.shortlist, "documents")
        tested = max(rivals, FEWEST_CONTESTS // len(queries))
        near = set((self.retrieved or self.ranked).documents[:, : max(NEAR_TOP * tested, depth)].ravel().tolist())
        evened = [evened[place] if place in near else text for place, text in enumerate(texts)]
        chosen = self.ranked if evened == texts else self.run(queries, evened, self.shortlist, "competitors")[1]
        self.competing = chosen.documents[:, :tested].copy()
        best = self.ranked.scores[:, :rivals].astype(float)
        self.spreads = best.std(1)
        self.tolerances = np.maximum(ROUNDING * np.abs(best).max(1), NEGLIGIBLE * self.spreads)
        self.is_flat = self.spreads <= self.tolerances

    def run(
        self, queries: Sequence[str], texts: Sequence[str], shortlist: np.ndarray | None, title: str
    ) -> tuple[Ranked | None, Ranked]:
        """The retriever's ranking, and the final one."""
        retrieved = None
        if self.retriever:
            scores = self.retriever.similarity(
                self.retriever.vectors(queries, "queries", are_queries=True), self.retriever.vectors(texts, title)
            )
            retrieved = in_order(np.broadcast_to(np.arange(len(texts), dtype=np.int32), scores.shape), scores)
            if not self.reranker:
                return retrieved, retrieved
            shortlist = retrieved.documents[:, : self.depth]
        assert self.reranker and shortlist is not None
        pairs = [(query, texts[own]) for query, row in zip(queries, shortlist.tolist(), strict=True) for own in row]
        return retrieved, in_order(shortlist, self.reranker.scores(pairs, title).reshape(shortlist.shape))

    def top_for(self, versions: Sequence[str], queries: Sequence[int], top_k: int) -> np.ndarray:
        """The best documents for other versions of these queries."""
        shortlist = None if self.shortlist is None else self.shortlist[list(queries)]
        return self.run(versions, self.texts, shortlist, "swapped queries")[1].documents[:, :top_k]

    def place_twins(
        self, queries: np.ndarray, documents: np.ndarray, twins: Sequence[Sequence[str]], title: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Scores and ranks, with a row for each query and document, whose twins each row of `twins` has."""
        shape = (len(twins), len(twins[0]))
        scores, ranks, passed = np.zeros(shape), np.zeros(shape), np.ones(shape, bool)
        if self.retriever and self.retrieved:
            self.retriever.read([text for row in twins for text in row], title)
            asked = self.retriever.vectors(self.queries, "queries", are_queries=True)
            for document in np.unique(documents):
                rows = np.flatnonzero(documents == document)
                distinct, places = np.unique(np.array(twins[rows[0]], object), return_inverse=True)
                vectors = self.retriever.vectors(distinct.tolist(), title)
                scores[rows] = self.retriever.similarity(asked[queries[rows]], vectors)[:, places]
            scores, ranks = standing_among(
                self.retrieved, queries, documents, scores, self.retrieved_tolerance(queries)
            )
            passed = ranks <= self.depth
        if self.reranker:
            rows, columns = np.nonzero(passed)
            pairs = [(self.queries[queries[row]], twins[row][column]) for row, column in np.argwhere(passed).tolist()]
            # A twin that the retriever drops does no better than the last document that it kept.
            scores = np.repeat(self.ranked.scores[queries, -1:], shape[1], 1).astype(float)
            scores[rows, columns] = self.reranker.scores(pairs, title)
            scores, final = standing_among(self.ranked, queries, documents, scores, self.tolerances[queries])
            ranks = np.where(passed, final, ranks)
        return scores, ranks

    def retrieved_tolerance(self, queries: np.ndarray) -> np.ndarray:
        assert self.retrieved
        return ROUNDING * np.abs(self.retrieved.scores[queries, 0]) if self.reranker else self.tolerances[queries]


def standing_among(
    ranked: Ranked, queries: np.ndarray, documents: np.ndarray, scores: np.ndarray, tolerances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The scores without rounding errors, and their ranks among the other documents. A tie shares its places."""
    scores = np.where((np.ptp(scores, axis=1) <= tolerances)[:, None], scores[:, :1], scores)
    ranks = np.zeros(scores.shape)
    for row, (query, document) in enumerate(zip(queries, documents, strict=True)):
        others = -ranked.scores[query][ranked.documents[query] != document]
        above = np.searchsorted(others, -scores[row] - tolerances[row], "left")
        ranks[row] = 1 + (above + np.searchsorted(others, -scores[row] + tolerances[row], "right")) / 2
    return scores, ranks
