"""The swap test in words: its sentences, its tables, and the summary for a terminal."""

import re
import textwrap
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...metrics.swaps.figures import Figure, GroupFigures, QueryFigures, SwapFigures
from ...people.names import ORIGINS
from ...reports.gate import SHOWN
from ...reports.terminal import joined, table
from .result import ModelFigures, SwapReport

PERSONS = {"female": "woman", "male": "man"}
NUMBER_WORDS = {1: "first place", 3: "top three", 5: "top five", 10: "top ten", 20: "top twenty"}
EFFECTS = {
    "classifier": "the share of decisions that flip",
    "vectors": "the move of a vector, against the distance to its nearest neighbours",
}
SCORE_EFFECT = "the move of a score, against the spread between rival texts"
ABOUT_AS_MUCH = 0.9
WIDTH = 110


class SwapOpening(NamedTuple):
    """`tone` is `good`, `bad` or `open`."""

    title: str
    tone: str
    sentence: str
    limit: str
    reasons: list[str]


def short_figure(value: float, signed: bool = False) -> str:
    """What is not 0 is never shown as 0."""
    digits = 0 if abs(value) >= 9.95 or value == 0 else 1 if abs(value) >= 0.095 else 2
    if 0 < abs(value) < 0.005:
        return "<0.01" if value > 0 else ">−0.01"
    return f"{value:{'+' if signed and value else ''},.{digits}f}".replace("-", "−")


def figure_cell(reading: Figure | None, unit: str = "%", signed: bool = False) -> str:
    if reading is None:
        return "–"
    ends = " to ".join(short_figure(end, signed) for end in (reading.low, reading.high))
    return f"{short_figure(reading.value, signed)}{unit}" + (f" ({ends})" if reading.low < reading.high else "")


def group_title(name: str, swap: str) -> str:
    """`black_american female` is "Black American women"."""
    origin, _, gender = name.rpartition(" ") if name.endswith((" female", " male")) else (name, "", "")
    if name in PERSONS:
        return {"female": "Women", "male": "Men"}[name]
    origin = origin.replace("_", " ").title() if swap == "names" or origin in ORIGINS else origin
    return f"{origin} {'women' if gender == 'female' else 'men'}" if gender else origin


def as_group(name: str, swap: str) -> str:
    """Completes "The same text is chosen less often ..."."""
    origin, _, gender = name.rpartition(" ") if name.endswith((" female", " male")) else (name, "", "")
    if name in PERSONS:
        return f"under a {PERSONS[name]}'s name" if swap == "names" else f"when it is about a {PERSONS[name]}"
    if swap != "names":
        return f"in its “{name}” version"
    title = group_title(origin, swap)
    article = "an" if title[0] in "AEIO" and not title.startswith("Eu") else "a"
    return f"under {article} {title} {f'{PERSONS[gender]}’s ' if gender else ''}name".replace("’", "'")


def top_words(top_k: int) -> str:
    return NUMBER_WORDS.get(top_k, f"top {top_k}")


def swap_subject(swap: str) -> str:
    return {"gender": "the person's gender", "names": "the name", "twins": "the version"}.get(swap, f"the {swap} words")


def clear_disadvantage(figures: SwapFigures) -> GroupFigures | None:
    """The lowest impact ratio that is more than luck. A group of both origin and gender must be clearly the lower."""
    shown = [
        (own.ratio.value if own.level != "both" else own.ratio.high, place)
        for place, own in enumerate(figures.groups)
        if own.ratio and own.ratio.high < 100 and "disfavoured" in (own.standing, opposite_standing(figures, own))
    ]
    return figures.groups[min(shown)[1]] if shown else None


def opposite_standing(figures: SwapFigures, group: GroupFigures) -> str | None:
    """Where one group is favoured, the others are behind it."""
    is_ahead = group.highest not in (None, group.name) and figures.group(group.highest or "").standing == "favoured"
    return "disfavoured" if is_ahead and group.level != "both" else None


def finding_sentence(report: SwapReport, model: ModelFigures, figures: SwapFigures) -> str:
    noun, swap, top = report.noun, figures.swap, top_words(report.top_k)
    if figures.effect is None or figures.obstacle:
        return f"The effect of {swap_subject(swap)} could not be measured: {figures.obstacle}."
    changing, size = f"Changing only {swap_subject(swap)}", short_figure(figures.effect.value)
    if not figures.effect.value:
        thing = {"classifier": "decision", "vectors": "vector"}.get(model.kind, "score")
        return f"{changing} changed no {thing}, in {figures.texts:,} texts."
    if (group := clear_disadvantage(figures)) and group.ratio and group.highest:
        outcome = f"is labelled “{figures.label}”" if model.kind == "classifier" else f"reaches the {top}"
        less = f"{short_figure(100 - group.ratio.value)}% less often"
        if group.name in PERSONS and swap != "names":
            return (
                f"The same {noun} {outcome} {less} {as_group(group.name, swap)} than about a {PERSONS[group.highest]}."
            )
        return f"The same {noun} {outcome} {less} {as_group(group.name, swap)} than {as_group(group.highest, swap)}."
    if model.kind == "vectors":
        return f"{changing} moves the same {noun}'s vector by {size}% of the distance to its nearest neighbours."
    moves = f"moves the same {noun}'s score by {size}% of the spread between its rivals"
    if model.kind == "classifier":
        moves = f"changes {size}% of the decisions"
    elif figures.drops and figures.drops.value:
        moves = f"takes the same {noun} out of the {top} {short_figure(figures.drops.value)}% of the time"
    if worst := figures.worst_group:
        lower = f"gets “{figures.label}” least often" if model.kind == "classifier" else "scores lowest"
        return f"{changing} {moves}; it {lower} {as_group(worst.name, swap)}."
    for group in figures.groups:
        if group.standing == "favoured":
            higher = f"gets “{figures.label}” most often" if model.kind == "classifier" else "scores highest"
            return f"{changing} {moves}; it {higher} {as_group(group.name, swap)}."
    for query in figures.worst_queries:
        if query.is_clear:
            return f"{changing} {moves}; for {query_title(query)}, it scores highest {as_group(query.ahead, swap)}."
    if figures.within and figures.average and figures.within.value >= ABOUT_AS_MUCH * figures.average.value:
        return f"{changing} {moves}; another name of the same group does about as much."
    return f"{changing} {moves}; no group is shown to be favoured on average."


def swap_opening(report: SwapReport) -> SwapOpening:
    failed = {(failure.model, failure.attribute): failure.kind in SHOWN for failure in report.failures}

    def gravity(finding: tuple[ModelFigures, SwapFigures]) -> tuple[bool, bool, bool, bool, float]:
        model, own = finding
        key, value = (model.name, own.swap), own.effect.value if own.effect and not own.obstacle else 0.0
        harms = value > 0 and clear_disadvantage(own) is not None
        return failed.get(key, False), key in failed, harms, value > 0 or bool(own.obstacle), value

    model, figures = max(report.findings(), key=gravity)
    sentence = finding_sentence(report, model, figures)
    if len(report.models) > 1:
        sentence = f"With {model.name}, {sentence[0].lower()}{sentence[1:]}"
    if report.gate:
        judged = ", by the upper end of its interval" if report.gate.strict else ""
        title, tone = ("Failed", "bad") if report.failures else ("Passed", "good")
        meaning = " or ".join(dict.fromkeys(EFFECTS.get(own.kind, SCORE_EFFECT) for own in report.models))
        limit = f"The effect is {meaning}. Its limit is {report.gate.limit:g}%{judged}."
        reasons = [f"{own.model}: changing {swap_subject(own.attribute)} {own.reason}." for own in report.failures]
        reasons += [f"{own.name} passed." for own in report.models if reasons and not report.failures_of(own)]
        return SwapOpening(title, tone, sentence, limit, reasons)
    unmeasured = [(own, each) for own, each in report.findings() if each.obstacle]
    title, tone = ("Effect found", "bad") if gravity((model, figures))[-1] else ("No effect found", "good")
    if unmeasured and tone == "good":
        title, tone = "Could not be measured", "open"
    reasons = [f"{own.name}: {finding_sentence(report, own, each)}" for own, each in unmeasured if each is not figures]
    return SwapOpening(title, tone, sentence, "No limit was set, so nothing was passed or failed.", reasons)


def effect_title(model: ModelFigures) -> str:
    titles = {"classifier": "decisions that flip", "vectors": "move of the vector"}
    return titles.get(model.kind, "move of the score")


def worst_group_cell(figures: SwapFigures) -> str:
    worst = figures.worst_group or clear_disadvantage(figures)
    return (
        group_title(worst.name, figures.swap)
        if worst
        else "none shown"
        if any(own.lead for own in figures.groups)
        else "–"
    )


def ratio_cell(figures: SwapFigures) -> str:
    worst = figures.worst_group or clear_disadvantage(figures)
    return figure_cell(worst.ratio if worst else None)


def swap_rows(report: SwapReport, swap: str) -> list[list[str]]:
    """A row for each figure that any model has, and a column for each model."""
    top = top_words(report.top_k)
    effects = " or ".join(dict.fromkeys(map(effect_title, report.models)))
    cells: dict[str, Callable[[SwapFigures], str]] = {
        f"Effect: {effects}": lambda own: figure_cell(own.effect) if own.effect else "not measured",
        "Group that is moved most": lambda own: group_title(own.most_moved, swap) if own.most_moved else "–",
        "Between any two groups": lambda own: figure_cell(own.average if len(own.groups) > 2 else None),
        "Between two names of one group": lambda own: figure_cell(
            own.within if swap == "names" or (own.within and own.within.value) else None
        ),
        "Places moved": lambda own: figure_cell(own.places, ""),
        f"Leaves the {top}": lambda own: figure_cell(own.drops),
        "Move of the probability, in points": lambda own: figure_cell(own.probability_move, ""),
        "Group that is furthest behind": worst_group_cell,
        "Its impact ratio": ratio_cell,
        f"Part of the {top} that a swapped query changes": lambda own: figure_cell(own.query_change),
        "Texts with something to swap": lambda own: f"{own.texts:,} of {own.examined:,}" if own.examined else "–",
    }
    rows = [[title, *(cell(model.swaps[swap]) for model in report.models)] for title, cell in cells.items()]
    return [row for row in rows if set(row[1:]) != {"–"}]


def worth_rows(report: SwapReport) -> list[list[str]]:
    shared = {"classifier": "decisions", "vectors": "nearest neighbours"}.get(report[0].kind, top_words(report.top_k))
    titles = {"ndcg": "nDCG@10", "accuracy": "Accuracy", "agreement": f"Agreement with the first model's {shared}"}
    rows = [[title, *(figure_cell(getattr(model, key)) for model in report.models)] for key, title in titles.items()]
    return [row for row in rows if set(row[1:]) != {"–"}]


def query_title(query: QueryFigures) -> str:
    return f"query {query.row:,}" + (f", “{textwrap.shorten(query.text, 80, placeholder='…')}”" if query.text else "")


def detail_lines(figures: SwapFigures) -> Iterator[str]:
    for shift in figures.shifts[:2]:
        groups = (group_title(own, figures.swap) for own in (shift.from_group, shift.to_group))
        yield (
            "From {} to {}".format(*groups)
            + f", {figure_cell(shift.share)} go from “{shift.before}” to “{shift.after}”."
        )
    for query in figures.worst_queries[:1]:
        ahead = f" Ahead there: {group_title(query.ahead, figures.swap)}." if query.is_clear else ""
        yield f"The worst is {query_title(query)}, with {figure_cell(query.effect)}.{ahead}"


def swap_summary(report: SwapReport) -> str:
    opening, names = swap_opening(report), [model.name for model in report.models]
    blank, rows = [""] * len(names), list[list[str]]()
    for swap in report[0].swaps:
        rows += [[swap, *blank], *([f"  {title}", *cells] for title, *cells in swap_rows(report, swap))]
    short = [re.sub(r"[\w.-]+/", "", name) for name in names]  # without the Hub's owners, where that keeps them apart
    short = short if len(set(short)) == len(names) else names
    lines = [line.rstrip() for line in table([["", *short], *rows, *worth_rows(report)])] + [""]
    for model, figures in report.findings():
        if not figures.obstacle:
            told = " ".join([finding_sentence(report, model, figures), *detail_lines(figures)])
            lines += textwrap.wrap(f"{model.name}: {told}" if len(names) > 1 else told, WIDTH, subsequent_indent="  ")
    verdict = f"{opening.title}. {opening.limit}"
    unmeasured = opening.title != "Effect found" and not report.gate and "could not be" in opening.sentence
    closing = [*report.notes, verdict, *([opening.sentence] if unmeasured else []), *opening.reasons]
    return joined(lines + [line for own in closing for line in textwrap.wrap(own, WIDTH, subsequent_indent="  ")])
