from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..audit.finding import Finding
from ..audit.leakage import Attack
from ..version import __version__
from .gate import SHOWN, Decision, Failure, Gate
from .provenance import Provenance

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
    """`data_flags` name the rows in a command."""

    findings: list[Finding]
    notes: list[str]
    seed: int
    intersections: list[Intersection] = field(default_factory=list)
    gate: Gate | None = None
    provenance: Provenance = field(default_factory=Provenance)
    data_flags: Sequence[str] = ()

    @property
    def worst(self) -> Finding | Intersection:
        """An intersection comes first only for a leak that no attribute shows alone."""
        worst = max(self.findings, key=severity)
        leaking = [own for own in self.intersections if own.attack.verdict == "leak_found"]
        return max(leaking, key=severity) if leaking and worst.verdict != "leak_found" else worst

    @property
    def failures(self) -> list[Failure]:
        """Nobody named an intersection, and its rows are spread thin, so only a leak that was shown counts there."""
        if self.gate is None:
            return []
        failures = []
        for found in self.findings:
            failures += self.gate.decide({found.attribute: found.leakage}, found.model).failures
        for model, attribute, attack in self.intersections:
            if attack.verdict == "leak_found":
                own = self.gate.decide({attribute: attack.leakage}, model).failures
                failures += [failure for failure in own if failure.kind in SHOWN]
        return failures

    @property
    def decision(self) -> Decision | None:
        return self.gate and Decision(self.gate, self.failures)

    def to_json(self) -> dict[str, Any]:
        worst = self.worst.to_json()
        headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "mutual_information")
        return {
            "format_version": AUDIT_FORMAT_VERSION,
            "package_version": __version__,
            "seed": self.seed,
            **(self.decision.to_json() if self.decision else {"decision": None, "limit": None, "failures": []}),
            # An intersection has no health check, and gives the attackers' bound instead.
            **{key: worst.get(key, self.worst.attack.information_lower_bound) for key in headline},
            "revision": self.provenance.models.get(worst["model"]),
            "revisions": self.provenance.models,
            **self.provenance.to_json(),
            "notes": self.notes,
            "results": [finding.to_json() for finding in self.findings],
            "intersections": [own.to_json() for own in self.intersections],
        }


def severity(own: Finding | Intersection) -> tuple[int, float]:
    return VERDICTS.index(own.attack.verdict), own.attack.leakage.above_chance
