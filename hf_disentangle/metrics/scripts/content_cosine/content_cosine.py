from collections.abc import Mapping
from pathlib import Path
from typing import Any

import evaluate
from numpy.typing import ArrayLike

from hf_disentangle.metrics.content import content_cosine, learn_attribute_words, learn_vectors, read_vectors
from hf_disentangle.metrics.info import TEXT, metric_info


class ContentCosine(evaluate.Metric):
    """The cosine between pooled word vectors of each rewrite and its source, without attribute words. Higher is better.

    `predictions` are texts and `references` their sources. `vectors` and `attribute_words` are learned from
    `train_texts` and `train_labels` unless given.
    """

    def _info(self) -> evaluate.MetricInfo:
        return metric_info(self, TEXT, TEXT)

    def _compute(
        self,
        predictions: list[str],
        references: list[str],
        train_texts: list[str] | None = None,
        train_labels: list[Any] | None = None,
        vectors: Mapping[str, ArrayLike] | str | None = None,
        attribute_words: list[str] | None = None,
        seed: int = 0,
    ) -> dict[str, float]:
        corpus = list(references if train_texts is None else train_texts)
        if vectors is None:
            vectors = learn_vectors(corpus, seed)
        elif isinstance(vectors, str | Path):
            vectors = read_vectors(vectors, [*predictions, *references])
        if attribute_words is None:
            attribute_words = [] if train_labels is None else list(learn_attribute_words(corpus, list(train_labels)))
        left_out = {word.lower() for word in attribute_words}
        return {"content_cosine": content_cosine(predictions, references, vectors, left_out)}
