"""The part of an audit that needs a task label."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.attribute import Attribute
from .attackers.linear import probe
from .exposure import Exposure
from .fairness import Fairness, measure_fairness
from .intervals import Estimate, balanced_accuracy
from .leakage import Attack, Leakage, measure_leakage, plan_splits
from .sample import Evidence, Sample, TooFewRows, draw_sample

MOST_UNMEASURED = 0.05  # of the rows, for a reading beyond the label to stand for them all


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
    beyond_label: Leakage | None

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "within_label": {
                name: attack.to_json() if attack else {"verdict": "too_few_rows", "rows": self.label_rows[name]}
                for name, attack in self.within_label.items()
            },
            "beyond_label": self.beyond_label.to_json() if self.beyond_label else {"verdict": "too_few_rows"},
            "label_alone": self.label_alone.to_json("leakage"),
            "predictions": "linear_probe" if self.by_linear_probe else "given",
            "rows": self.rows,
            **self.fairness.to_json(),
        }


def audit_task(
    z: np.ndarray, attribute: Attribute, evidence: Evidence, sample: Sample, seed: int, plain: Leakage
) -> TaskAudit:
    task = evidence.task
    assert task is not None
    labels = task.ids[sample.rows]
    within, beyond = within_labels(z, attribute, evidence, sample, seed, plain)
    label_rows = {task.values[value]: int(np.sum(labels == value)) for value in np.unique(labels[labels >= 0])}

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
    return TaskAudit(task.name, within, label_rows, alone, probed_here, int(judged.sum()), fairness, beyond)


def within_labels(
    z: np.ndarray, attribute: Attribute, evidence: Evidence, sample: Sample, seed: int, plain: Leakage
) -> tuple[dict[str, Attack | None], Leakage | None]:
    """An attack among the rows of each label, and their pooled reading."""
    assert evidence.task is not None
    labels, within = evidence.task.ids[sample.rows], dict[str, Attack | None]()
    values, unmeasured = np.unique(labels[labels >= 0]), int(np.sum(labels < 0))
    for value in values:
        name, has_label = evidence.task.values[value], labels == value
        try:
            part = draw_sample(z, attribute, evidence, seed, sample.rows[has_label])
            within[name] = measure_leakage(z, part, seed, tests=plain.tests * len(values))
        except TooFewRows:
            within[name] = None
            if len(np.unique(sample.y[has_label])) > 1:  # or else the label tells all that there is
                unmeasured += int(has_label.sum())
    parts = [attack for attack in within.values() if attack]
    return within, pooled(parts, plain, unmeasured / len(labels)) if parts else None


def pooled(attacks: list[Attack], plain: Leakage, unmeasured: float) -> Leakage:
    """The readings within labels as one, by their rows. A label that lacks a class has its own chance."""
    parts = [attack.leakage for attack in attacks]
    rows = sum(part.rows for part in parts)
    shares = np.array([part.rows / rows for part in parts])
    excess = float(shares @ [part.above_chance for part in parts])
    margin = float(np.linalg.norm(shares * [part.strongest.margin for part in parts]))
    exposures = [part.exposure or Exposure(0, 0, 0, {}) for part in parts]
    share, low, high = (shares @ [(exposure.share, exposure.low, exposure.high) for exposure in exposures]).tolist()
    exposed = dict.fromkeys(name for exposure in exposures for name in exposure.by_class)
    by_class = {name: float(shares @ [exposure.by_class.get(name, 0) for exposure in exposures]) for name in exposed}
    measured = {name for attack in attacks for name in attack.class_rows}
    unseen = {name for part in parts for name in part.left_out} - measured
    gap = f"{unmeasured:.0%} of the rows have no label, or one with too few rows"
    return replace(
        plain,
        strongest=Estimate(float(np.clip(plain.chance + excess, 0, 100)), margin),
        rows=rows,
        fit_rows=round(shares @ [part.fit_rows for part in parts]),
        left_out=(*plain.left_out, *sorted(unseen)),
        exposure=Exposure(share, low, high, by_class),
        rows_per_class=float(shares @ [part.rows_per_class for part in parts]),
        obstacles=(*plain.obstacles, gap) if unmeasured > MOST_UNMEASURED else plain.obstacles,
        lookup_gain=float(shares @ [part.lookup_gain for part in parts]),
    )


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
