import logging
from typing import Any

from transformers import Pipeline

logger = logging.getLogger(__name__)


class StyleTransferPipeline(Pipeline):
    """`pipe("the food was cold .", to="positive")` gives `[{"generated_text": ...}]`.

    A GRU passes other keyword arguments, such as `num_beams`, to `generate`. An editor takes `strength`, `fast` and
    `num_return_sequences`, and adds each rewrite's `score`.
    """

    _load_tokenizer = True

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, kwargs, {}

    def preprocess(self, text: str) -> dict[str, Any]:
        if hasattr(self.model, "editor"):
            return {"texts": [text]}
        inputs = self.tokenizer(text, truncation=True, return_tensors="pt")
        if inputs.encodings[0].overflowing:
            logger.warning("A text was cut to the model's limit of %d tokens.", self.tokenizer.model_max_length)
        return dict(inputs)

    def _forward(self, inputs: dict[str, Any], to: object = None, **settings: Any) -> dict[str, Any]:
        if to is None:
            raise ValueError(f"Name the target style with to=, one of: {', '.join(self.model.config.style_names)}.")
        if "texts" in inputs:
            # A batch holds each row's list.
            texts = [row if isinstance(row, str) else row[0] for row in inputs["texts"]]
            count, targets = settings.pop("num_return_sequences", 1), [self.model.config.style_id(to)] * len(texts)
            found = self.model.editor(self.tokenizer, **settings)(texts, targets, count)
            rewrites = [
                {"rewrites": [{"generated_text": text, "score": score} for text, score in own]} for own in found
            ]
            return {"edited": rewrites[0] if isinstance(inputs["texts"][0], str) else rewrites}
        sequences = self.model.generate(**inputs, style=to, **settings)
        return {"sequences": sequences.view(len(inputs["input_ids"]), -1, sequences.shape[1])}

    def postprocess(self, outputs: dict[str, Any]) -> list[dict[str, Any]]:
        if "edited" in outputs:
            return outputs["edited"]["rewrites"]
        texts = self.tokenizer.batch_decode(outputs["sequences"][0], skip_special_tokens=True)
        return [{"generated_text": text.strip()} for text in texts]
