"""A vector per text, from one of our models, a sequence classifier, or any encoder."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import cached_file

from ..latents import represent
from ..models import GruStyleConfig
from .batching import map_by_length
from .loading import choose_device, load_style_model, loading
from .tokenizing import CountingTokenizer


class Embedded(NamedTuple):
    vector: np.ndarray
    label: str | None  # a classifier's prediction


class Embedder:
    """Gives all that a model's head or decoder sees of a text."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model.eval()
        self.tokenize = CountingTokenizer(tokenizer, model.config)

    def __call__(self, texts: Iterable[str], batch_size: int = 64) -> Iterator[Embedded]:
        yield from map_by_length(self.embed_batch, texts, len, batch_size)
        self.tokenize.report()

    @torch.inference_mode()
    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        latents, logits = represent(self.model, self.tokenize(texts).to(self.model.device))
        labels = [None] * len(texts)
        if logits is not None and logits.shape[1] > 1:
            labels = [self.model.config.id2label[index] for index in logits.argmax(1).tolist()]
        return list(map(Embedded, latents.float().cpu().numpy(), labels))


class SentenceEmbedder(Embedder):
    """Pools as the model's sentence-transformers files say. An encoder without them is pooled by the mean."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.tokenize = CountingTokenizer(model.tokenizer, None, model.max_seq_length)

    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        if callable(self.tokenize.tokenizer):  # a static embedding has no limit, and a bare tokenizer
            self.tokenize(texts)
        vectors = self.model.encode(texts, batch_size=len(texts), show_progress_bar=False)
        return [Embedded(vector.astype(np.float32), None) for vector in vectors]


def load_embedder(name: str, device: str | None = None, trust_remote_code: bool = False) -> Embedder:
    with loading(name):
        if not cached_file(name, "modules.json", _raise_exceptions_for_missing_entries=False):
            config = AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code)
            if config.model_type == GruStyleConfig.model_type:
                return Embedder(*load_style_model(name, device))
            if any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ()):
                model = AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=trust_remote_code)
                tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust_remote_code)
                return Embedder(model.to(choose_device(device)), with_padding(tokenizer))

        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(name, device=str(choose_device(device)), trust_remote_code=trust_remote_code)
        with_padding(model.tokenizer)
        return SentenceEmbedder(model)


def with_padding(tokenizer: Any) -> Any:
    if getattr(tokenizer, "pad_token", "") is None:  # as with GPT-2
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer
