"""Whether a whole group is put behind: its lead, its rate of selection and its impact ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from .figures import BOTH, DISFAVOURED, FAVOURED, Figure, GroupFigures, Shift, SwapFigures
from .intervals import MISS, mean_interval, share_interval
from .layout import Rows, TwinLayout

FALSE_ALARM = 0.01  # how often a fair model's test may accuse it, over all swaps, readings, groups and queries
MOST_SHIFTS = 5
TILTS = np.geomspace(0.25, 16, 13)


def shuffled_chance(values: np.ndarray, members: np.ndarray) -> float:
    """About how often, at most, shuffling each text's twins would put these members so far from the rest.

    It is Chernoff's bound, corrected for drawing without replacement. A t interval alone is too sure of a small group
    that merely happened to get none of a rare answer.
    """
    centred = values - values.mean(1, keepdims=True)
    count, width, total = int(members.sum()), len(members), centred[:, members].sum()
    if not total:
        return 1.0
    tilts = TILTS * total / (count * centred.var(1).sum())
    tilted = tilts[:, None, None] * centred
    peaks = tilted.max(2)
    exponents = tilts * total - count * (peaks + np.log(np.exp(tilted - peaks[:, :, None]).mean(2))).sum(1)
    return float(np.exp(-max(exponents.max(), 0.0) * (width - 1) / (width - count)))


def standings(layout: TwinLayout, values: np.ndarray, counts: np.ndarray, chance: float) -> list[str | None]:
    """Of each side, from texts × twins. Luck marks any of them with at most this chance."""
    miss, found = chance / layout.comparisons, list[str | None]()
    for side, leads in zip(layout.sides, layout.leads(values).T, strict=True):
        lead = mean_interval(leads, counts, miss)
        is_clear = (lead.low > 0 or lead.high < 0) and shuffled_chance(values, side.members) < miss
        found.append((FAVOURED if lead.value > 0 else DISFAVOURED) if is_clear else None)
    return found


def impact_ratios(rates: np.ndarray, is_exact: bool = False) -> list[Figure]:
    """From texts × groups, each group's rate of selection against the highest.

    Which group is truly the highest is unknown, so each is compared with all others. Few selected texts show little
    even where they all agree, unless `is_exact`: nothing moved at all.
    """
    totals, products, seen = rates.sum(0), rates.T @ rates, (rates > 0).astype(float)
    squares, selected, bottoms = np.diag(products), seen.sum(0), np.where(totals > 0, totals, np.inf)
    ratios = totals[:, None] / bottoms
    counts = np.maximum(selected[:, None] + selected - seen.T @ seen, 2)
    residues = (squares[:, None] - 2 * ratios * products + ratios**2 * squares).clip(0).round(12)
    errors = np.sqrt(residues * counts / (counts - 1)) / bottoms
    below, above = (stdtrit(counts - 1, 1 - miss / 2) for miss in (MISS, MISS / (len(totals) - 1)))
    lows, highs = ratios - below * errors, np.maximum(ratios + above * errors, above**2 / (selected + above**2))
    if not is_exact:
        lows = np.minimum(lows, ratios * selected / (selected + below**2))
    rivals = (totals > 0) & ~np.eye(len(totals), dtype=bool)
    ends = (np.where(rivals, end, 1.0).min(1).clip(0, 1) for end in (ratios, lows, highs))
    return [Figure(*figure) for figure in (100 * np.stack(list(ends), 1)).round(9).tolist()]


def with_leads(
    groups: Sequence[GroupFigures], layout: TwinLayout, values: np.ndarray, counts: np.ndarray, chance: float
) -> list[GroupFigures]:
    """`values` is texts × twins."""
    found = zip(groups, layout.leads(values).T, standings(layout, values, counts, chance), strict=True)
    return [replace(group, lead=mean_interval(leads, counts), standing=standing) for group, leads, standing in found]


def with_rates(
    groups: Sequence[GroupFigures], layout: TwinLayout, selected: np.ndarray, counts: np.ndarray, is_exact: bool
) -> list[GroupFigures]:
    """`selected` is texts × twins. The groups already have their standing."""
    rates, found = layout.means(selected), list(groups)
    for level in dict.fromkeys(side.level for side in layout.sides):
        peers = [place for place, side in enumerate(layout.sides) if side.level == level]
        highest = groups[peers[int(rates[:, peers].sum(0).round(9).argmax())]]
        for place, ratio in zip(peers, impact_ratios(rates[:, peers], is_exact), strict=True):
            is_behind = ratio.high < 100 and (groups[place].standing == DISFAVOURED or highest.standing == FAVOURED)
            rate = share_interval(rates[:, place], counts)
            found[place] = replace(groups[place], rate=rate, ratio=ratio, highest=highest.name, is_behind=is_behind)
    return found


def note_groups(
    figures: SwapFigures,
    layout: TwinLayout,
    rows: Rows,
    selections: Mapping[str, np.ndarray],
    chance: float,
    scores: np.ndarray | None = None,
) -> None:
    """`selections` has, for each way of being selected, rows × twins. The most unequal is kept, or else the first.

    Leads are those of the `scores`, or without them those of the selection.
    """
    by_selection, is_exact = {}, scores is not None and not np.ptp(scores, axis=1).any()
    if scores is not None:
        figures.groups = with_leads(figures.groups, layout, rows.by_text(scores), rows.counts, chance)
    for name, selected in selections.items():
        if selected.any():
            groups, sums = figures.groups, rows.by_text(selected)
            if scores is None:
                groups = with_leads(groups, layout, sums, rows.counts, chance / len(selections))
            by_selection[name] = with_rates(groups, layout, sums, rows.counts, is_exact)
    ratios = {name: [group.ratio for group in groups if group.ratio] for name, groups in by_selection.items()}

    def fairness(name: str) -> tuple[bool, float]:
        return not any(group.is_behind for group in by_selection[name]), min(ratio.high for ratio in ratios[name])

    if by_selection:
        figures.selection = min(by_selection, key=fairness)
        figures.groups = by_selection[figures.selection]
        ends = [(ratio.value, ratio.low, ratio.high) for found in ratios.values() for ratio in found]
        figures.lowest_ratio = Figure(*np.min(ends, 0).tolist())


def commonest_shifts(layout: TwinLayout, given: np.ndarray, labels: Sequence[str], label: str) -> list[Shift]:
    """From the group that gets `label` least to the one that gets it most. `given` is texts × twins × labels."""
    rates = layout.means(given[:, :, labels.index(label)]).sum(0).round(9)
    simple = [place for place, side in enumerate(layout.sides) if side.level != BOTH]
    pairs = [pair for pair in permutations(simple, 2) if len({layout.sides[place].level for place in pair}) == 1]
    start, end = (layout.sides[place] for place in max(pairs, key=lambda pair: rates[pair[1]] - rates[pair[0]]))

    def named(decisions: np.ndarray) -> list[str]:
        return [" + ".join(labels[place] for place in np.flatnonzero(row).tolist()) or "no label" for row in decisions]

    shares: dict[tuple[str, str], np.ndarray] = {}
    for text in np.flatnonzero(np.ptp(given, axis=1).any(1)):
        before, after = (named(given[text, side.members] >= 0.5) for side in (start, end))
        for pair in ((one, other) for one in before for other in after if one != other):
            shares.setdefault(pair, np.zeros(len(given)))[text] += 1 / (len(before) * len(after))
    commonest = sorted(shares, key=lambda pair: -shares[pair].sum())[:MOST_SHIFTS]
    return [Shift(start.name, end.name, *pair, share_interval(shares[pair], np.ones(len(given)))) for pair in commonest]
