"""The one rule by which every command passes or fails a limit. A pass has to be shown."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..audit.exposure import PRECISION
from ..audit.leakage import Leakage
from ..audit.sample import MOST_AUDITED_ROWS
from ..errors import UsageError, listed

SURELY_CAUGHT = 2.0  # points over the limit: the attackers must have had rows enough to see such a leak
SPARE_MARGIN = 1.5  # in advice on rows, since the next reading may be an unlucky one
#: The kinds of failure that show the limit to be broken. The others leave it open.
SHOWN = ("leak", "exposure", "below_chance", "effect")


class Effect(NamedTuple):
    """A figure in percent for which less is better, with the upper end of its interval, from `rows` of `unit`."""

    value: float
    high: float
    rows: int
    unit: str = "rows"


class Unmeasured(NamedTuple):
    """`reason` completes "... could not be measured: "."""

    reason: str


#: None stands for too few rows to measure at all.
Measurement = Leakage | Effect | Unmeasured | None


class Failure(NamedTuple):
    """`reason` completes a sentence that begins with the attribute. `rows_needed` would about settle a doubt."""

    model: str
    attribute: str
    kind: str
    reason: str
    rows_needed: int | None = None

    def __str__(self) -> str:
        return f"{self.attribute}{f' in {self.model}' if self.model else ''} {self.reason}."


Objection = tuple[str, str] | tuple[str, str, int | None]


@dataclass(frozen=True)
class Decision:
    gate: "Gate"
    failures: list[Failure]

    @property
    def name(self) -> str:
        return "failed" if self.failures else "passed"

    @property
    def verdict(self) -> str:
        """The same decision in a budget's words."""
        if any(failure.kind in SHOWN for failure in self.failures):
            return "missed"
        return "too_few_rows" if self.failures else "met"

    def to_json(self) -> dict[str, Any]:
        return {"decision": self.name, **asdict(self.gate), "failures": [own._asdict() for own in self.failures]}


@dataclass(frozen=True)
class Gate:
    """`limit` is in points above chance, or in percent for an `Effect`. `max_exposure` is in percent of the rows.

    Unless `strict` is turned off, what the interval still allows is judged, and not only the reading.
    """

    limit: float
    strict: bool = True
    max_exposure: float = 0.0

    @classmethod
    def of(
        cls, limit: float | None, strict: bool = True, max_exposure: float = 0.0, flag: str = "--max_leakage"
    ) -> "Gate | None":
        """From a user's settings. `flag` is the one that gave the limit."""
        if limit is None:
            if max_exposure:
                raise UsageError(f"--max_exposure belongs to a gate. Give its limit with {flag}.")
            return None
        if not 0 <= limit < math.inf:
            raise UsageError(f"{flag} is in percentage points, such as 5, not {limit}.")
        if not 0 <= max_exposure <= 100:
            raise UsageError(f"--max_exposure is a percentage of the rows, such as 1, not {max_exposure}.")
        return cls(limit, strict, max_exposure)

    def decide(self, measurements: Mapping[str, Measurement], model: str = "") -> Decision:
        """By attribute, or by whatever else was measured."""
        named = measurements or {"The result": Unmeasured("there was nothing to measure")}
        return Decision(self, [Failure(model, name, *own) for name in named for own in self.objections(named[name])])

    def objections(self, measured: Measurement) -> Iterator[Objection]:
        match measured:
            case None:
                yield "too_few_rows", "has too few rows to be measured at all"
            case Unmeasured(reason):
                yield "not_measured", f"could not be measured: {reason}"
            case Effect():
                yield from self.objections_to_effect(measured)
            case Leakage():
                yield from self.objections_to_leakage(measured)

    def objections_to_effect(self, effect: Effect) -> Iterator[Objection]:
        value, high, rows, unit = effect
        if math.isnan(value) or math.isnan(high):
            yield "not_measured", "could not be measured"
        elif value > self.limit:
            yield "effect", f"has an effect of {value:.1f}%, and the limit is {self.limit:g}"
        elif self.strict and high > self.limit:
            growth = (SPARE_MARGIN * (high - value) / (self.limit - value)) ** 2 if value < self.limit else math.inf
            needed = rounded_up(rows * growth) if growth < 1000 else None
            remedy = f"about {needed:,} {unit} would settle it, not {rows:,}" if needed else "it is too near to settle"
            yield "uncertain", f"may have an effect of {high:.1f}%, and the limit is {self.limit:g}: {remedy}", needed

    def objections_to_leakage(self, leakage: Leakage) -> Iterator[Objection]:
        exposure, points = leakage.exposure, f"{leakage.above_chance:+.1f} points from chance"
        is_over = leakage.above_chance > self.limit
        if is_leak := is_over and (leakage.is_precise or leakage.verdict == "leak_found"):
            yield "leak", f"is {points}, and the limit is {self.limit:g}"
        elif leakage.is_far_below_chance:
            yield "below_chance", f"is {points}, so the opposite guess reads it"
        # A limit that allows such precision on average allows it on some rows.
        elif exposure and exposure.share > self.max_exposure and leakage.chance + self.limit < 100 * PRECISION:
            whose = f", in {listed(exposure.by_class)}" if exposure.by_class else ""
            yield "exposure", f"can be read almost for certain on {exposure.share:.1f}% of rows{whose}"
        for obstacle in leakage.obstacles:
            yield "not_measured", f"could not be measured: {obstacle}"
        if is_leak:
            return
        if leakage.left_out:
            yield "class_left_out", f"was not measured for {listed(leakage.left_out)}, with too few rows"
        if self.strict and leakage.looks_fitted:
            yield "fitted_rows", "reads too low here: its classes' means match as on the rows that fitted an eraser"
        if self.strict and leakage.above_chance + leakage.lookup_gain > self.limit >= leakage.above_chance:
            by_table = f"{leakage.lookup_gain:.1f} points more by a table of the equal vectors"
            yield "equal_vectors", f"is read {by_table}, which is a leak unless they are copies of one text"
        if leakage.obstacles or leakage.is_far_below_chance:
            return
        reach = min(max(leakage.above_chance, 0) + leakage.strongest.margin, 100 - leakage.chance)
        is_vague = not leakage.is_precise and (leakage.verdict != "leak_found" or reach > self.limit)
        if is_vague or (self.strict and reach > self.allowance(leakage)):
            yield self.doubt(leakage, reach, is_vague)

    def allowance(self, leakage: Leakage, growth: float = 1.0) -> float:
        """The most that a reading's interval may reach. With few rows for the width, a leak reads lower than it is."""
        if leakage.chance + self.limit + SURELY_CAUGHT >= 100:
            return self.limit
        return min(self.limit, leakage.would_read(self.limit + SURELY_CAUGHT, growth))

    def doubt(self, leakage: Leakage, reach: float, is_vague: bool) -> Objection:
        needed = self.rows_needed(leakage)
        remedy = f"about {needed:,} rows would settle it" if needed else "it is too near the limit for more to settle"
        if is_vague:
            rarest = f", {leakage.rarest[1]:,} of them {listed(leakage.rarest[:1])}" if leakage.rarest else ""
            return "too_few_rows", f"has too few rows to tell ({leakage.rows:,}{rarest}): {remedy}", needed
        cause = f"may be up to {reach:+.1f} points from chance on {leakage.rows:,} rows"
        if reach <= self.limit:
            cause = f"could hide a leak from {leakage.fit_rows:,} rows in {leakage.width:,} dimensions"
        return "uncertain", f"{cause}, and the limit is {self.limit:g}: {remedy}", needed

    def rows_needed(self, leakage: Leakage) -> int | None:
        """If the reading stays as it is. One that is mere noise is taken as chance."""
        reading = leakage.above_chance if leakage.is_precise or leakage.verdict == "leak_found" else 0.0
        growth = 1.2
        while leakage.rows * growth <= MOST_AUDITED_ROWS:
            margin = leakage.strongest.margin / growth**0.5
            is_shown = max(reading, 0) + SPARE_MARGIN * margin <= self.allowance(leakage, growth)
            if is_shown and margin < leakage.WIDEST_CONCLUSIVE_MARGIN:
                return rounded_up(leakage.rows * growth)
            growth *= 1.1
        return None


def rounded_up(count: float) -> int:
    """To two figures."""
    step = 10 ** max(0, len(str(int(count))) - 2)
    return math.ceil(count / step) * step
