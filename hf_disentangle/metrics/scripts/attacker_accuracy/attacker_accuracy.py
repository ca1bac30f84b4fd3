from typing import Any

import evaluate

from hf_disentangle.metrics.info import LABELS, VECTOR, metric_info
from hf_disentangle.metrics.leakage import attacker_accuracy


class AttackerAccuracy(evaluate.Metric):
    """The balanced accuracy with which fresh attackers read an attribute from vectors. Nearer to chance is better.

    `predictions` are vectors and `references` their attributes. Rows with one value of `groups` stay together.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, VECTOR, *LABELS)

    def _compute(
        self, predictions: list[list[float]], references: list[Any], groups: list[Any] | None = None, seed: int = 0
    ) -> dict[str, Any]:
        return attacker_accuracy(predictions, references, groups, seed)
