from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..audit.intervals import Estimate
from ..audit.leakage import Leakage
from .audit import AuditReport
from .fair import Advice, worst_verdict

ERASER_RESULTS_VERSION = 1


@dataclass(frozen=True)
class Reading:
    """One set of vectors, on held-out rows. An attribute with too few rows has no leakage."""

    name: str
    width: int
    leakage: dict[str, Leakage | None]
    neighbours: float  # within each value of the attributes
    all_neighbours: float
    probe: Estimate | None = None
    strength: float | None = None  # an eraser's setting

    @property
    def is_conclusive(self) -> bool:
        return all(own and own.is_precise for own in self.leakage.values())

    def excess(self, caution: float = 0.0) -> float:
        """The worst attribute's points above chance, plus a share of its interval's margin."""
        return max(
            (own.above_chance + caution * own.strongest.margin for own in self.leakage.values() if own), default=0
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "width": self.width,
            **({} if self.strength is None else {"strength": self.strength}),
            "neighbours_kept": self.neighbours,
            "neighbours_kept_among_all_rows": self.all_neighbours,
            "attributes": {
                name: own.to_json() if own else {"verdict": "too_few_rows"} for name, own in self.leakage.items()
            },
            **(self.probe.to_json("probe_accuracy") if self.probe else {}),
        }


@dataclass(frozen=True)
class Comparison:
    """The same rows as they came, after LEACE, and after each eraser."""

    rows: int
    before: Reading
    leace: Reading
    erasers: list[Reading]


class NeighbourExample(NamedTuple):
    text: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class EraserResults:
    """`examples` hold users' text, so `to_json` and the card leave them out."""

    attributes: list[str]
    fit_rows: int
    width: int
    strength: float
    fitted_neighbours: float  # kept among the fitted rows
    final: Comparison | None = None
    frontier: Comparison | None = None
    budget: float | None = None
    label: str | None = None
    advice: list[Advice] = field(default_factory=list)
    examples: list[NeighbourExample] = field(default_factory=list)
    audit: AuditReport | None = None
    strict: bool = False

    @property
    def verdict(self) -> str | None:
        if self.budget is None or self.final is None:
            return None
        after = self.final.erasers[0]
        verdict = worst_verdict(after.leakage.values(), self.budget, self.strict)
        return "too_few_rows" if verdict == "met" and not after.is_conclusive else verdict

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            "format_version": ERASER_RESULTS_VERSION,
            "attributes": self.attributes,
            "fit_rows": self.fit_rows,
            "width": self.width,
            "strength": self.strength,
            "neighbours_kept_among_fitted_rows": self.fitted_neighbours,
        }
        if final := self.final:
            readings = {"before": final.before, "leace": final.leace, "after": final.erasers[0]}
            stored |= {"rows": final.rows} | {key: reading.to_json() for key, reading in readings.items()}
        if frontier := self.frontier:
            stored["frontier"] = {
                "rows": frontier.rows,
                "before": frontier.before.to_json(),
                "leace": frontier.leace.to_json(),
                "erasers": [reading.to_json() for reading in frontier.erasers],
            }
        if self.verdict:
            stored |= {"leakage_budget": self.budget, "verdict": self.verdict}
        return stored | {"advice": [item.to_json() for item in self.advice]}
