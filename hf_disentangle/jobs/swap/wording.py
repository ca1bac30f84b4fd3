"""The swap test's tables, and its summary for a terminal."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from ...metrics.swaps.figures import SwapFigures
from ...reports.terminal import joined, table
from .findings import (
    GROUP_QUESTION,
    Answer,
    group_answer,
    person_answer,
    person_question,
    what_was_tested,
    worst_reading,
)
from .phrases import figure_cell, ratio_cell
from .readings.scores import top_words
from .result import ModelFigures, SwapReport
from .verdict import recommendations, swap_verdict

WIDTH = 110
NONE = "–"


def shown_readings(report: SwapReport, model: ModelFigures, figures: SwapFigures) -> list[SwapFigures]:
    """The first, the worst, and any that puts a group behind. A classifier may have dozens."""
    worst = worst_reading(report, model, figures)
    behind = [reading for reading in figures.other_readings if reading.least_selected][:2]
    few = len(figures.other_readings) <= 2
    return [
        reading for reading in figures.readings if few or any(reading is kept for kept in (figures, worst, *behind))
    ]


def reading_cells(report: SwapReport, figures: SwapFigures, title: str) -> dict[str, str]:
    top, worst = top_words(report.top_k), figures.least_selected or figures.worst_group
    is_steady, several = figures.noise is None, len(figures.groups) > 2
    nobody = "none shown" if any(group.lead for group in figures.groups) else NONE
    shows_within = is_steady and figures.within and (several or figures.within.value)
    return {
        f"Effect: {title}": figure_cell(figures.effect),
        "  With the model's noise": figure_cell(figures.with_noise),
        "  Noise alone: the same input twice": figure_cell(figures.noise),
        "  A harmless edit of like size": figure_cell(figures.harmless),
        "  Group that is moved most": figures.kind.group_title(figures.most_moved) if figures.most_moved else NONE,
        "  Between any two groups": figure_cell(figures.average if several and is_steady else None),
        "  Between two names of one group": figure_cell(figures.within if shows_within else None),
        "  Places moved": figure_cell(figures.places if is_steady else None, ""),
        f"  Leaves the {top}": figure_cell(figures.drops if is_steady else None),
        "  Group that is furthest behind": figures.kind.group_title(worst.name) if worst else nobody,
        "  Its impact ratio": ratio_cell(worst.ratio if worst else None),
        f"  Part of the {top} that a swapped query changes": figure_cell(figures.query_change),
    }


def swap_rows(report: SwapReport, swap: str) -> list[list[str]]:
    """A row for each figure that any model has, and a column for each model."""
    rows: dict[tuple[str, str], list[str]] = {}
    for column, model in enumerate(report.models):
        for reading in shown_readings(report, model, model.swaps[swap]):
            title = model.words[reading.reading].title
            for name, cell in reading_cells(report, reading, title).items():
                rows.setdefault((title, name), [NONE] * len(report.models))[column] = cell
    return [[name, *cells] for (_, name), cells in rows.items() if set(cells) != {NONE}]


def worth_rows(report: SwapReport) -> list[list[str]]:
    shared = next(iter(report[0].words.values())).agreement
    titles = {"ndcg": "nDCG@10", "accuracy": "Accuracy", "agreement": f"Agreement with the first model's {shared}"}
    rows = [[title, *(figure_cell(getattr(model, key)) for model in report.models)] for key, title in titles.items()]
    return [row for row in rows if set(row[1:]) != {NONE}]


def figure_lines(report: SwapReport) -> list[str]:
    names, rows = [model.name for model in report.models], list[list[str]]()
    for swap in report[0].swaps:
        if found := swap_rows(report, swap):
            rows += [[swap, *[""] * len(names)], *([f"  {title}", *cells] for title, *cells in found)]
    short = [re.sub(r"[\w.-]+/", "", name) for name in names]  # without the Hub's owners, where that keeps them apart
    short = short if len(set(short)) == len(names) else names
    rows += worth_rows(report)
    return [*(line.rstrip() for line in table([["", *short], *rows])), ""] if rows else []


def by_model(report: SwapReport, sentences: Callable[[ModelFigures], Iterable[str]]) -> Iterator[str]:
    """What holds for every model is said once."""
    said = {model.name: list(sentences(model)) for model in report.models}
    shared = [sentence for sentence in said[report[0].name] if all(sentence in found for found in said.values())]
    yield from shared
    yield from (f"{name}: {sentence}" for name, found in said.items() for sentence in found if sentence not in shared)


def tested_sentences(report: SwapReport) -> list[str]:
    return [*by_model(report, lambda model: what_was_tested(report, model)), *report.notes]


def section(title: str, items: Iterable[str]) -> list[str]:
    bullet = textwrap.TextWrapper(WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
    return [*textwrap.wrap(title, WIDTH), *(line for item in items for line in bullet.wrap(item)), ""]


def answers(report: SwapReport, answer: Callable[[SwapReport, ModelFigures, SwapFigures], Answer]) -> Iterator[str]:
    return by_model(report, lambda model: (str(answer(report, model, figures)) for figures in model.swaps.values()))


def swap_summary(report: SwapReport) -> str:
    verdict = swap_verdict(report)
    closing, items = f"{verdict.title}. {verdict.limits}", verdict.reasons
    if not report.gate:
        closing, items = f"{closing} We recommend:", recommendations(report)
    lines = [
        *section("What was tested", tested_sentences(report)),
        *figure_lines(report),
        *section(GROUP_QUESTION, answers(report, group_answer)),
        *section(person_question(report), answers(report, person_answer)),
        *section(closing, items),
    ]
    return joined(lines[:-1])
