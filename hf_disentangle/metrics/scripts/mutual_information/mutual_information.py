from typing import Any

import evaluate

from hf_disentangle.metrics.info import LABELS, VECTOR, metric_info
from hf_disentangle.metrics.leakage import mutual_information


class MutualInformation(evaluate.Metric):
    """Ross's nearest-neighbour estimate of the information that vectors hold on an attribute, in nats. Lower is better.

    `predictions` are vectors and `references` their attributes. `k` is the number of neighbours.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, VECTOR, *LABELS, paper="shibaev")

    def _compute(
        self, predictions: list[list[float]], references: list[Any], k: int = 3, seed: int = 0
    ) -> dict[str, Any]:
        return mutual_information(predictions, references, k, seed)
