from typing import Any

import evaluate

from hf_disentangle.errors import UsageError
from hf_disentangle.metrics.info import LABELS, TEXT, metric_info
from hf_disentangle.metrics.style import FastTextClassifier, PretrainedClassifier, style_accuracy


class StyleAccuracy(evaluate.Metric):
    """The percentage of texts that a classifier puts in their target style. Higher is better.

    `predictions` are texts and `references` their target labels. Give `train_texts` and `train_labels` to fit
    fastText, or `classifier` to name a text-classification model.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, TEXT, *LABELS)

    def _compute(
        self,
        predictions: list[str],
        references: list[Any],
        train_texts: list[str] | None = None,
        train_labels: list[Any] | None = None,
        classifier: str | None = None,
        seed: int = 0,
    ) -> dict[str, float]:
        if classifier is not None:
            return {"style_accuracy": style_accuracy(PretrainedClassifier(classifier), predictions, references)}
        if train_texts is None or train_labels is None:
            raise UsageError("Pass train_texts and train_labels to fit fastText on, or classifier=MODEL.")
        fitted = FastTextClassifier(list(train_texts), list(train_labels), seed)
        return {"style_accuracy": style_accuracy(fitted, predictions, references)}
