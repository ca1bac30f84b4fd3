"""The whole audit of one attribute in one set of vectors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .geometry import main_plane, within_cluster_curve
from .leakage import measure_leakage
from .mutual_information import entropy, health_check
from .sample import Column, Evidence, TooFewRows, draw_sample
from .task import audit_task

REVEALING_PER_CLASS = 3


@dataclass
class Finding:
    """`figures` is fit for JSON and holds no text. The rest feeds the report."""

    figures: dict[str, Any]
    y: np.ndarray
    plane: np.ndarray
    attacker_plane: np.ndarray
    revealing: list[tuple[str, float, str]] = field(default_factory=list)


def audit_attribute(
    z: np.ndarray, column: Column, evidence: Evidence, rows: np.ndarray | None = None, seed: int = 0
) -> Finding:
    sample = draw_sample(z, column, evidence, seed, rows)
    leakage = measure_leakage(z, sample, seed)
    rows, y = sample.rows[leakage.scored], sample.y[leakage.scored]
    # A row's repeats, and its author's other rows, would be its nearest neighbours and always of its class.
    independent = np.sort(np.unique(sample.groups[leakage.scored], return_index=True)[1])
    if np.bincount(y[independent]).max() < 2:
        raise TooFewRows(f"The test set has one distinct row per class of {column.name!r}. Add rows.")
    information = health_check(z[rows[independent]], y[independent], seed)
    figures = {
        "attribute": column.name,
        **leakage.to_json(sample),
        **information,
        "mutual_information_lower_bound": leakage.information_lower_bound,
        "mutual_information_lower_bound_share": leakage.information_lower_bound / entropy(y),
        "within_cluster_curve": {str(k): share for k, share in within_cluster_curve(z[rows], seed).items()},
    }
    if evidence.task is not None:
        figures["task"] = audit_task(z, column, evidence, sample, seed)

    plane = main_plane(z[rows])
    attacker_plane = main_plane(leakage.log_probabilities - leakage.log_probabilities.mean(1, keepdims=True))
    if len(sample.classes) == 2:
        attacker_plane[:, 1] = plane[:, 0]
    finding = Finding(figures, y, plane, attacker_plane)
    if evidence.texts is not None and leakage.verdict == "leak_found":
        for value, name in enumerate(sample.classes):
            members = independent[y[independent] == value]
            for row in members[np.argsort(-leakage.log_probabilities[members, value])[:REVEALING_PER_CLASS]]:
                confidence = 100 * float(np.exp(leakage.log_probabilities[row, value]))
                finding.revealing.append((name, confidence, evidence.texts[rows[row]]))
    return finding
