from typing import Any

from ..chunks import Window
from ..scorers import PairScorer
from .base import GivenModel, Runner


class RerankerRunner(Runner):
    """Scores are read without a sigmoid, which would hide every move among the best documents."""

    method = "a reranker, which reads a query and a text together"

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("reranker") or (given.is_a("scorer") and bool(given.queries))

    def stage(self, given: GivenModel) -> PairScorer:
        import torch

        model = given.loaded()
        is_library_model = hasattr(model, "predict")
        tokenizer = model.tokenizer if is_library_model else model.tokenize.tokenizer
        limit = model.max_seq_length if is_library_model else model.tokenize.limit

        @torch.inference_mode()
        def score(pairs: list[tuple[str, str]]) -> Any:
            if is_library_model:
                return model.predict(
                    pairs, activation_fn=torch.nn.Identity(), batch_size=len(pairs), show_progress_bar=False
                )
            settings = {"padding": True, "truncation": True, "max_length": limit, "return_tensors": "pt"}
            inputs = tokenizer(*map(list, zip(*pairs, strict=True)), **settings)
            return model.model(**inputs.to(model.model.device)).logits

        window = Window.of_model(tokenizer, limit, given.queries or [""], pair=True)
        return PairScorer(given.calls(score), given.feed(window))
