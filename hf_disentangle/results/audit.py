from dataclasses import dataclass
from typing import Any

from ..audit.finding import Finding
from ..version import __version__

AUDIT_FORMAT_VERSION = 1


@dataclass(frozen=True)
class AuditReport:
    findings: list[Finding]
    notes: list[str]
    seed: int

    @property
    def worst(self) -> Finding:
        return max(self.findings, key=lambda finding: finding.leakage.above_chance)

    def to_json(self) -> dict[str, Any]:
        worst = self.worst.to_json()
        headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "mutual_information")
        return {
            "format_version": AUDIT_FORMAT_VERSION,
            "package_version": __version__,
            "seed": self.seed,
            **{key: worst[key] for key in headline},
            "notes": self.notes,
            "results": [finding.to_json() for finding in self.findings],
        }
