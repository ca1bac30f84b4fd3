"""The part of an audit that needs a task label."""

from typing import Any

import numpy as np

from .attackers import ATTACKERS
from .fairness import fairness
from .intervals import balanced_accuracy
from .leakage import measure_leakage, plan_splits
from .sample import Column, Evidence, Sample, TooFewRows, draw_sample


def audit_task(z: np.ndarray, attribute: Column, evidence: Evidence, sample: Sample, seed: int) -> dict[str, Any]:
    task = evidence.task
    assert task is not None
    labels = task.ids[sample.rows]
    within: dict[str, Any] = {}
    for value in np.unique(labels[labels >= 0]):
        try:
            part = draw_sample(z, attribute, evidence, seed, sample.rows[labels == value])
            within[task.classes[value]] = measure_leakage(z, part, seed).to_json(part)
        except TooFewRows:
            within[task.classes[value]] = {"verdict": "too_few_rows", "rows": int(np.sum(labels == value))}

    if evidence.predictions is None:
        probed = draw_sample(z, task, evidence, seed, sample.rows)
        probe = measure_leakage(z, probed, seed, {"linear": ATTACKERS["linear"]})
        # The attacker weights classes equally, and a task's classifier would not.
        winners = (probe.log_probabilities + np.log(np.bincount(probed.y))).argmax(1)
        predictions = np.full(len(z), -1)
        predictions[probed.rows[probe.scored]] = np.unique(task.ids[probed.rows])[winners]
        source = "linear_probe"
    else:
        predictions, source = evidence.predictions, "given"
    judged = (predictions[sample.rows] >= 0) & (labels >= 0) & (True if sample.is_test is None else sample.is_test)
    if not judged.any():
        raise TooFewRows(f"No scored row has both a {task.name} and a prediction. Fill those columns.")
    return {
        "label": task.name,
        "within_label": within,
        "label_alone": label_alone(labels, sample, seed),
        "predictions": source,
        "rows": int(judged.sum()),
        **fairness(
            predictions[sample.rows][judged],
            labels[judged],
            sample.y[judged],
            sample.groups[judged],
            sample.classes,
            seed,
        ),
    }


def label_alone(labels: np.ndarray, sample: Sample, seed: int) -> dict[str, object]:
    """The leakage of a representation that holds the task's label and nothing else."""
    y, labels, crossed = sample.y, labels + 1, sample.is_test is None
    predicted = np.full(len(y), -1)
    for split in plan_splits(y, sample.groups, sample.is_test, seed)[0 if crossed else 1 :]:
        table = np.zeros((labels.max() + 1, y.max() + 1))
        np.add.at(table, (labels[split.fit], y[split.fit]), 1)
        predicted[split.scored] = (table / table.sum(0)).argmax(1)[labels[split.scored]]
    scored = predicted >= 0
    return balanced_accuracy(predicted[scored], y[scored], sample.groups[scored], crossed).to_json("leakage")
