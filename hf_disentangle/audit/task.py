"""The part of an audit that needs a task label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..columns.attribute import Attribute
from .attackers.linear import probe
from .fairness import Fairness, measure_fairness
from .intervals import Estimate, balanced_accuracy
from .leakage import Attack, measure_leakage, plan_splits
from .sample import Evidence, Sample, TooFewRows, draw_sample


@dataclass(frozen=True)
class TaskAudit:
    """`within_label` has no attack for a label with too few rows. `label_rows` counts every label's."""

    label: str
    within_label: dict[str, Attack | None]
    label_rows: dict[str, int]
    label_alone: Estimate
    by_linear_probe: bool
    rows: int
    fairness: Fairness

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "within_label": {
                name: attack.to_json() if attack else {"verdict": "too_few_rows", "rows": self.label_rows[name]}
                for name, attack in self.within_label.items()
            },
            "label_alone": self.label_alone.to_json("leakage"),
            "predictions": "linear_probe" if self.by_linear_probe else "given",
            "rows": self.rows,
            **self.fairness.to_json(),
        }


def audit_task(z: np.ndarray, attribute: Attribute, evidence: Evidence, sample: Sample, seed: int) -> TaskAudit:
    task = evidence.task
    assert task is not None
    labels = task.ids[sample.rows]
    within, label_rows = dict[str, Attack | None](), {}
    for value in np.unique(labels[labels >= 0]):
        label_rows[task.values[value]] = int(np.sum(labels == value))
        try:
            part = draw_sample(z, attribute, evidence, seed, sample.rows[labels == value])
            within[task.values[value]] = measure_leakage(z, part, seed)
        except TooFewRows:
            within[task.values[value]] = None

    if evidence.predictions is None:
        probed = draw_sample(z, task, evidence, seed, sample.rows)
        fitted = measure_leakage(z, probed, seed, {"linear": probe})
        # The attacker weights classes equally, and a task's classifier would not.
        winners = (fitted.log_probabilities + np.log(np.bincount(probed.y))).argmax(1)
        predictions = np.full(len(z), -1)
        predictions[probed.rows[fitted.scored]] = np.unique(task.ids[probed.rows])[winners]
    else:
        predictions = evidence.predictions
    judged = (predictions[sample.rows] >= 0) & (labels >= 0) & (True if sample.is_test is None else sample.is_test)
    if not judged.any():
        raise TooFewRows(f"No scored row has both a {task.name} and a prediction. Fill those columns.")
    fairness = measure_fairness(
        predictions[sample.rows][judged], labels[judged], sample.y[judged], sample.groups[judged], sample.classes, seed
    )
    alone, probed_here = label_alone(labels, sample, seed), evidence.predictions is None
    return TaskAudit(task.name, within, label_rows, alone, probed_here, int(judged.sum()), fairness)


def label_alone(labels: np.ndarray, sample: Sample, seed: int) -> Estimate:
    """The leakage of a representation that holds the task's label and nothing else."""
    y, labels, crossed = sample.y, labels + 1, sample.is_test is None
    predicted = np.full(len(y), -1)
    for split in plan_splits(y, sample.groups, sample.is_test, seed)[0 if crossed else 1 :]:
        table = np.zeros((labels.max() + 1, y.max() + 1))
        np.add.at(table, (labels[split.fit], y[split.fit]), 1)
        predicted[split.scored] = (table / table.sum(0)).argmax(1)[labels[split.scored]]
    scored = predicted >= 0
    return balanced_accuracy(predicted[scored], y[scored], sample.groups[scored], crossed)
