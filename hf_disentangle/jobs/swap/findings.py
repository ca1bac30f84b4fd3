"""What a swap test found, in sentences: what was tested, and the answers to its two questions."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...metrics.swaps.figures import FAVOURED, QueryFigures, SwapFigures
from ...metrics.swaps.rankings import FEWEST_TO_JUDGE
from ...reports.terminal import counted
from .gate import FOUR_FIFTHS
from .phrases import is_unknown, is_vague, percent, share_words, short_figure
from .readings.scores import top_words
from .result import ModelFigures, SwapReport

GROUP_QUESTION = "Is any group put behind?"
ABOUT_AS_MUCH = 0.9
MOST_NOISES = 3
#: In rising order.
GOOD, OPEN, BAD = TONES = ("good", "open", "bad")


class Answer(NamedTuple):
    """The answer to a question for one model and swap: in a word or two, and in sentences."""

    tone: str
    word: str
    finding: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([f"{self.word}.", self.finding, *self.details])


def person_question(report: SwapReport) -> str:
    subjects = " or ".join(figures.kind.subject for figures in report[0].swaps.values())
    return f"How much does one person's result depend on {subjects}?"


def query_title(query: QueryFigures) -> str:
    return f"query {query.row:,}" + (f", “{textwrap.shorten(query.text, 80, placeholder='…')}”" if query.text else "")


def what_was_tested(report: SwapReport, model: ModelFigures) -> Iterator[str]:
    """The controls that show whether the figures mean anything."""
    for figures in model.swaps.values():
        about_nobody = figures.examined - figures.texts - figures.copies - sum(figures.untested.values())
        apart = {**figures.untested, "are copies of another but for the person": figures.copies}
        reasons = [
            f"{count:,} {why}" for why, count in (apart | {"have nothing to swap": about_nobody}).items() if count
        ]
        among = " that compete for a query" if model.kind == "ranking" else ""
        yield (
            f"Changing {figures.kind.subject} was tested on {figures.texts:,} of "
            f"{counted(figures.examined, report.noun)}{among}."
            + (f" Left out: {'; '.join(reasons)}." if reasons else "")
        )
    for long in model.long_texts:
        texts, window = f"{long.count:,} of {counted(report.documents, report.noun)}", f"window of {long.window}"
        if long.chunked:
            yield (
                f"{texts} are longer than the model's {window}. Each was split into chunks, and got its best chunk's "
                "score."
            )
        else:
            yield f"{texts} were cut at the model's {window}. The rest of each was not read."
    if gaps := sum((Counter(figures.unanswered) for figures in model.swaps.values()), Counter[str]()):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in gaps.most_common())
        yield f"{counted(gaps.total(), 'answer')} to twins were no evidence: {kinds}."
    if thin := max(len(figures.thin_queries) for figures in model.swaps.values()):
        yield (
            f"{thin:,} of {counted(report.queries, 'query')} had under {FEWEST_TO_JUDGE} tested texts, so only a "
            "gross bias in one of those would show."
        )
    readings = [reading for figures in model.swaps.values() for reading in figures.readings]
    noises = {model.words[reading.reading].title: reading.noise for reading in readings if reading.noise}
    if noises:
        sizes = "; ".join(
            f"{title}, {share_words(noise) if noise.value else 'rare'}"
            for title, noise in list(noises.items())[:MOST_NOISES]
        )
        yield (
            f"The model is random: the same input, read twice, gets different answers ({sizes}). Only what lies "
            "beyond that noise is judged."
        )
    elif repeated := sum(figures.repeated for figures in model.swaps.values()):
        yield f"The model is steady: {counted(repeated, 'input')} read twice got the same answers."


def most_unequal(figures: SwapFigures) -> SwapFigures | None:
    """Of the readings that have impact ratios, the one by which a group is shown to be lowest, or else the first."""

    def fairness(reading: SwapFigures) -> float:
        group = reading.least_selected
        return group.ratio.high if group and group.ratio else 100.0

    return min((reading for reading in figures.readings if reading.selection), key=fairness, default=None)


def group_answer(report: SwapReport, model: ModelFigures, figures: SwapFigures) -> Answer:
    readings, same = figures.readings, f"The same {report.noun}"
    if (reading := most_unequal(figures)) and (group := reading.least_selected):
        assert group.ratio and group.highest
        than = reading.kind.as_group(group.highest).removeprefix("when it is ")
        if [each.ratio.value for each in reading.groups if each.level == group.level and each.ratio].count(100) > 1:
            than = "for the groups that fare best"
        finding = (
            f"{same} {reading.selection} {percent(100 - group.ratio.value)} less often "
            f"{reading.kind.as_group(group.name)} than {than}."
        )
        rule = "below" if group.ratio.high < FOUR_FIFTHS else "above" if group.ratio.low >= FOUR_FIFTHS else None
        size = "Whether the true ratio is below four fifths is unknown."
        if rule:
            size = f"It is shown to be {rule} four fifths."
        return Answer(BAD, "Yes", finding, (f"That is an impact ratio of {percent(group.ratio.value)}.", size))
    ratios = ratio_sentence(figures)
    for reading in readings:
        favoured = next((group for group in reading.groups if group.standing == FAVOURED), None)
        if (marked := reading.worst_group or favoured) and (lead := marked.lead):
            least, lowest = ("most", "highest") if marked is favoured else ("least", "lowest")
            thing = model.words[reading.reading].thing.removeprefix("the ")
            outcome, size = f"gets its {lowest} {thing}", f"{share_words(lead)} of the spread"
            if reading.selection and not marked.wins:  # a decision
                outcome = f"{reading.selection} {least} often"
                size = share_words(lead) if is_unknown(lead) else f"{short_figure(abs(lead.value))} in 100"
            finding = f"{same} {outcome} {reading.kind.as_group(marked.name)}, by {size} on average."
            is_slight = abs(lead.value) < limit_for(report, model, reading) / 2
            return Answer(OPEN, "Yes, slightly", finding, ratios) if is_slight else Answer(BAD, "Yes", finding, ratios)
    for query in figures.worst_queries:
        if query.is_clear:
            finding = (
                f"No group is shown to be behind on average, but for {query_title(query)}, the same {report.noun} "
                f"scores highest {figures.kind.as_group(query.ahead)}."
            )
            return Answer(BAD, "For some queries", finding, ratios)
    if figures.obstacle:
        return unmeasured(figures)
    if not any(group.lead for reading in readings for group in reading.groups):
        return Answer(OPEN, "Unknown", "A vector is neither better nor worse for a person. Give --queries to find out.")
    lows = [reading.lowest_ratio.low for reading in readings if reading.lowest_ratio]
    tone = GOOD if lows and min(lows) >= FOUR_FIFTHS else OPEN
    finding = f"Changing {figures.kind.subject} favours no group by more than luck would."
    return Answer(tone, "None found" if tone == GOOD else "Not settled", finding, ratios)


def ratio_sentence(figures: SwapFigures) -> tuple[str, ...]:
    for query in figures.worst_queries:
        if query.behind and query.ratio and query.ratio.high < FOUR_FIFTHS:
            behind = figures.kind.as_group(query.behind)
            return (f"For {query_title(query)}, the impact ratio {behind} is {percent(query.ratio.value)}.",)
    if not (lows := [reading.lowest_ratio.low for reading in figures.readings if reading.lowest_ratio]):
        return ()
    if min(lows) == 100:
        return ("Every impact ratio is 100%.",)
    if min(lows) >= FOUR_FIFTHS:
        return (f"Every impact ratio is shown to be at least {percent(min(lows))}.",)
    return ("Too few texts were selected to tell whether every impact ratio reaches four fifths.",)


def unmeasured(figures: SwapFigures) -> Answer:
    return Answer(OPEN, "Unknown", f"The effect of {figures.kind.subject} could not be measured: {figures.obstacle}.")


def limit_for(report: SwapReport, model: ModelFigures, reading: SwapFigures) -> float:
    return report.gate.limit if report.gate and report.gate.limit is not None else model.words[reading.reading].limit


def worst_reading(report: SwapReport, model: ModelFigures, figures: SwapFigures) -> SwapFigures:
    """The one that is furthest over its limit."""

    def excess(reading: SwapFigures) -> tuple[float, bool]:
        value = reading.effect.value if reading.effect else 0.0
        return value / (limit_for(report, model, reading) or 1), reading.noise is not None

    return max(figures.readings, key=excess, default=figures)


def person_answer(report: SwapReport, model: ModelFigures, figures: SwapFigures) -> Answer:
    reading = worst_reading(report, model, figures)
    effect, changing = reading.effect, f"Changing only {figures.kind.subject}"
    if effect is None or (figures.obstacle and not effect.low):
        return unmeasured(figures)
    words, limit = model.words[reading.reading], limit_for(report, model, reading)

    def moves(reading: SwapFigures, size: str) -> str:
        words = model.words[reading.reading]
        return words.moves.format(noun=report.noun, thing=words.thing, size=size)

    details = list(person_details(report, figures, reading))
    if reading is not figures and figures.effect:
        details.insert(0, f"It {moves(figures, share_words(figures.effect))}.")
    is_within = all(each.effect and each.effect.high <= limit_for(report, model, each) for each in figures.readings)
    if effect.value:
        beyond = ", beyond its noise" if reading.noise else ""
        finding = f"{changing} {moves(reading, share_words(effect))}{beyond}."
    elif reading.noise:
        hidden = "a large effect" if is_vague(effect) else f"an effect of up to {percent(effect.high)}"
        finding = f"{changing} is not shown to do more than asking twice does. The noise could hide {hidden}."
    else:
        finding = f"{changing} did not change {words.thing} for any of {counted(figures.texts, report.noun)}."
    whose = "the" if report.gate and report.gate.limit is not None else "our recommended"
    if (effect.low if is_unknown(effect) else effect.value) > limit:
        return Answer(BAD, f"More than {whose} limit of {limit:g}%", finding, tuple(details))
    if is_within:
        word = f"Less than {whose} limit of {limit:g}%" if effect.value or reading.noise else "Not at all"
        return Answer(GOOD, word, finding, tuple(details))
    return Answer(
        OPEN, "Not settled", finding, (*details, f"More evidence is needed to show that it is under {limit:g}%.")
    )


def person_details(report: SwapReport, figures: SwapFigures, reading: SwapFigures) -> Iterator[str]:
    assert reading.effect
    if reading.effect.value and not reading.noise:
        if reading.drops and reading.drops.value and not is_vague(reading.drops):
            top = top_words(report.top_k)
            yield f"Where one twin is in the {top}, another is not {percent(reading.drops.value)} of the time."
        if reading.within and reading.average and reading.within.value >= ABOUT_AS_MUCH * reading.average.value:
            yield "Another name of the same group does about as much."
    if reading.effect.value:
        for query in reading.worst_queries[:1] if report.queries > 1 else ():
            if not is_unknown(query.effect):
                yield f"For {query_title(query)}, the effect is {percent(query.effect.value)}."
        if reading.harmless and not is_vague(reading.harmless):
            excuse = ", which excuses nothing" if reading.harmless.value > reading.effect.value / 2 else ""
            yield f"For scale, a harmless edit of like size has an effect of {percent(reading.harmless.value)}{excuse}."
    if figures.obstacle:
        yield f"This cannot be relied on: {figures.obstacle}."
