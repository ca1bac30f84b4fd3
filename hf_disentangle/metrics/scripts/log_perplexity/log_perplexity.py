from typing import Any

import evaluate

from hf_disentangle.metrics.fluency import DEFAULT_LANGUAGE_MODEL, FluencyModel
from hf_disentangle.metrics.info import TEXT, metric_info


class LogPerplexity(evaluate.Metric):
    """A causal language model's loss per token, in nats, averaged over texts. Lower is better.

    `predictions` are texts. `model_id` is GPT-2 by default. With `train_texts`, it is first fine-tuned on them for
    `fine_tune_steps`.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, TEXT)

    def _compute(
        self,
        predictions: list[str],
        model_id: str = DEFAULT_LANGUAGE_MODEL,
        train_texts: list[str] | None = None,
        fine_tune_steps: int = 200,
        seed: int = 0,
        device: str | None = None,
    ) -> dict[str, Any]:
        model = FluencyModel(model_id, device)
        if train_texts is not None:
            model.fine_tune(list(train_texts), fine_tune_steps, seed)
        return {"log_perplexity": model.log_perplexity(predictions)}
