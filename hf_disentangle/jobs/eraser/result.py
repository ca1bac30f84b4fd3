import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...audit.gate import LeakageGate
from ...audit.intervals import Estimate
from ...audit.leakage import Leakage
from ...audit.result import AuditReport
from ...erasure.neighbours import COLLAPSED
from ...erasure.settings import MapSettings
from ...reports.gate import Decision, Unmeasured
from ...reports.provenance import Provenance
from ..fair.result import Advice

ERASER_RESULTS_VERSION = 1
BEFORE, LEACE, NETWORK, SAVED = "Before", "LEACE", "Network", "This eraser"
#: By attribute. One with too few rows has no leakage.
Readings = dict[str, Leakage | None]


def worst_side(sides: dict[str, Readings]) -> Readings:
    def severity(leakage: Leakage | None) -> float:
        return leakage.above_chance if leakage else math.inf

    names = next(iter(sides.values()), {})
    return {name: max((side[name] for side in sides.values()), key=severity) for name in names}


def readings_json(readings: Readings) -> dict[str, Any]:
    return {name: leakage.to_json() if leakage else {"verdict": "too_few_rows"} for name, leakage in readings.items()}


@dataclass(frozen=True)
class Reading:
    """One set of vectors, on held-out rows. The `sides` are the encoder's; where it has only one, its name is empty."""

    name: str
    width: int
    sides: dict[str, Readings]
    neighbours: float  # within each value of the attributes
    all_neighbours: float
    probe: Estimate | None = None
    settings: MapSettings | None = None  # an eraser's
    sides_beyond_label: dict[str, Readings] = field(default_factory=dict)

    @property
    def leakage(self) -> Readings:
        return worst_side(self.sides)

    @property
    def beyond_label(self) -> Readings:
        return worst_side(self.sides_beyond_label)

    @property
    def is_conclusive(self) -> bool:
        return all(leakage and leakage.is_precise for leakage in self.leakage.values())

    def excess(self, caution: float = 0.0, beyond_label: bool = False) -> float:
        """The worst attribute's points above chance, plus a share of its interval's margin."""
        readings = (self.beyond_label if beyond_label else self.leakage).values()
        excesses = (leakage.above_chance + caution * leakage.strongest.margin for leakage in readings if leakage)
        return max(excesses, default=0)

    def to_json(self) -> dict[str, Any]:
        return {
            "width": self.width,
            **settings_json(self.settings),
            "neighbours_kept": self.neighbours,
            "neighbours_kept_among_all_rows": self.all_neighbours,
            "attributes": readings_json(self.leakage),
            **({"beyond_label": readings_json(self.beyond_label)} if self.beyond_label else {}),
            **({} if "" in self.sides else {"sides": {name: readings_json(side) for name, side in self.sides.items()}}),
            **(self.probe.to_json("probe_accuracy") if self.probe else {}),
        }


def settings_json(settings: MapSettings | None) -> dict[str, Any]:
    return {} if settings is None else {"method": settings.method, "strength": settings.strength}


@dataclass(frozen=True)
class Budget:
    """The gate decides on the leakage. An eraser that gets there by losing the neighbours has missed all the same."""

    gate: LeakageGate
    min_neighbours: float = COLLAPSED
    beyond_label: bool = False

    def decide(self, reading: Reading | None) -> Decision:
        if reading is None:
            return self.gate.decide({"The eraser": Unmeasured("it has not been audited")})
        sides = reading.sides_beyond_label if self.beyond_label else reading.sides
        failures = [failure for name, side in sides.items() for failure in self.gate.decide(side, name).failures]
        return Decision(self.gate, failures)

    def verdict(self, reading: Reading | None) -> str:
        return "missed" if reading and reading.neighbours < self.min_neighbours else self.decide(reading).verdict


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
    settings: MapSettings = field(default_factory=MapSettings)
    is_chosen: bool = False  # whether the method was left to the run
    width: int = 0
    fitted_neighbours: float = 0.0  # kept among the fitted rows
    label: str | None = None
    sides: list[str] = field(default_factory=list)  # if the encoder has several
    is_packed: bool = False
    oldest_release: str | None = None  # of sentence-transformers, that loads the folder
    provenance: Provenance = field(default_factory=Provenance)
    final: Comparison | None = None
    passed_over: Reading | None = None  # the network, where LEACE did better
    frontier: Comparison | None = None
    budget: Budget | None = None
    advice: list[Advice] = field(default_factory=list)
    examples: list[NeighbourExample] = field(default_factory=list)
    audit: AuditReport | None = None

    @property
    def after(self) -> Reading | None:
        return self.final.erasers[0] if self.final else None

    @property
    def verdict(self) -> str | None:
        return self.budget.verdict(self.after) if self.budget else None

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            "format_version": ERASER_RESULTS_VERSION,
            "attributes": self.attributes,
            "fit_rows": self.fit_rows,
            "width": self.width,
            **settings_json(self.settings),
            "label": self.label,
            **self.provenance.to_json(),
            "neighbours_kept_among_fitted_rows": self.fitted_neighbours,
        }
        if final := self.final:
            readings = {"before": final.before, "leace": final.leace, "after": final.erasers[0]}
            readings |= {"network": self.passed_over} if self.passed_over else {}
            stored |= {"rows": final.rows} | {key: reading.to_json() for key, reading in readings.items()}
        if frontier := self.frontier:
            stored["frontier"] = {
                "rows": frontier.rows,
                "before": frontier.before.to_json(),
                "leace": frontier.leace.to_json(),
                "erasers": [reading.to_json() for reading in frontier.erasers],
            }
        if budget := self.budget:
            stored |= {"leakage_budget": budget.gate.limit, "min_neighbours": budget.min_neighbours}
            stored |= {"verdict": self.verdict, "failures": budget.decide(self.after).to_json()["failures"]}
        return stored | {"advice": [item.to_json() for item in self.advice]}
