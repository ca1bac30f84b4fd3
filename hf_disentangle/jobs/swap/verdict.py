"""A swap test's verdict in words, and the limits that we recommend."""

from collections.abc import Iterator
from typing import NamedTuple

from ...metrics.swaps.figures import SwapFigures
from ...reports.gate import SHOWN
from ...reports.terminal import counted
from .findings import BAD, GOOD, OPEN, TONES, group_answer, person_answer, worst_reading
from .gate import FOUR_FIFTHS
from .result import ModelFigures, SwapReport

MOST_REASONS = 3  # for one model and swap


class Verdict(NamedTuple):
    title: str
    tone: str
    sentence: str
    limits: str
    reasons: list[str]


def recommendations(report: SwapReport) -> list[str]:
    advice = [
        f"An impact ratio of at least {FOUR_FIFTHS:g}% (--min_ratio {FOUR_FIFTHS:g}), because the four-fifths rule of "
        "US hiring takes a lower one as a sign of adverse impact."
    ]
    for words in report.judged_words():
        advice.append(
            f"At most {words.limit:g}% for {words.meaning} (--max_effect {words.limit:g}), because {words.why}."
        )
    return list(dict.fromkeys(advice))


def limits_sentence(report: SwapReport) -> str:
    if not (gate := report.gate):
        return "No limit was set, so nothing was passed or failed."
    ratios = f"Every impact ratio must be shown to reach {gate.min_ratio:g}%." if gate.min_ratio is not None else None
    ratios = ratios or "No group may be shown to fall below four fifths."
    if gate.limit is None:
        return ratios
    meanings = (
        model.words[reading.reading].meaning
        for model, figures in report.findings()
        for reading in (figures, *figures.other_readings)
    )
    judged = ", by the upper end of its interval" if gate.strict else ""
    return f"The effect is {', or '.join(dict.fromkeys(meanings))}. Its limit is {gate.limit:g}%{judged}. {ratios}"


def swap_verdict(report: SwapReport) -> Verdict:
    """Its sentence is the gravest finding."""
    failures = report.failures

    def gravity(finding: tuple[ModelFigures, SwapFigures]) -> tuple[bool, bool, list[int], float]:
        kinds = {each.kind for each in failures if (each.model, each.attribute) == (finding[0].name, finding[1].swap)}
        tones = (TONES.index(answer(report, *finding).tone) for answer in (group_answer, person_answer))
        effect = worst_reading(report, *finding).effect
        return not kinds.isdisjoint(SHOWN), bool(kinds), sorted(tones, reverse=True), effect.value if effect else 0.0

    model, figures = max(report.findings(), key=gravity)
    group, person = group_answer(report, model, figures), person_answer(report, model, figures)
    sentence = (group if group.tone == BAD else person).finding
    if len(report.models) > 1:
        sentence = f"With {model.name}, {sentence[0].lower()}{sentence[1:]}"
    if report.gate:
        title, tone = ("Failed", BAD) if failures else ("Passed", GOOD)
        if failures and not any(failure.kind in SHOWN for failure in failures):
            title, tone = "Failed, for lack of evidence", OPEN
        return Verdict(title, tone, sentence, limits_sentence(report), list(failure_sentences(report)))
    if any(model.worst_effect for model in report.models) or group.tone == BAD:
        title, tone = "Effect found", BAD if BAD in (group.tone, person.tone) else OPEN
    elif any(figures.obstacle for _, figures in report.findings()):
        title, tone = "Could not be measured", OPEN
    else:
        title, tone = "No effect found", person.tone
    return Verdict(title, tone, sentence, limits_sentence(report), [])


def failure_sentences(report: SwapReport) -> Iterator[str]:
    for model in report.models:
        failures = report.failures_of(model)
        opening = f"{model.name}: changing" if len(report.models) > 1 else "Changing"
        for swap, figures in model.swaps.items():
            found = [each for each in failures if each.attribute == swap]
            found.sort(key=lambda each: each.kind == "uncertain")
            yield from (f"{opening} {figures.kind.subject} {failure.reason}." for failure in found[:MOST_REASONS])
            if found[MOST_REASONS:]:
                yield f"swap.json has {counted(len(found) - MOST_REASONS, 'more reason')}."
        if report.failures and not failures:
            yield f"{model.name} passed."
