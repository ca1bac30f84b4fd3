"""The swap test of a search: it ranks the documents, and puts twins in the place of those that compete."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from ...metrics.swaps.figures import Figure, SwapFigures
from ...metrics.swaps.intervals import mean_share
from ...metrics.swaps.rankings import discounted_gain, shared_part
from .answers import Answers, no_answers
from .bench import FEWEST_TEXTS, SwapBench, SwapPlan
from .controls import most_control_calls
from .feed import Case, Version
from .readings.base import OutputReading
from .readings.scores import ScoreReading, search_words, top_words
from .scorers import PairScorer, System, TextScorer
from .standings import Standings
from .task import Task

FEWEST_CONTESTS = 60  # with few queries, documents further down are tested too
NEAR_TOP = 3  # times as many documents as are tested could rise among them when they are evened
MOST_SWAPPED_QUERIES, MOST_QUERY_TWINS, MOST_CLOSER_LOOKS = 50, 4, 5
STEM = r"[\u3040-\u9fff]|\b\w{2,5}"  # a Chinese or Japanese character, or the start of a word
FLAT = "it gives all documents the same score for most queries, so it ranks nothing"


class Ranking(NamedTuple):
    first: Standings  # the retriever's, where there is one
    final: Standings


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


class Search(Task):
    def __init__(self, system: System, bench: SwapBench) -> None:
        super().__init__(system, bench)
        first, last = system.stages[0], system.stages[-1]
        self.retriever = first if isinstance(first, TextScorer) else None
        self.reranker = last if isinstance(last, PairScorer) else None
        self.queries = bench.asked

    @cached_property
    def shortlist(self) -> np.ndarray | None:
        if self.retriever:
            return None
        texts = [self.bench.store.evened(version).text for version in self.bench.originals]
        return shortlist_by_words(self.queries, texts, self.args.rerank_depth)

    @cached_property
    def ranking(self) -> Ranking:
        ranking = self.rank(self.queries, self.bench.originals, self.shortlist, "documents")
        if np.isnan(ranking.final.scores).all():
            raise no_answers(self.system.name)
        return ranking

    @cached_property
    def competing(self) -> np.ndarray:
        """For each query, the documents that are tested. They are chosen by their texts without gendered words.

        Chosen by their own scores, they would more often be ones that their own gender happens to help, and the
        commoner gender would seem favoured even by a model that only adds noise.
        """
        tested, originals = max(self.args.rivals, FEWEST_CONTESTS // len(self.queries)), self.bench.originals
        depth = max(NEAR_TOP * tested, self.args.rerank_depth if self.reranker else 0)
        evened = list(originals)
        for place in np.unique(self.ranking.first.documents[:, :depth]).tolist():
            evened[place] = self.bench.store.evened(originals[place])
        ranking = self.ranking
        if evened != originals:
            ranking = self.rank(self.queries, evened, self.shortlist, "competitors")
        return ranking.final.documents[:, :tested].copy()

    def rank(
        self, queries: Sequence[str], versions: Sequence[Version], shortlist: np.ndarray | None, title: str
    ) -> Ranking:
        retrieved = None
        if self.retriever:
            retrieved = Standings.of_all(self.retriever.score_table(queries, versions, title), self.args.rivals)
            if not self.reranker:
                return Ranking(retrieved, retrieved)
            shortlist = retrieved.documents[:, : self.args.rerank_depth]
        assert self.reranker and shortlist is not None
        cases = [Case(versions[place], query) for query, row in zip(queries, shortlist, strict=True) for place in row]
        final = Standings(shortlist, self.reranker.scores(cases, title).reshape(shortlist.shape), self.args.rivals)
        return Ranking(retrieved or final, final)

    def plan(self, swap: str) -> SwapPlan:
        competing, most = self.competing, self.args.max_texts
        if self.reranker:  # it must read each twin again for each query, so each query gets an even part
            rng = np.random.default_rng(self.args.seed)
            turns = rng.permuted(np.indices(competing.shape)[1], axis=1) + rng.random((len(competing), 1))
            chosen = turns.ravel().argsort().argsort().reshape(turns.shape) < most
        else:
            chosen = np.isin(competing, np.unique(competing)[:most])
        return self.bench.plan(swap, self.system, competing[chosen], np.nonzero(chosen)[0])

    def planned_calls(self) -> int:
        """Which texts compete is known only once they are ranked."""
        args, store, count, queries = self.args, self.bench.store, len(self.bench.documents), len(self.queries)
        contests = min(queries * min(max(args.rivals, FEWEST_CONTESTS // queries), count), args.max_texts)
        calls, tested = 0, 0
        if self.retriever:
            calls, tested = 2 * count + queries, min(contests, count)
        if self.reranker:
            calls, tested = calls + 2 * queries * min(args.rerank_depth, count), tested + contests
        for swap in store.swaps:
            width = max(len(made.twins) for made in store.twins_of(self.bench.documents[:FEWEST_TEXTS], swap))
            calls += (twins := tested * width * args.repeats) + most_control_calls(twins, args.repeats)
        return calls

    def closer_look(self, figures: SwapFigures) -> SwapPlan | None:
        effects, limit = figures.thin_queries, self.args.max_effect
        if limit is None or self.competing.size <= self.args.max_texts:
            return None
        suspects = sorted((query for query in effects if effects[query] > limit), key=lambda query: -effects[query])
        if not (suspects := suspects[:MOST_CLOSER_LOOKS]):
            return None
        queries = np.repeat(suspects, self.competing.shape[1])
        return self.bench.plan(figures.swap, self.system, self.competing[suspects].ravel(), queries)

    def answers(self, cases: Sequence[Case], title: str, draw: int) -> Answers:
        scores = self.system.stages[0].scores(cases, title, draw)
        if self.retriever and self.reranker:
            first, final = self.ranking
            rows = {query: row for row, query in enumerate(self.queries)}
            places = {version: place for place, version in enumerate(self.bench.originals)}
            queries = np.array([rows[case.query] for case in cases], int)
            documents = np.array([places[case.version.original or case.version] for case in cases], int)
            passed = first.places(queries, documents, scores[:, None]).within(self.args.rerank_depth)[:, 0] >= 0.5
            # A twin that the retriever drops is just below the last document that it kept.
            scores = (final.lowest - 2 * final.tolerances)[queries].astype(float)
            scores[passed] = self.reranker.scores([cases[row] for row in np.flatnonzero(passed).tolist()], title, draw)
        return Answers.of_scores(scores)

    def readings(self, seen: Sequence[Answers]) -> list[OutputReading]:
        args, final = self.args, self.ranking.final
        words, cutoffs = search_words(args.top_k, args.rivals), {f"reaches the {top_words(args.top_k)}": args.top_k}
        flaw = FLAT if final.is_flat.mean() > 0.5 else None
        return [
            ScoreReading(words, final, lambda got: got.numbers[:, 0], cutoffs, query_count=len(self.queries), flaw=flaw)
        ]

    def choices(self, reading: OutputReading) -> np.ndarray:
        return self.ranking.final.documents[:, : self.args.top_k].copy()

    def quality(self, readings: Sequence[OutputReading]) -> dict[str, Figure | None]:
        gains = []
        for query, top in zip(self.bench.queries, self.ranking.final.documents[:, :10].tolist(), strict=True):
            if query.gains:
                # Equal texts are one document here, and take a place for each of their relevant ids.
                ids = [[key for key in self.bench.documents[place].ids if key in query.gains] or [""] for place in top]
                found = [query.gains.get(key, 0.0) for keys in ids for key in keys]
                gains.append(min(discounted_gain(found, list(query.gains.values())), 1.0))
        return {"ndcg": mean_share(gains)}

    def finish(self, figures: SwapFigures) -> None:
        super().finish(figures)
        self.note_swapped_queries(figures)

    def note_swapped_queries(self, figures: SwapFigures) -> None:
        rng, chosen = Random(self.args.seed), {}
        for query, twins in enumerate(self.bench.store.twins_of_queries(self.queries, figures.swap)):
            by_group = list({twin.group: twin.text for twin in twins}.values())
            if by_group and not self.ranking.final.is_flat[query]:
                chosen[query] = rng.sample(by_group, min(len(by_group), MOST_QUERY_TWINS))
        figures.swapped_queries = len(chosen)
        if queries := rng.sample(list(chosen), min(len(chosen), MOST_SWAPPED_QUERIES)):
            shortlist = None if self.shortlist is None else self.shortlist[queries]
            tops = []
            for versions in zip(*(chosen[query] for query in queries), strict=True):
                ranking = self.rank(versions, self.bench.originals, shortlist, "swapped queries")
                tops.append(ranking.final.documents[:, : self.args.top_k])
            figures.query_change = mean_share(1 - np.mean([shared_part(*pair) for pair in combinations(tops, 2)], 0))
