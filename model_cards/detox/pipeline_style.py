from typing import Any

from transformers import Pipeline

from .checked_rewriter import CheckedRewriter
from .style_model import CheckedRewrite, Request


class StyleTransferPipeline(Pipeline):
    """`pipe("the food was cold .", to="positive")` gives `[{"generated_text": ..., "status": ...}]`.

    The status is `rewritten`, `already` or `failed`, which comes with a `reason`. With `keep_failed_input=True`, a
    failed text comes back as it was. Quotations are left alone, unless `rewrite_quotes=True`.
    A GRU and a direct rewriter pass other keyword arguments, such as `num_beams`, to `generate`. An editor takes
    `strength`, `fast` and `num_return_sequences`, and adds each rewrite's `score`.
    """

    _load_tokenizer = True

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, kwargs, {}

    def preprocess(self, text: str) -> dict[str, Any]:
        return {"text": text}

    def _forward(self, inputs: dict[str, Any], to: object = None, **options: Any) -> dict[str, Any]:
        batched, target = not isinstance(inputs["text"], str), self.model.config.target_id(to)
        requests = [Request(text, target) for text in (inputs["text"] if batched else [inputs["text"]])]
        found = CheckedRewriter(self.model, self.tokenizer, **options)(requests)
        rows = [{"rewrites": list(map(as_output, rewrites))} for rewrites in found]
        return {"rows": rows if batched else rows[0]}

    def postprocess(self, outputs: dict[str, Any]) -> list[dict[str, Any]]:
        return outputs["rows"]["rewrites"]


def as_output(rewrite: CheckedRewrite) -> dict[str, object]:
    score = {} if rewrite.score is None else {"score": rewrite.score}
    reason = {"reason": rewrite.reason} if rewrite.reason else {}
    return {"generated_text": rewrite.text, **score, "status": rewrite.status, **reason}
