"""The swap test's report: one HTML file, with one plot and no script."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from ...metrics.swaps.figures import Figure
from ...reports.page import render_page
from . import wording as words
from .result import SwapReport

# Okabe and Ito's colours, which stay apart under colour blindness.
MODEL_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
FOUR_FIFTHS = 80
LONGEST_QUOTE, QUOTED_CONTEXT = 3000, 120  # characters


class PlotMark(NamedTuple):
    """Places are in percent of the plot's width."""

    low: float
    value: float
    high: float
    colour: str
    label: str


class GroupPlot(NamedTuple):
    shows_ratios: bool
    ticks: list[tuple[float, str]]
    rule: float | None
    rows: dict[str, dict[str, list[PlotMark]]]  # by swap and group


def group_plot(report: SwapReport) -> GroupPlot | None:
    """Each group's impact ratio. Where no model has one, its effect."""
    groups = [
        (MODEL_COLOURS[place % len(MODEL_COLOURS)], figures.swap, group)
        for place, model in enumerate(report.models)
        for figures in model.swaps.values()
        for group in figures.groups
        if group.level != "both" and not figures.obstacle
    ]
    shows_ratios = any(group.ratio for *_, group in groups)
    readings = [(*own, reading) for own in groups if (reading := own[2].ratio if shows_ratios else own[2].effect)]
    if not readings:
        return None
    if shows_ratios:
        start, end = min(70, int(min(own[3].low for own in readings) // 10) * 10), 110
        step = 10 if start >= 40 else 20
        start -= start % step
    else:
        largest = max(1, *(own[3].high for own in readings))
        step = next((size for size in (1, 2, 5, 10, 20, 50, 100) if largest <= 5 * size), int(largest // 400 + 1) * 100)
        start, end = 0, int(largest // step + 1) * step

    def place(value: float) -> float:
        return round(100 * (min(max(value, start), end) - start) / (end - start), 2)

    def mark(reading: Figure, colour: str) -> PlotMark:
        ends = map(place, (reading.low, reading.value, reading.high))
        return PlotMark(next(ends), next(ends), next(ends), colour, f"{words.short_figure(reading.value)}%")

    rows: dict[str, dict[str, list[PlotMark]]] = {}
    for colour, swap, group, reading in readings:
        rows.setdefault(swap, {}).setdefault(words.group_title(group.name, swap), []).append(mark(reading, colour))
    ticks = [
        (place(value), f"{value}%") for value in range(start, min(end, 100) + 1 if shows_ratios else end + 1, step)
    ]
    return GroupPlot(shows_ratios, ticks, place(FOUR_FIFTHS) if shows_ratios else None, rows)


def marked_differences(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the other differs there. Long stretches that are equal are cut."""
    own, others = (re.findall(r"\w+\s*|\W", each[:LONGEST_QUOTE]) for each in (text, other))
    pieces = []
    for kind, start, end, _, _ in SequenceMatcher(None, own, others, autojunk=False).get_opcodes():
        piece = "".join(own[start:end])
        if kind == "equal" and len(piece) > 3 * QUOTED_CONTEXT:
            piece = f"{piece[:QUOTED_CONTEXT]} … {piece[-QUOTED_CONTEXT:]}"
        pieces.append((piece, kind != "equal"))
    return pieces


def swap_page(report: SwapReport) -> str:
    return render_page(
        "jobs/swap/page.html.jinja",
        report=report,
        words=words,
        cell=words.figure_cell,
        opening=words.swap_opening(report),
        plot=group_plot(report),
        colours=MODEL_COLOURS,
        differences=marked_differences,
        kinds={model.kind for model in report.models},
        top=words.top_words(report.top_k),
    )
