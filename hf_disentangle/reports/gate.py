"""The one rule by which every command passes or fails a limit. A pass has to be shown."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from ..errors import UsageError

SPARE_MARGIN = 1.5  # in advice on rows, since the next reading may be an unlucky one
#: The kinds of failure that show the limit to be broken. The others leave it open.
SHOWN = ("leak", "exposure", "below_chance", "effect", "ratio", "query")


class Unmeasured(NamedTuple):
    """`reason` completes "... could not be measured: "."""

    reason: str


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
        return {"decision": self.name, **asdict(self.gate), "failures": [each._asdict() for each in self.failures]}


@dataclass(frozen=True)
class Gate:
    """`limit` is in points above chance, and `max_exposure` in percent of the rows.

    Unless `strict` is turned off, what the interval still allows is judged, and not only the reading.
    """

    limit: float
    strict: bool = True
    max_exposure: float = 0.0

    @classmethod
    def of(
        cls, limit: float | None, strict: bool = True, max_exposure: float = 0.0, flag: str = "--max_leakage"
    ) -> Self | None:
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

    def decide(self, measurements: Mapping[str, object], model: str = "") -> Decision:
        """By attribute, or by whatever else was measured. None stands for too few rows to measure at all."""
        named = measurements or {"The result": Unmeasured("there was nothing to measure")}
        return Decision(self, [Failure(model, name, *why) for name in named for why in self.objections(named[name])])

    def objections(self, measured: object) -> Iterable[Objection]:
        if measured is None:
            return [("too_few_rows", "has too few rows to be measured at all")]
        if isinstance(measured, Unmeasured):
            return [("not_measured", f"could not be measured: {measured.reason}")]
        return self.objections_to(measured)

    def objections_to(self, measured: Any, /) -> Iterator[Objection]:
        """Each kind of measurement has a subclass that says when it fails."""
        raise NotImplementedError


def rounded_up(count: float) -> int:
    """To two figures."""
    step = 10 ** max(0, len(str(int(count))) - 2)
    return math.ceil(count / step) * step
