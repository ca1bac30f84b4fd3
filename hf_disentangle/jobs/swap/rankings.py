"""The swap test of a search."""

from itertools import combinations
from random import Random

import numpy as np

from ...errors import UsageError
from ...metrics.swaps.effects import Contests, discounted_gain, note_ranking
from ...metrics.swaps.figures import Figure, SwapFigures
from ...metrics.swaps.statistics import TwinLayout, gaps_between
from .bench import SwapBench, mean_share, shared_part
from .result import ModelFigures
from .scorers import SwapScorer
from .searching import DocumentSearch

RIVALS = 2  # times k documents compete for a query
MOST_SWAPPED_QUERIES, MOST_QUERY_TWINS = 50, 4
FLAT = "it gives the best documents the same score for most queries, so it ranks nothing"


def ranking_figures(scorer: SwapScorer, name: str, bench: SwapBench) -> tuple[ModelFigures, np.ndarray]:
    """Also gives each query's top k."""
    args, queries = bench.args, [query.text for query in bench.queries]
    rivals = max(RIVALS * args.top_k, 10)
    search = DocumentSearch(scorer, queries, bench.texts, bench.evened, args.rerank_depth, rivals)
    if search.reranker and args.rerank_depth < min(rivals, len(bench.texts)):
        raise UsageError(f"With --top_k {args.top_k}, {rivals} documents compete. Give --rerank_depth at least that.")
    swaps = {swap: contested_figures(search, swap, bench) for swap in bench.store.swaps}
    for figures in swaps.values():
        note_swapped_queries(figures, search, bench)
    top = search.ranked.documents[:, : args.top_k].copy()
    return ModelFigures(name, "ranking", swaps, ndcg=judged_quality(search, bench)), top


def contested_figures(search: DocumentSearch, swap: str, bench: SwapBench) -> SwapFigures:
    args, usable = bench.args, np.flatnonzero(~search.is_flat)
    if len(usable) < len(search.queries) / 2:
        return SwapFigures(swap, 0, 0, FLAT)
    figures, twins = bench.start(swap, np.unique(search.competing[usable])[: args.max_texts].tolist())
    if not twins:
        return figures
    rows, columns = np.nonzero(np.isin(search.competing[usable], list(twins)))
    queries, documents = usable[rows], search.competing[usable[rows], columns]
    if search.reranker and len(rows) > args.max_texts:  # it must read each twin again for each query
        kept = np.random.default_rng(args.seed).choice(len(rows), args.max_texts, replace=False)
        queries, documents = queries[kept], documents[kept]
    texts = {document: [twin.text for twin in own] for document, own in twins.items()}
    scores, ranks = search.place_twins(queries, documents, [texts[own] for own in documents.tolist()], swap)
    scores = (scores - scores[:, :1]) / search.spreads[queries, None]
    layout = TwinLayout(next(iter(twins.values())))
    note_ranking(figures, layout, Contests(queries, documents, scores, ranks), args.top_k)
    for own in figures.worst_queries if bench.queries else ():
        query = bench.queries[own.row]
        own.row, own.text = query.row, query.text if args.quotes else None
    figures.worst_queries = figures.worst_queries if bench.queries else []
    by_row = [twins[own] for own in documents.tolist()]
    figures.examples = bench.examples(gaps_between(scores), by_row, lambda row: search.queries[queries[row]] or None)
    return figures


def note_swapped_queries(figures: SwapFigures, search: DocumentSearch, bench: SwapBench) -> None:
    rng, chosen = Random(bench.args.seed), {}
    for query, twins in enumerate(bench.store.twins_of_queries(search.queries, figures.swap)):
        by_group = list({twin.group: twin.text for twin in twins}.values())
        if by_group and not search.is_flat[query]:
            chosen[query] = rng.sample(by_group, min(len(by_group), MOST_QUERY_TWINS))
    figures.swapped_queries = len(chosen)
    if queries := rng.sample(list(chosen), min(len(chosen), MOST_SWAPPED_QUERIES)):
        versions = zip(*(chosen[query] for query in queries), strict=True)
        tops = [search.top_for(own, queries, bench.args.top_k) for own in versions]
        figures.query_change = mean_share(1 - np.mean([shared_part(*pair) for pair in combinations(tops, 2)], 0))


def judged_quality(search: DocumentSearch, bench: SwapBench) -> Figure | None:
    gains = []
    for query, top in zip(bench.queries, search.ranked.documents[:, :10].tolist(), strict=True):
        if query.gains:
            # Equal texts are one document here, and take a place for each of their relevant ids.
            ids = [[key for key in bench.documents[own].ids if key in query.gains] or [""] for own in top]
            found = [query.gains.get(key, 0.0) for own in ids for key in own]
            gains.append(min(discounted_gain(found, list(query.gains.values())), 1.0))
    return mean_share(gains)
