from collections.abc import Mapping
from pathlib import Path
from typing import Any

import evaluate
from numpy.typing import ArrayLike

from hf_disentangle.errors import UsageError
from hf_disentangle.metrics.content import content_cosine, learn_attribute_words, learn_vectors, read_vectors
from hf_disentangle.metrics.info import TEXT, metric_info

FEWEST_TEXTS = 100


class ContentCosine(evaluate.Metric):
    """The cosine between pooled word vectors of each rewrite and its source, without attribute words. Higher is better.

    `predictions` are texts and `references` their sources. `vectors` and `attribute_words` are learned from
    `train_texts` and `train_labels` unless given. `unrelated` is what the sources score against each other.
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
    ) -> dict[str, float | None]:
        corpus = [] if train_texts is None else list(train_texts)
        if vectors is None:
            if len(set(corpus)) < FEWEST_TEXTS:
                raise UsageError(
                    f"content_cosine needs word vectors. Pass vectors, or at least {FEWEST_TEXTS} different "
                    "train_texts to learn them from. Vectors from a few texts make any two look alike."
                )
            vectors = learn_vectors(corpus, seed)
        elif isinstance(vectors, str | Path):
            vectors = read_vectors(vectors, [*predictions, *references])
        if attribute_words is None:
            attribute_words = [] if train_labels is None else list(learn_attribute_words(corpus, list(train_labels)))
        left_out = {word.lower() for word in attribute_words}
        scores = {"content_cosine": content_cosine(predictions, references, vectors, left_out)}
        if len(references) > 1:
            half = len(references) // 2  # neighbours are often from one document
            scores["unrelated"] = content_cosine(references[half:] + references[:half], references, vectors, left_out)
        return scores
