"""How far a swap moves one person's result, and how much of that is the model's own randomness."""

import math
from typing import NamedTuple

import numpy as np

from .figures import Figure, GroupFigures, SwapFigures
from .intervals import MISS, difference, share_interval, size_interval
from .layout import Rows, TwinLayout

FAR_OUT = 3  # Tukey's fence, in interquartile ranges


class Repeats(NamedTuple):
    """How far apart two answers to one input were, for a random sample of the twins of a model that is random."""

    texts: np.ndarray
    sizes: np.ndarray
    squares: np.ndarray
    usual_size: float  # of the moves that were not 0, in this sample or before it


def typical_spread(scores: np.ndarray, tolerance: float = 0.0) -> float:
    """The standard deviation without outliers, such as a pinned result or an error code. 0 where most scores tie."""
    if not len(scores := scores[np.isfinite(scores)]):
        return 0.0
    low, high = np.quantile(scores, [0.25, 0.75])
    if (width := high - low) <= tolerance:
        return 0.0
    return float(scores[(scores >= low - FAR_OUT * width) & (scores <= high + FAR_OUT * width)].std())


def mean_move(texts: np.ndarray, sizes: np.ndarray, are_shares: bool = False, miss: float = MISS) -> Figure:
    rows = Rows(texts)
    return (share_interval if are_shares else size_interval)(rows.by_text(sizes), rows.counts, miss)


def note_effects(
    figures: SwapFigures, layout: TwinLayout, rows: Rows, sizes: np.ndarray, are_shares: bool = False
) -> None:
    """`sizes` is rows × twins × twins: how far two twins are apart."""
    interval = share_interval if are_shares else size_interval
    by_side = rows.by_text(layout.against_others(sizes)).T
    figures.groups = [
        GroupFigures(side.name, side.level, interval(moves, rows.counts))
        for side, moves in zip(layout.sides, by_side, strict=True)
    ]
    # The largest of many figures is too large by luck, so its lower end is taken from wider intervals.
    note_largest(figures, max(interval(moves, rows.counts, MISS / layout.comparisons).low for moves in by_side))
    figures.average = interval(rows.by_text(sizes[:, layout.across].mean(1)), rows.counts)
    if layout.within.any():
        figures.within = interval(rows.by_text(sizes[:, layout.within].mean(1)), rows.counts)


def note_largest(figures: SwapFigures, low: float) -> None:
    worst = max(figures.groups, key=lambda group: round(group.effect.value, 6))
    figures.effect = Figure(worst.effect.value, low, max(group.effect.high for group in figures.groups))
    figures.most_moved = worst.name if len(figures.groups) > 2 and worst.effect.value else None


def discount_noise(
    figures: SwapFigures,
    layout: TwinLayout,
    rows: Rows,
    moves: tuple[np.ndarray, np.ndarray],
    repeats: Repeats,
    are_shares: bool,
    chance: float,
) -> None:
    """Turns each effect into what lies beyond noise. `moves` has the sizes and their squares, as in `note_effects`.

    Taking the noise's size from the twins' would hide a bias that is smaller than the noise, so that gives only the
    lower end, as does a group's lead. Squares add up exactly, and the root of their mean is never below the mean size,
    so they give the upper end. An effect that is not shown to be above 0, but for `chance`, has the value 0.
    """
    interval, miss = share_interval if are_shares else size_interval, chance / layout.comparisons
    noise = mean_move(repeats.texts, repeats.sizes, are_shares, miss)
    # Noise that is rare may have missed the sample.
    by_count = mean_move(repeats.texts, repeats.sizes > 0, True, miss).high * repeats.usual_size
    noise = Figure(noise.value, noise.low, max(noise.high, by_count))
    noise_squares = mean_move(repeats.texts, repeats.squares)
    unseen = share_interval(0 * rows.counts, rows.counts).high if are_shares else 0.0
    margins = []
    by_side = (rows.by_text(layout.against_others(part)).T for part in moves)
    for group, sizes, squares in zip(figures.groups, *by_side, strict=True):
        excess, noisy = difference(size_interval(squares, rows.counts), noise_squares), group.effect
        margins.append(10 * math.sqrt(excess.high - excess.value))
        low = max(difference(interval(sizes, rows.counts, miss), noise).low, 0.0)
        value = 10 * math.sqrt(max(excess.value, 0.0))  # the root of a percentage, as a percentage
        high = 10 * math.sqrt(excess.high) if excess.high > 0 else noisy.high
        if group.lead:
            nearest, furthest = sorted((abs(group.lead.low), abs(group.lead.high)))
            low = max(low, nearest if group.standing else 0.0)
            value, high = max(value, abs(group.lead.value)), max(high, furthest)
        high = min(max(high, unseen), noisy.high)
        low = min(low, noisy.value)
        value = min(max(value, low), noisy.value) if low else 0.0
        group.effect = Figure(value, low, max(high, value))
    figures.noise_margin = max(margins)
    figures.with_noise, figures.noise = figures.effect, mean_move(repeats.texts, repeats.sizes, are_shares)
    note_largest(figures, max(group.effect.low for group in figures.groups))
