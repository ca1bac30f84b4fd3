"""Figures and counts in words."""

from ...metrics.swaps.figures import Figure
from ...people.swaps import SWAPS
from ...people.swaps.word_sets import WordSetSwap

UNKNOWN = "too few to tell"
WIDEST = 50  # points; a wider interval that nearly reaches 0 says nothing


def short_figure(value: float, signed: bool = False) -> str:
    """What is not 0 is never shown as 0."""
    digits = 0 if abs(value) >= 9.95 or value == 0 else 1 if abs(value) >= 0.095 else 2
    if 0 < abs(value) < 0.005:
        return "<0.01" if value > 0 else ">−0.01"
    return f"{value + 0.0:{'+' if signed and value else ''},.{digits}f}".replace("-", "−")


def percent(value: float) -> str:
    return f"{short_figure(value)}%"


def is_vague(figure: Figure) -> bool:
    return figure.high - figure.low > WIDEST and figure.low < figure.high / 4 and figure.high > figure.low / 4


def figure_cell(figure: Figure | None, unit: str = "%", signed: bool = False) -> str:
    if figure is None:
        return "–"
    if is_vague(figure):
        return f"at least {short_figure(figure.low, signed)}{unit}" if figure.low > WIDEST / 2 else UNKNOWN
    low, high = (short_figure(end, signed) for end in (figure.low, figure.high))
    return f"{short_figure(figure.value, signed)}{unit}" + (f" ({low} to {high})" if low != high else "")


def is_unknown(figure: Figure) -> bool:
    """Whether a table gives no figure for it. No sentence may then give one."""
    return figure_cell(figure) == UNKNOWN


def share_words(figure: Figure) -> str:
    return "an uncertain share" if is_unknown(figure) else percent(abs(figure.value))


def effect_words(effect: Figure) -> str:
    return "an effect of uncertain size" if is_unknown(effect) else f"an effect of {effect.value:.1f}%"


def ratio_cell(ratio: Figure | None) -> str:
    if ratio and ratio.high - ratio.low > WIDEST:
        return f"{percent(ratio.value)} (at most {percent(ratio.high)})" if ratio.high < 100 else UNKNOWN
    return figure_cell(ratio)


def swap_subject(swap: str) -> str:
    """Of a swap that is known only by its name."""
    return (SWAPS.get(swap) or WordSetSwap(swap)).subject
