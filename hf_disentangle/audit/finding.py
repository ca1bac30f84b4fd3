"""The whole audit of one attribute in one set of vectors."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data.attribute import Attribute
from .attackers.ngrams import telling_words
from .geometry import main_plane, within_cluster_curve
from .leakage import Attack, Leakage, measure_leakage
from .mutual_information import HealthCheck, entropy
from .outliers import pulled_in
from .sample import Evidence, Sample, TooFewRows
from .splitting import one_per_group
from .task import TaskAudit, audit_task

REVEALING_PER_CLASS = 3


class RevealingText(NamedTuple):
    value: str
    confidence: float  # in percent
    text: str


@dataclass(frozen=True)
class Finding:
    """The fields after `task` are for the report's page. `to_json` leaves them out, so that it quotes no text."""

    model: str
    dimensions: int
    attribute: str
    attack: Attack
    health: HealthCheck
    within_cluster_curve: dict[int, float]
    task: TaskAudit | None
    y: np.ndarray
    plane: np.ndarray
    attacker_plane: np.ndarray
    revealing: list[RevealingText]
    words: dict[str, list[str]] | None = None  # by class, when the texts themselves were attacked

    @property
    def leakage(self) -> Leakage:
        return self.attack.leakage

    @property
    def verdict(self) -> str:
        return self.attack.verdict

    def judged(self, beyond_label: bool) -> Leakage | None:
        """The reading that a gate is to decide on."""
        return self.task.beyond_label if beyond_label and self.task else self.leakage

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "dimensions": self.dimensions,
            "attribute": self.attribute,
            **self.attack.to_json(),
            **asdict(self.health),
            "mutual_information_lower_bound": self.attack.information_lower_bound,
            "mutual_information_lower_bound_share": self.attack.information_lower_bound / entropy(self.y),
            "within_cluster_curve": {str(k): share for k, share in self.within_cluster_curve.items()},
            **({"task": self.task.to_json()} if self.task else {}),
            **({"telling_words": self.words} if self.words else {}),
        }


def audit_attribute(
    model: str,
    z: np.ndarray,
    attribute: Attribute,
    evidence: Evidence,
    sample: Sample,
    seed: int,
    tests: int = 1,
    quotes: bool = False,
) -> Finding:
    """Only with `quotes` does the finding hold any of the texts, or of their words."""
    numbers = None if attribute.numbers is None else attribute.numbers[sample.rows]
    attack = measure_leakage(z, sample, seed, in_full=True, numbers=numbers, tests=tests)
    rows, y, log_p = sample.rows[attack.scored], sample.y[attack.scored], attack.log_probabilities
    # A row's repeats, and its author's other rows, would be its nearest neighbours and always of its class.
    independent = np.sort(one_per_group(sample.groups[attack.scored]))
    if np.bincount(y[independent]).max() < 2:
        raise TooFewRows(f"The test set has one distinct row per class of {attribute.name!r}. Add rows.")
    scored = pulled_in(z[rows])[0]
    health = HealthCheck.of(scored[independent], y[independent], seed)
    task = audit_task(z, attribute, evidence, sample, seed, attack.leakage) if evidence.task else None

    if task and task.fairness.is_partial:
        attack.notes.append(
            f"Some values of {attribute.name} have no rows with some {task.label}. The gaps leave those pairs out, "
            "and are unknown where nothing is left to compare."
        )

    plane, attacker_plane = main_plane(scored), main_plane(log_p - log_p.mean(1, keepdims=True))
    if len(sample.classes) == 2:
        attacker_plane[:, 1] = plane[:, 0]
    revealing, quotes = [], quotes and attack.verdict == "leak_found"
    if quotes and evidence.texts is not None:
        for value, name in enumerate(sample.classes):
            members = independent[y[independent] == value]
            for row in members[np.argsort(-log_p[members, value])[:REVEALING_PER_CLASS]]:
                revealing.append(RevealingText(name, 100 * float(np.exp(log_p[row, value])), evidence.texts[rows[row]]))
    curve = within_cluster_curve(scored, seed)
    words = telling_words(sample.texts, sample) if sample.texts and quotes else None
    shown = (y, plane, attacker_plane, revealing, words)
    return Finding(model, z.shape[1], attribute.name, attack, health, curve, task, *shown)
