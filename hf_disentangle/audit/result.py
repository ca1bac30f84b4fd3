from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..reports.gate import SHOWN, Decision, Failure
from ..reports.provenance import Provenance
from ..version import __version__
from .finding import Finding
from .gate import LeakageGate
from .leakage import Attack, Leakage
from .masks import Mask

AUDIT_FORMAT_VERSION = 1
AUDIT_JOB, TRAINING_JOB = "audit", "training"
VERDICTS = ("none_found", "too_few_rows", "leak_found")  # from best to worst


class Intersection(NamedTuple):
    """An attack on the combinations of several attributes' values."""

    model: str
    attribute: str
    attack: Attack
    beyond_label: Leakage | None = None

    def to_json(self) -> dict[str, Any]:
        beyond = {"beyond_label": self.beyond_label.to_json()} if self.beyond_label else {}
        return {"model": self.model, "attribute": self.attribute, **self.attack.to_json(), **beyond}


@dataclass(frozen=True)
class Origin:
    """What made some vectors, which decides the advice. `flags` say how a command is to read their rows."""

    kind: Literal["encoder", "vectors", "erased", "texts", "trained"] = "trained"
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class AuditReport:
    """With `beyond_label`, the gate judges the readings within the task's labels."""

    findings: list[Finding]
    notes: list[str]
    seed: int
    intersections: list[Intersection] = field(default_factory=list)
    gate: LeakageGate | None = None
    provenance: Provenance = field(default_factory=Provenance)
    origins: Mapping[str, Origin] = field(default_factory=dict)
    beyond_label: bool = False
    job: str = TRAINING_JOB
    mask: Mask | None = None

    def source_of(self, name: str) -> str:
        """The model or file behind a finding, whose name may add in brackets how that was read."""
        sources = (*self.origins, *self.provenance.models)
        return max((source for source in sources if f"{name} (".startswith(f"{source} (")), key=len, default=name)

    @property
    def worst(self) -> Finding | Intersection:
        """An intersection comes first only for a leak that no attribute shows alone."""
        worst = max(self.findings, key=severity)
        leaking = [joint for joint in self.intersections if joint.attack.verdict == "leak_found"]
        return max(leaking, key=severity) if leaking and worst.verdict != "leak_found" else worst

    @property
    def failures(self) -> list[Failure]:
        """Nobody named an intersection, and its rows are spread thin, so only a leak that was shown counts there."""
        if self.gate is None:
            return []
        failures = []
        for found in self.findings:
            failures += self.gate.decide({found.attribute: found.judged(self.beyond_label)}, found.model).failures
        for model, attribute, attack, beyond in self.intersections:
            if (judged := beyond if self.beyond_label else attack.leakage) and judged.verdict == "leak_found":
                objections = self.gate.decide({attribute: judged}, model).failures
                failures += [failure for failure in objections if failure.kind in SHOWN]
        return failures

    @property
    def decision(self) -> Decision | None:
        return Decision(self.gate, self.failures) if self.gate else None

    def to_json(self) -> dict[str, Any]:
        worst = self.worst.to_json()
        headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "mutual_information")
        return {
            "format_version": AUDIT_FORMAT_VERSION,
            "package_version": __version__,
            "job": self.job,
            "seed": self.seed,
            "judged": "beyond_label" if self.beyond_label else "leakage",
            **(self.decision.to_json() if self.decision else {"decision": None, "limit": None, "failures": []}),
            # An intersection has no health check, and gives the attackers' bound instead.
            **{key: worst.get(key, self.worst.attack.information_lower_bound) for key in headline},
            "mask": self.mask and self.mask.to_json(),
            "revision": self.provenance.models.get(self.source_of(worst["model"])),
            "revisions": self.provenance.models,
            **self.provenance.to_json(),
            "notes": self.notes,
            "results": [finding.to_json() for finding in self.findings],
            "intersections": [joint.to_json() for joint in self.intersections],
        }


def severity(found: Finding | Intersection) -> tuple[int, float]:
    return VERDICTS.index(found.attack.verdict), found.attack.leakage.above_chance
