from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ..audit.finding import Finding
from ..audit.leakage import Attack
from ..version import __version__
from .gate import Failure, Gate

AUDIT_FORMAT_VERSION = 1
VERDICTS = ("none_found", "too_few_rows", "leak_found")  # from best to worst


class Intersection(NamedTuple):
    """An attack on the combinations of several attributes' values."""

    model: str
    attribute: str
    attack: Attack

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model, "attribute": self.attribute, **self.attack.to_json()}


@dataclass(frozen=True)
class AuditReport:
    """`revisions` has the commit of each model from the Hub. `data_flags` name the rows in a command."""

    findings: list[Finding]
    notes: list[str]
    seed: int
    intersections: list[Intersection] = field(default_factory=list)
    gate: Gate | None = None
    revisions: dict[str, str | None] = field(default_factory=dict)
    data_flags: Sequence[str] = ()

    @property
    def worst(self) -> Finding | Intersection:
        """An intersection comes first only for a leak that no attribute shows alone."""
        worst = max(self.findings, key=severity)
        leaking = [own for own in self.intersections if own.attack.verdict == "leak_found"]
        return max(leaking, key=severity) if leaking and worst.verdict != "leak_found" else worst

    @property
    def failures(self) -> list[Failure]:
        attacked: list[Finding | Intersection] = [*self.findings, *self.intersections]
        return [
            Failure(own.model, own.attribute, *objection)
            for own in attacked
            for objection in (self.gate.objections(own.attack, isinstance(own, Intersection)) if self.gate else ())
        ]

    @property
    def decision(self) -> str | None:
        return None if self.gate is None else "failed" if self.failures else "passed"

    def to_json(self) -> dict[str, Any]:
        worst = self.worst.to_json()
        headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "mutual_information")
        return {
            "format_version": AUDIT_FORMAT_VERSION,
            "package_version": __version__,
            "seed": self.seed,
            "decision": self.decision,
            **(asdict(self.gate) if self.gate else {"limit": None}),
            "failures": [failure._asdict() for failure in self.failures],
            # An intersection has no health check, and gives the attackers' bound instead.
            **{key: worst.get(key, self.worst.attack.information_lower_bound) for key in headline},
            "revision": self.revisions.get(worst["model"]),
            "revisions": self.revisions,
            "notes": self.notes,
            "results": [finding.to_json() for finding in self.findings],
            "intersections": [own.to_json() for own in self.intersections],
        }


def severity(own: Finding | Intersection) -> tuple[int, float]:
    return VERDICTS.index(own.attack.verdict), own.attack.leakage.above_chance
