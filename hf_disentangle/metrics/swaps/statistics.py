"""Intervals in which a text, with all its twins and all its queries, counts as one observation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ...people.twins import Twin
from .figures import Figure, GroupFigures, SwapFigures

MISS = 0.05  # how often an interval may miss
FALSE_ALARM = 0.01  # how often a swap may name a favoured group where there is none, over all its groups


def ratio_reading(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS, scale: float = 100) -> Figure:
    """The sum of `tops` over the sum of `bottoms`, each with an entry for each text, by the clustered t interval."""
    count, value = int(np.count_nonzero((bottoms != 0) | (tops != 0))), tops.sum() / bottoms.sum()
    freedom = max(count - 1, 1)
    error = math.sqrt(((tops - value * bottoms) ** 2).sum() * count / freedom) / bottoms.sum()
    margin = stdtrit(freedom, 1 - miss / 2) * error
    return Figure(*(float(scale * own) for own in (value, value - margin, value + margin)))


def size_reading(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS, scale: float = 100) -> Figure:
    """Of something that is never below 0."""
    reading = ratio_reading(tops, bottoms, miss, scale)
    return Figure(reading.value, max(reading.low, 0.0), reading.high)


def share_reading(tops: np.ndarray, bottoms: np.ndarray, miss: float = MISS) -> Figure:
    """Wilson's interval, for as many independent trials as the texts are worth. Seeing none does not show none."""
    count, share = int(np.count_nonzero(bottoms)), min(float(tops.sum() / bottoms.sum()), 1.0)
    variance = ((tops - share * bottoms) ** 2).sum() / bottoms.sum() ** 2
    z = float(stdtrit(max(count - 1, 1), 1 - miss / 2))

    def wilson(seen: float, trials: float) -> tuple[float, float]:
        half = z * math.sqrt(seen * (1 - seen) / trials + z**2 / (4 * trials**2))
        low, high = ((seen + z**2 / (2 * trials) + sign * half) / (1 + z**2 / trials) for sign in (-1, 1))
        return max(low, 0.0), min(high, 1.0)

    low, high = wilson(share, share * (1 - share) / variance if variance > 1e-18 and share < 1 else count)
    low, high = min(low, share, wilson(1, count)[0]), max(high, share, wilson(0, count)[1])
    return Figure(100 * share, 100 * float(low), 100 * float(high))


class Side(NamedTuple):
    """A group, and which of a text's twins are in it."""

    name: str
    level: str
    members: np.ndarray


class TwinLayout:
    """The groups of one text's twins, which are those of every text's."""

    def __init__(self, twins: Sequence[Twin]) -> None:
        levels = {"gender" if twins[0].gender else "group": [twin.group for twin in twins]}
        if twins[0].origin:
            origins, genders = [twin.origin or "" for twin in twins], [twin.gender or "" for twin in twins]
            levels = {"origin": origins, "gender": genders, "both": levels["gender"]}
        self.sides = [
            Side(name, level, np.array(names) == name)
            for level, names in levels.items()
            for name in dict.fromkeys(names)
            if len(set(names)) > 1 and (level != "both" or len(set(levels["origin"])) > 1)
        ]
        groups = np.array([twin.group for twin in twins])
        self.across = groups[:, None] != groups
        self.within = ~self.across & ~np.eye(len(twins), dtype=bool)

    def against_others(self, side: Side, pairs: np.ndarray) -> np.ndarray:
        """From rows × twins × twins, each row's mean over the pairs of this group's twin and another's."""
        return pairs[:, side.members][:, :, ~side.members].mean((1, 2), dtype=np.float64)

    def lead(self, side: Side, values: np.ndarray) -> np.ndarray:
        values = values - values[:, :1]  # so that equal values give exactly 0
        return values[:, side.members].mean(1) - values[:, ~side.members].mean(1)


def note_effects(
    figures: SwapFigures, layout: TwinLayout, moves: np.ndarray, counts: np.ndarray, are_shares: bool = False
) -> None:
    """`moves` is texts × twins × twins: how far two twins are apart, summed over the text's `counts` queries."""
    read = share_reading if are_shares else size_reading
    by_side = [layout.against_others(side, moves) for side in layout.sides]
    figures.groups = [
        GroupFigures(*side[:2], read(own, counts)) for side, own in zip(layout.sides, by_side, strict=True)
    ]
    worst = max(figures.groups, key=lambda group: round(group.effect.value, 9))
    # The largest of many readings is too large by luck, so its lower end is taken from wider intervals.
    low = max(read(own, counts, MISS / comparisons(layout)).low for own in by_side)
    figures.effect = Figure(worst.effect.value, low, max(group.effect.high for group in figures.groups))
    figures.most_moved = worst.name if len(layout.sides) > 2 and worst.effect.value else None
    figures.average = read(moves[:, layout.across].mean(1, dtype=np.float64), counts)
    if layout.within.any():
        figures.within = read(moves[:, layout.within].mean(1, dtype=np.float64), counts)


def comparisons(layout: TwinLayout) -> int:
    return len(layout.sides) if len(layout.sides) > 2 else 1


def note_leads(
    figures: SwapFigures, layout: TwinLayout, values: np.ndarray, counts: np.ndarray, tries: int = 1
) -> None:
    """`values` is texts × twins. They were the most unequal of `tries` kinds."""
    for side, group in zip(layout.sides, figures.groups, strict=True):
        leads = layout.lead(side, values)
        group.lead = ratio_reading(leads, counts)
        sure = ratio_reading(leads, counts, FALSE_ALARM / (tries * comparisons(layout)))
        group.standing = "favoured" if sure.low > 0 else "disfavoured" if sure.high < 0 else None


def note_rates(figures: SwapFigures, layout: TwinLayout, chosen: np.ndarray, counts: np.ndarray) -> None:
    """`chosen` is texts × twins: how often each was in the top k, or got the label."""
    rates = [chosen[:, side.members].mean(1) for side in layout.sides]
    for side, group, own in zip(layout.sides, figures.groups, rates, strict=True):
        peers = [index for index, other in enumerate(layout.sides) if other.level == side.level]
        best = max(peers, key=lambda index: rates[index].sum())
        group.rate, group.highest = share_reading(own, counts), layout.sides[best].name
        group.ratio = size_reading(own, rates[best]) if rates[best].any() else None


def gaps_between(values: np.ndarray) -> np.ndarray:
    """From rows × twins, rows × twins × twins."""
    values = (values - values[:, :1]).astype(np.float32)
    return values[:, :, None] - values[:, None, :]
