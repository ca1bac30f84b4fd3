import logging
from typing import Any

from transformers import Pipeline

logger = logging.getLogger(__name__)


class StyleTransferPipeline(Pipeline):
    """`pipe("the food was cold .", to="positive")` gives `[{"generated_text": ...}]`.

    Other keyword arguments, such as `num_beams` or `num_return_sequences`, go to `generate`.
    """

    _load_tokenizer = True

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, kwargs, {}

    def preprocess(self, text: str) -> dict[str, Any]:
        inputs = self.tokenizer(text, truncation=True, return_tensors="pt")
        if inputs.encodings[0].overflowing:
            logger.warning("A text was cut to the model's limit of %d tokens.", self.tokenizer.model_max_length)
        return dict(inputs)

    def _forward(self, inputs: dict[str, Any], to: object = None, **generation: Any) -> dict[str, Any]:
        if to is None:
            raise ValueError(f"Name the target style with to=, one of: {', '.join(self.model.config.style_names)}.")
        sequences = self.model.generate(**inputs, style=to, **generation)
        return {"sequences": sequences.view(len(inputs["input_ids"]), -1, sequences.shape[1])}

    def postprocess(self, outputs: dict[str, Any]) -> list[dict[str, str]]:
        texts = self.tokenizer.batch_decode(outputs["sequences"][0], skip_special_tokens=True)
        return [{"generated_text": text.strip()} for text in texts]
