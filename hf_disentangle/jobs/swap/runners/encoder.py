from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..calls import ModelCalls
from ..chunks import Window
from ..scorers import TextScorer
from .base import GivenModel, Runner

DOCUMENT_PROMPTS, QUERY_PROMPTS = ("document", "passage", "corpus"), ("query",)


def prompt_of(model: Any, given: str | None, names: Sequence[str]) -> str:
    if given is not None:
        return model.prompts.get(given, given) or ""
    return next(filter(None, map(model.prompts.get, (*names, model.default_prompt_name or ""))), "")


class EncoderRunner(Runner):
    method = "an embedding model, with its own prompts and its own measure of similarity"

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("dense")

    def stage(self, given: GivenModel) -> TextScorer:
        model, args = given.loaded(), given.args
        if not hasattr(model, "encode_query"):
            return self.pooled_by_the_mean(model, given)

        def side(encode: Callable[..., Any], prompt: str) -> ModelCalls:
            return given.calls(
                lambda texts: self.rows(encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False))
            )

        def similarity(queries: list[Any], texts: list[Any]) -> np.ndarray:
            return model.similarity(self.stacked(queries), self.stacked(texts)).cpu().numpy()

        prompt = prompt_of(model, args.prompt, DOCUMENT_PROMPTS)
        feed = given.feed(Window.of_model(getattr(model, "tokenizer", None), model.max_seq_length, [prompt]))
        queries = side(model.encode_query, prompt_of(model, args.query_prompt, QUERY_PROMPTS))
        return TextScorer(side(model.encode_document, prompt), feed, queries, similarity, self.as_vector)

    def pooled_by_the_mean(self, embedder: Any, given: GivenModel) -> TextScorer:
        """A bare network that was given with its tokenizer."""
        tokenizer = embedder.tokenize.tokenizer

        def side(reader: Any) -> ModelCalls:
            return given.calls(lambda texts: [row.vector for row in reader.embed_batch(texts)])

        queries = side(type(embedder)(embedder.model, tokenizer, given.args.query_prompt or ""))
        feed = given.feed(Window.of_model(tokenizer, embedder.tokenize.limit, [embedder.prompt]))
        return TextScorer(side(embedder), feed, queries, as_vector=self.as_vector)

    def rows(self, encoded: Any) -> Any:
        return encoded

    def stacked(self, rows: list[Any]) -> Any:
        return np.asarray(rows, np.float32)

    def as_vector(self, row: Any) -> np.ndarray:
        return row
