from typing import Any

import evaluate
from datasets import Features

from hf_disentangle.metrics.info import LABELS
from hf_disentangle.metrics.swaps.flips import share_flipped


class FlipRate(evaluate.Metric):
    """The share of decisions that change when a text is replaced by its twin. Less is better.

    `predictions` are the decisions for the twins, and `references` those for the texts themselves. Rows with one value
    of `groups` are twins of one text.
    """

    def _info(self) -> evaluate.MetricInfo:
        description, _, inputs = (self.__doc__ or "").partition("\n\n")
        features = [Features(predictions=kind, references=kind) for kind in LABELS]
        return evaluate.MetricInfo(description=description, citation="", inputs_description=inputs, features=features)

    def _compute(
        self, predictions: list[Any], references: list[Any], groups: list[Any] | None = None
    ) -> dict[str, Any]:
        return share_flipped(predictions, references, groups)
