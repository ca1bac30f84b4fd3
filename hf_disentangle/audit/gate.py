"""What the gate objects to in a leakage."""

from collections.abc import Iterator

from ..errors import listed
from ..reports.gate import SPARE_MARGIN, Gate, Objection, rounded_up
from .exposure import PRECISION
from .leakage import Leakage
from .sample import MOST_AUDITED_ROWS

SURELY_CAUGHT = 2.0  # points over the limit: the attackers must have had rows enough to see such a leak


class LeakageGate(Gate):
    def objections_to(self, leakage: Leakage) -> Iterator[Objection]:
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
