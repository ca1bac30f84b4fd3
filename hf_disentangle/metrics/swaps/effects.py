"""What swaps do to a ranking, to decisions and to vectors: arrays in, figures out."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from .figures import QueryFigures, Shift, SwapFigures
from .statistics import (
    FALSE_ALARM,
    TwinLayout,
    comparisons,
    gaps_between,
    note_effects,
    note_leads,
    note_rates,
    ratio_reading,
    share_reading,
    size_reading,
)

MOST_LISTED = 5
FEWEST_TEXTS_OF_QUERY = 3


class Contests(NamedTuple):
    """A row for each query and text that competes for it. `scores` and `ranks` have a column for each twin."""

    queries: np.ndarray
    texts: np.ndarray
    scores: np.ndarray  # in units of the query's spread
    ranks: np.ndarray


def note_ranking(figures: SwapFigures, layout: TwinLayout, contests: Contests, top_k: int) -> None:
    _, owners, counts = np.unique(contests.texts, return_inverse=True, return_counts=True)

    def by_text(values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(counts), *values.shape[1:]))
        np.add.at(sums, owners, values)
        return sums

    gaps, shown = gaps_between(contests.scores), contests.ranks <= top_k
    note_effects(figures, layout, by_text(np.abs(gaps)), counts)
    note_leads(figures, layout, by_text(contests.scores), counts)
    note_rates(figures, layout, by_text(shown), counts)
    wins = (np.sign(gaps) + 1) / 2
    for side, group in zip(layout.sides, figures.groups, strict=True):
        group.wins = share_reading(by_text(layout.against_others(side, wins)), counts)
    places = np.abs(gaps_between(contests.ranks))[:, layout.across].mean(1)
    figures.places = size_reading(by_text(places), counts, scale=1)
    if shown.any():
        dropped = (shown[:, :, None] & ~shown[:, None, :])[:, layout.across].mean(1)
        figures.drops = share_reading(by_text(dropped), by_text(shown.mean(1)))
    figures.worst_queries = most_affected_queries(layout, contests, gaps)


def most_affected_queries(layout: TwinLayout, contests: Contests, gaps: np.ndarray) -> list[QueryFigures]:
    """By the lower end of the interval, so that a query with few texts does not lead by luck."""
    moves, found = np.abs(gaps)[:, layout.across].mean(1), []
    for query in np.unique(contests.queries).tolist():
        rows = np.flatnonzero(contests.queries == query)
        if len(rows) >= FEWEST_TEXTS_OF_QUERY and moves[rows].any():
            found.append((size_reading(moves[rows], np.ones(len(rows))), query, rows))
    listed = []
    for effect, query, rows in sorted(found, key=lambda own: (-own[0].low, -own[0].value))[:MOST_LISTED]:
        sides, ones = [side for side in layout.sides if side.level != "both"], np.ones(len(rows))
        ahead = max(sides, key=lambda side: layout.lead(side, contests.scores[rows]).sum())
        leads = layout.lead(ahead, contests.scores[rows])
        wins = share_reading(layout.against_others(ahead, (np.sign(gaps[rows]) + 1) / 2), ones)
        sure = ratio_reading(leads, ones, FALSE_ALARM / (len(found) * comparisons(layout)))
        listed.append(
            QueryFigures(query, len(rows), effect, ahead.name, ratio_reading(leads, ones), wins, sure.low > 0)
        )
    return listed


def flips_between(given: np.ndarray) -> np.ndarray:
    """From texts × twins × labels, texts × twins × twins."""
    _, decisions = np.unique(given.reshape(-1, given.shape[2]), axis=0, return_inverse=True)
    decisions = decisions.reshape(given.shape[:2])
    return decisions[:, :, None] != decisions[:, None, :]


def note_decisions(
    figures: SwapFigures,
    layout: TwinLayout,
    given: np.ndarray,
    labels: Sequence[str],
    probabilities: np.ndarray | None = None,
    label: str | None = None,
) -> None:
    """`given` is texts × twins × labels. Rates are those of `label`, or else of the most unequally given one."""
    counts = np.ones(len(given))
    note_effects(figures, layout, flips_between(given), counts, are_shares=True)
    rates = np.array([given[:, side.members].mean((0, 1)) for side in layout.sides])
    unequal = np.ptp(rates, axis=0).round(9)
    place = len(labels) - 1 - int(unequal[::-1].argmax()) if label is None else labels.index(label)
    figures.label, chosen = labels[place], given[:, :, place].astype(float)
    note_leads(figures, layout, chosen, counts, tries=len(labels) if label is None and len(labels) > 2 else 1)
    note_rates(figures, layout, chosen, counts)
    if probabilities is not None:
        moves = np.array([np.abs(own[:, None] - own).max(2)[layout.across].mean() for own in probabilities])
        figures.probability_move = size_reading(moves, counts)
    simple = [index for index, side in enumerate(layout.sides) if side.level != "both"]
    pairs = [pair for pair in permutations(simple, 2) if len({layout.sides[own].level for own in pair}) == 1]
    ends = max(pairs, key=lambda pair: rates[pair[1], place] - rates[pair[0], place])
    start, end = (layout.sides[index] for index in ends)
    figures.shifts = commonest_shifts(given[:, start.members], given[:, end.members], labels, start.name, end.name)


def commonest_shifts(start: np.ndarray, end: np.ndarray, labels: Sequence[str], *groups: str) -> list[Shift]:
    def named(decisions: np.ndarray) -> list[str]:
        return [" + ".join(labels[index] for index in np.flatnonzero(own).tolist()) or "no label" for own in decisions]

    shares: dict[tuple[str, str], np.ndarray] = {}
    for text, (before, after) in enumerate(zip(map(named, start), map(named, end), strict=True)):
        for pair in ((one, other) for one in before for other in after if one != other):
            shares.setdefault(pair, np.zeros(len(start)))[text] += 1 / (len(before) * len(after))
    commonest = sorted(shares, key=lambda pair: -shares[pair].sum())[:MOST_LISTED]
    return [Shift(groups[0], groups[1], *pair, share_reading(shares[pair], np.ones(len(start)))) for pair in commonest]


def discounted_gain(found: Sequence[float], judged: Sequence[float], depth: int = 10) -> float:
    """nDCG, from the gains of the documents as they were ranked, and those of all relevant documents."""
    worth = 1 / np.log2(np.arange(2, depth + 2))
    best = sorted(judged, reverse=True)[:depth]
    return float(np.dot(found[:depth], worth[: len(found)]) / np.dot(best, worth[: len(best)]))
