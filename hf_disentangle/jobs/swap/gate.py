"""When a swap test passes. A pass has to be shown, by every reading, for every group and every query."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...metrics.swaps.figures import Figure, ReadingWords, SwapFigures
from ...metrics.swaps.rankings import FEWEST_TO_JUDGE
from ...reports.gate import SHOWN, SPARE_MARGIN, Failure, Objection, rounded_up
from .phrases import effect_words, is_unknown, percent

FOUR_FIFTHS = 80.0
#: A group that is behind, and measures this many times as far below 100 as the rule allows, is no pass.
FAR_OVER = 1.5
#: A query has few texts, so it need not be shown to keep the limit. Near the limit, it must be shown not far over.
QUERY_MARGIN = 0.25
MOST_GROWTH = 1000  # times the texts; beyond that, advice to add texts is no help


@dataclass(frozen=True)
class SwapGate:
    """`limit` is for every effect, and `min_ratio` for every impact ratio. Either may be None."""

    limit: float | None
    min_ratio: float | None
    strict: bool = True
    repeats: int = 1

    def objections(self, figures: SwapFigures, words: Mapping[str, ReadingWords]) -> Iterator[Objection]:
        """Each reason completes "Changing the name ..."."""
        is_measured = not figures.obstacle and bool(figures.readings)
        if not is_measured:
            yield "not_measured", f"could not be measured: {figures.obstacle}", None
        elif self.min_ratio is not None and not any(reading.lowest_ratio for reading in figures.readings):
            yield "not_measured", "has no impact ratio, since nothing is selected; give --queries or --threshold", None
        for reading in figures.readings:
            judged = f" (judged on {words[reading.reading].thing})" if figures.other_readings else ""
            for check in (self.of_groups, self.of_query_ratios, self.of_effect, self.of_queries):
                for objection in check(reading):
                    failure = Failure("", "", *objection)
                    if is_measured or failure.kind in SHOWN:
                        yield failure.kind, failure.reason + judged, failure.rows_needed

    @property
    def least_ratio(self) -> tuple[float, str]:
        """That which no group may be shown to fall below, and its name."""
        if self.min_ratio and self.min_ratio > FOUR_FIFTHS:
            return self.min_ratio, f"the limit of {self.min_ratio:g}"
        return FOUR_FIFTHS, "four fifths"

    def of_query_ratios(self, figures: SwapFigures) -> Iterator[Objection]:
        least, rule = self.least_ratio
        for query in figures.worst_queries:
            if query.behind and query.ratio and query.ratio.high < least:
                found = f"gives an impact ratio of {percent(query.ratio.value)} {figures.kind.as_group(query.behind)}"
                yield "ratio", f"{found} on query {query.row:,}, which is shown to be below {rule}"

    def of_effect(self, figures: SwapFigures) -> Iterator[Objection]:
        effect, limit = figures.effect, self.limit
        if effect is None or limit is None:
            return
        if math.isnan(effect.value) or math.isnan(effect.high):
            yield "not_measured", "could not be measured"
        elif figures.noise:
            yield from self.of_noisy_effect(figures, effect, limit)
        elif effect.value > limit:
            kind = "uncertain" if is_unknown(effect) and effect.low <= limit else "effect"
            yield kind, f"has {effect_words(effect)}, and the limit is {limit:g}"
        elif self.strict and effect.high > limit:
            needed = texts_needed(figures.texts, effect.high - effect.value, limit - effect.value)
            remedy = "it is too near to settle"
            if needed:
                remedy = f"about {needed:,} texts would settle it, not {figures.texts:,}"
            yield "uncertain", f"may have an effect of {effect.high:.1f}%, and the limit is {limit:g}: {remedy}", needed

    def of_noisy_effect(self, figures: SwapFigures, effect: Figure, limit: float) -> Iterator[Objection]:
        if effect.low > limit:
            yield "effect", f"has {effect_words(effect)} beyond the model's noise, and the limit is {limit:g}"
        elif effect.high > limit:
            # What noise can hide is a square, which falls with the repeats and with the root of the texts.
            growth = SPARE_MARGIN * (effect.high / limit) ** 2 if limit else math.inf
            more = (SPARE_MARGIN * ((figures.noise_margin or 0) / limit) ** 2) ** 2 if limit else math.inf
            needed = rounded_up(figures.texts * more) if 1 < more < MOST_GROWTH and not effect.low else None
            remedies = [f"--repeats {rounded_up(self.repeats * growth)}"] if growth < MOST_GROWTH else []
            remedies += [f"about {needed:,} texts"] if needed else []
            remedy = f"{', or '.join(remedies)} would settle it" if remedies else "no number of repeats would settle it"
            hidden = f"its noise could hide an effect of {effect.high:.1f}%, and the limit is {limit:g}"
            yield "noise", f"could not be measured: the model is random, {hidden}; {remedy}", needed

    def of_groups(self, figures: SwapFigures) -> Iterator[Objection]:
        (least, rule), worst, lowest = self.least_ratio, figures.least_selected, figures.lowest_ratio
        if worst and (ratio := worst.ratio) and (ratio.high < least or 100 - ratio.value > FAR_OVER * (100 - least)):
            found = f"gives an impact ratio of {percent(ratio.value)} {figures.kind.as_group(worst.name)}"
            if ratio.high < least:
                yield "ratio", f"{found}, which is shown to be below {rule}"
            else:
                yield "uncertain", f"{found}, which is far below {rule}, though too few texts are selected to be sure"
        elif self.min_ratio is not None and lowest and (lowest.low if self.strict else lowest.value) < self.min_ratio:
            needed = texts_needed(figures.texts, lowest.value - lowest.low, lowest.value - self.min_ratio)
            remedy = f"about {needed:,} texts would settle it" if needed else "more texts may settle it"
            if figures.label is None:  # of scores, and no decision
                remedy += ". Where few texts are selected, a larger --top_k helps too"
            else:
                remedy += ". Where few texts get a label, --favourable_label or another --threshold helps too"
            doubt = f"is not shown to keep every impact ratio at {self.min_ratio:g}% or more"
            yield "uncertain", f"{doubt}: {remedy}", needed

    def of_queries(self, figures: SwapFigures) -> Iterator[Objection]:
        if (limit := self.limit) is None or not figures.effect or figures.effect.value > limit:
            return
        for query in figures.worst_queries:
            effect = query.effect
            found = f"has {effect_words(effect)} on query {query.row:,}"
            if effect.low > limit:
                yield "query", f"{found}, which is shown to be over the limit of {limit:g}"
            elif (
                self.strict
                and query.texts >= FEWEST_TO_JUDGE
                and effect.value > (1 - QUERY_MARGIN) * limit
                and effect.high > (1 + QUERY_MARGIN) * limit
            ):
                doubt = f"{found}, which may be well over the limit of {limit:g}"
                yield "uncertain", f"{doubt}; a larger --top_k tests more texts for it"


def texts_needed(texts: int, margin: float, room: float) -> int | None:
    """For an interval's margin to fit into the room between its figure and the limit."""
    growth = (SPARE_MARGIN * margin / room) ** 2 if room > 0 else math.inf
    return rounded_up(texts * growth) if growth < MOST_GROWTH else None
