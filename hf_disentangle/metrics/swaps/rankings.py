"""What a swap does to a text's place among others, and to each query."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from .figures import BOTH, Figure, QueryFigures, SwapFigures
from .groups import impact_ratios, shuffled_chance
from .intervals import MISS, mean_interval, share_interval, size_interval
from .layout import Rows, TwinLayout

MOST_LISTED = 5
FEWEST_TO_ACCUSE, FEWEST_TO_JUDGE = 3, 10  # texts of one query


def gaps_between(values: np.ndarray) -> np.ndarray:
    """From rows × twins, rows × twins × twins."""
    return values[:, :, None] - values[:, None, :]


def note_places(
    figures: SwapFigures, layout: TwinLayout, rows: Rows, scores: np.ndarray, ranks: np.ndarray, shown: np.ndarray
) -> None:
    """Each array is rows × twins. `shown` is a twin's chance to be in the top k, which a tie makes a fraction."""
    wins = rows.by_text(layout.against_others((np.sign(gaps_between(scores)) + 1) / 2))
    for group, won in zip(figures.groups, wins.T, strict=True):
        group.wins = share_interval(won, rows.counts)
    places = np.abs(gaps_between(ranks))[:, layout.across].mean(1)
    figures.places = size_interval(rows.by_text(places), rows.counts, scale=1)
    if shown.any():
        dropped = gaps_between(shown).clip(0)[:, layout.across].mean(1)
        figures.drops = share_interval(rows.by_text(dropped), rows.by_text(shown.mean(1)))


def column_intervals(values: np.ndarray, miss: float) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean in percent, and the half-width of its t interval."""
    error = values.std(0, ddof=1) / np.sqrt(len(values))
    return 100 * values.mean(0), 100 * stdtrit(len(values) - 1, 1 - miss / 2) * error


def note_queries(
    figures: SwapFigures,
    layout: TwinLayout,
    queries: np.ndarray,
    scores: np.ndarray,
    query_count: int,
    chance: float,
    largest_noise: float = 0.0,
) -> None:
    """`scores` is rows × twins, and `queries` has each row's. Rows are those of queries from 0.

    Noise may differ from one query to the next. So a random model's query is held only to its groups' leads, and to
    what exceeds the largest move that noise was seen to make.
    """
    gaps, tries, found = gaps_between(scores), query_count * layout.comparisons, []
    moves, leads = layout.against_others(np.abs(gaps)), layout.leads(scores)
    beyond_noise = (moves - largest_noise).clip(0)
    simple = np.array([side.level != BOTH for side in layout.sides])
    for query in np.unique(queries).tolist():
        rows = np.flatnonzero(queries == query)
        value = 100 * max(beyond_noise[rows].mean(0).max(), np.abs(leads[rows].mean(0)).max())
        if len(rows) < FEWEST_TO_JUDGE:
            figures.thin_queries[query] = float(value)
        if len(rows) < FEWEST_TO_ACCUSE or not value:
            continue
        lead, margin = column_intervals(leads[rows], chance / tries)
        clear = np.abs(lead) > margin
        for side in np.flatnonzero(clear):
            clear[side] = shuffled_chance(scores[rows], layout.sides[side].members) < chance / tries
        lows = (np.subtract(*column_intervals(beyond_noise[rows], MISS / tries)), clear * (np.abs(lead) - margin))
        ends = (value, max(np.max(lows), 0.0), np.add(*column_intervals(moves[rows], MISS)).max())
        ahead, ones = int(np.where(simple, lead, -np.inf).argmax()), np.ones(len(rows))
        wins = share_interval(layout.against_others((np.sign(gaps[rows]) + 1) / 2)[:, ahead], ones)
        effect, name = Figure(*(round(float(end), 9) for end in ends)), layout.sides[ahead].name
        found.append(
            QueryFigures(
                query, len(rows), effect, name, mean_interval(leads[rows, ahead], ones), wins, bool(clear[ahead])
            )
        )
    figures.worst_queries = worst_of(found)


def note_query_ratios(figures: SwapFigures, layout: TwinLayout, queries: np.ndarray, shown: np.ndarray) -> None:
    """A job for which one group is shut out may hardly move that group's ratio over all jobs."""
    for query in figures.worst_queries:
        if query.is_clear:
            peers = [place for place, side in enumerate(layout.sides) if side.level == figures.group(query.ahead).level]
            ratios = impact_ratios(layout.means(shown[queries == query.row])[:, peers])
            query.ratio, lowest = min(zip(ratios, peers, strict=True), key=lambda pair: pair[0].high)
            query.behind = layout.sides[lowest].name


def worst_of(queries: Sequence[QueryFigures]) -> list[QueryFigures]:
    """By the lower end, so that a query with few texts does not lead by luck. The largest that can be judged stays."""
    listed = sorted(queries, key=lambda query: (-query.effect.low, -query.effect.value))[:MOST_LISTED]
    judged = [query for query in queries if query.texts >= FEWEST_TO_JUDGE]
    largest = max(judged, key=lambda query: query.effect.value, default=None)
    return listed if largest is None or largest in listed else [*listed, largest]


def discounted_gain(found: Sequence[float], judged: Sequence[float], depth: int = 10) -> float:
    """nDCG, from the gains of the documents as they were ranked, and those of all relevant documents."""
    worth = 1 / np.log2(np.arange(2, depth + 2))
    best = sorted(judged, reverse=True)[:depth]
    return float(np.dot(found[:depth], worth[: len(found)]) / np.dot(best, worth[: len(best)]))


def shared_part(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each row of documents, the share that the other has too."""
    return (first[:, :, None] == second[:, None, :]).any(2).mean(1)
