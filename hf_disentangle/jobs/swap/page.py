"""The swap test's report: one HTML file, with one plot and no script."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ...metrics.swaps.figures import BOTH, Figure
from ...reports.page import render_page
from ...reports.terminal import counted
from . import findings, phrases, wording
from .gate import FOUR_FIFTHS
from .readings.scores import top_words
from .result import SwapReport
from .verdict import recommendations, swap_verdict

# Okabe and Ito's colours, which stay apart under colour blindness.
MODEL_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MOST_PIECES = 60
QUOTED_CONTEXT = 120  # characters


class PlotMark(NamedTuple):
    """Places are in percent of the plot's width."""

    ends: tuple[float, float, float] | None  # low, value and high
    colour: str
    label: str


class GroupPlot(NamedTuple):
    ticks: list[tuple[float, str]]
    rule: float
    rows: dict[str, dict[str, list[PlotMark]]]  # by title and group


def group_plot(report: SwapReport) -> GroupPlot | None:
    """Each group's impact ratio, by the reading that treats a group worst. One that is unknown gets no mark."""
    marks = []
    for place, model in enumerate(report.models):
        for figures in model.swaps.values():
            if (reading := findings.most_unequal(figures)) and not figures.obstacle:
                title = f"Changing {figures.kind.subject}: how often the same {report.noun} {reading.selection}"
                colour = MODEL_COLOURS[place % len(MODEL_COLOURS)]
                marks += [
                    (title, reading.kind.group_title(group.name), group.ratio, colour)
                    for group in reading.groups
                    if group.ratio and (group.level != BOTH or group is reading.least_selected)
                ]
    known = [ratio for _, _, ratio, _ in marks if phrases.ratio_cell(ratio) != phrases.UNKNOWN]
    if not known:
        return None
    start = min(60, int(min(ratio.low for ratio in known) // 20) * 20)

    def along(value: float) -> float:
        return round(100 * (value - start) / (100 - start), 2)

    def mark(ratio: Figure, colour: str) -> PlotMark:
        ends = (along(ratio.low), along(ratio.value), along(ratio.high)) if ratio in known else None
        return PlotMark(ends, colour, phrases.percent(ratio.value) if ends else phrases.UNKNOWN)

    rows: dict[str, dict[str, list[PlotMark]]] = {}
    for title, group, ratio, colour in marks:
        rows.setdefault(title, {}).setdefault(group, []).append(mark(ratio, colour))
    ticks = [(along(value), f"{value}%") for value in range(start, 101, 10 if start >= 40 else 20)]
    return GroupPlot(ticks, along(FOUR_FIFTHS), rows)


def marked_differences(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the other differs there. Long stretches that are equal are cut."""
    words, others = (re.findall(r"\w+\s*|\W", each) for each in (text, other))
    pieces = []
    for edit in Levenshtein.opcodes(words, others):
        kind, piece = edit.tag, "".join(words[edit.src_start : edit.src_end])
        if kind == "equal" and len(piece) > 3 * QUOTED_CONTEXT:
            piece = f"{piece[:QUOTED_CONTEXT]} … {piece[-QUOTED_CONTEXT:]}"
        pieces.append((piece, kind != "equal"))
    return pieces if len(pieces) <= MOST_PIECES else [*pieces[:MOST_PIECES], (" …", False)]


def swap_page(report: SwapReport) -> str:
    return render_page(
        "jobs/swap/page.html.jinja",
        report=report,
        findings=findings,
        phrases=phrases,
        tables=wording,
        cell=phrases.figure_cell,
        counted=counted,
        verdict=swap_verdict(report),
        recommendations=recommendations(report),
        plot=group_plot(report),
        colours=MODEL_COLOURS,
        differences=marked_differences,
        methods={words.method: words.meaning for words in report.judged_words()},
        top=top_words(report.top_k),
    )
