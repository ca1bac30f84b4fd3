"""Decides whether an audit's findings pass a limit. What was not measured does not pass."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..audit.exposure import PRECISION
from ..audit.leakage import Attack
from ..errors import UsageError, listed


class Failure(NamedTuple):
    """`kind` is leak, exposure, below_chance, too_few_rows, class_left_out or uncertain."""

    model: str
    attribute: str
    kind: str
    reason: str


@dataclass(frozen=True)
class Gate:
    """`limit` is in points above chance, and `max_exposure` in percent of the rows."""

    limit: float
    strict: bool = False
    max_exposure: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.limit < math.inf:
            raise UsageError(f"--max_leakage is in points above chance, such as 5, not {self.limit}.")
        if not 0 <= self.max_exposure <= 100:
            raise UsageError(f"--max_exposure is a percentage of the rows, such as 1, not {self.max_exposure}.")

    @classmethod
    def of(cls, limit: float | None, strict: bool, max_exposure: float) -> "Gate | None":
        if limit is None and (strict or max_exposure):
            raise UsageError("--strict and --max_exposure belong to a gate. Give its limit with --max_leakage.")
        return None if limit is None else cls(limit, strict, max_exposure)

    def objections(self, attack: Attack, is_intersection: bool) -> Iterator[tuple[str, str]]:
        """Nobody named an intersection, and its rows are spread thin, so only a leak that was shown counts there."""
        leakage, exposure, limit = attack.leakage, attack.exposure, f"the limit is {self.limit:g}"
        if is_intersection and attack.verdict != "leak_found":
            return
        if leakage.above_chance > self.limit:
            yield "leak", f"is {leakage.above_chance:+.1f} points from chance, and {limit}"
            return
        if leakage.is_far_below_chance:
            yield "below_chance", f"is {leakage.above_chance:+.1f} points from chance, so the opposite guess reads it"
        # A limit that allows such precision on average allows it on some rows.
        if exposure and exposure.share > self.max_exposure and leakage.chance + self.limit < 100 * PRECISION:
            whose = f", in {listed(exposure.by_class)}" if exposure.by_class else ""
            yield "exposure", f"can be read almost for certain on {exposure.share:.1f}% of rows{whose}"
        reach = leakage.strongest.high - leakage.chance
        if is_intersection:
            return
        if leakage.left_out:
            yield "class_left_out", f"was not measured for {listed(leakage.left_out)}, with too few rows"
        if not leakage.is_precise and (leakage.verdict != "leak_found" or reach > self.limit):
            rarest = min(attack.class_rows, key=attack.class_rows.__getitem__)
            rows = f"{leakage.rows:,}, and {attack.class_rows[rarest]:,} of {listed([rarest])}"
            yield "too_few_rows", f"has too few rows to tell: {rows}"
        elif self.strict and reach > self.limit:
            yield "uncertain", f"may be up to {reach:+.1f} points from chance, and {limit}"
