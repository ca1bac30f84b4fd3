from typing import Any

import evaluate

from hf_disentangle.metrics.content import content_bleu
from hf_disentangle.metrics.info import TEXT, TEXT_LIST, metric_info


class ContentBleu(evaluate.Metric):
    """Corpus sacreBLEU between rewrites and their sources or human references. Higher is better.

    `predictions` are texts. Each of `references` is a text or a list of texts.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, TEXT, TEXT_LIST, TEXT)

    def _compute(self, predictions: list[str], references: list[Any]) -> dict[str, Any]:
        score, signature = content_bleu(predictions, references)
        return {"content_bleu": score, "signature": signature}
