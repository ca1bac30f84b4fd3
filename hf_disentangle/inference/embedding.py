"""A vector per text, from one of our models, a sequence classifier, or any encoder."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from ..adapter_folder import file_in, is_classifier_adapter, load_classifier_adapter
from ..bottleneck import BOTTLENECK_FILE, restore_bottleneck
from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError
from ..latents import represent
from ..models.adapted_backbone import AdaptedModel
from ..models.configuration_base import StyleConfig
from .batching import map_by_length
from .loading import choose_device, load_rewriter, loading
from .tokenizing import CountingTokenizer

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


class Embedded(NamedTuple):
    vector: np.ndarray
    label: str | None = None  # a classifier's prediction
    probabilities: dict[str, float] | None = None
    token_peaks: np.ndarray | None = None  # where a decoder sees every token's state: their maximum


class Embedder:
    """Gives all that a model's head or decoder sees of a text."""

    reads_style = sees_tokens = False

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model.eval()
        self.tokenize = CountingTokenizer(tokenizer, model.config)

    def __call__(self, texts: Iterable[str], batch_size: int = 64, style_ids: Iterable[int] = ()) -> Iterator[Embedded]:
        """`style_ids` are the texts' own styles, for an encoder that `reads_style`."""
        yield from map_by_length(self.embed_batch, texts, len, batch_size)
        self.tokenize.report()

    @torch.inference_mode()
    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        latents, logits = represent(self.model, self.tokenize(texts).to(self.model.device))
        vectors = latents.float().cpu().numpy()
        if logits is None or logits.shape[1] == 1:
            return list(map(Embedded, vectors))
        names = [self.model.config.id2label[index] for index in range(logits.shape[1])]
        is_multi_label = getattr(self.model.config, "problem_type", None) == "multi_label_classification"
        probabilities = logits.float().sigmoid() if is_multi_label else logits.float().softmax(1)
        return [
            Embedded(vector, names[int(row.argmax())], dict(zip(names, row.tolist(), strict=True)))
            for vector, row in zip(vectors, probabilities, strict=True)
        ]


class StyleEmbedder(Embedder):
    """The mean of all the vectors that a style model's decoder sees of a text."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        super().__init__(model, tokenizer)
        self.split, self.reads_style, self.sees_tokens = model.splitter(tokenizer), model.reads_style, model.sees_tokens

    def __call__(self, texts: Iterable[str], batch_size: int = 64, style_ids: Iterable[int] = ()) -> Iterator[Embedded]:
        rows = zip(texts, style_ids if self.reads_style else repeat(0), strict=False)
        yield from map_by_length(self.embed_rows, rows, lambda row: len(row[0]), batch_size)
        self.tokenize.report()

    def embed_rows(self, rows: list[tuple[str, int]]) -> list[Embedded]:
        pieces = [[(piece, style) for piece in self.split(text)] for text, style in rows]
        states = map_by_length(self.states_of, chain.from_iterable(pieces), lambda row: len(row[0]), len(rows))
        joined = [torch.cat([next(states) for _ in own]) for own in pieces]
        return [
            Embedded(own.mean(0).numpy(), token_peaks=own.amax(0).numpy() if self.sees_tokens else None)
            for own in joined
        ]

    @torch.inference_mode()
    def states_of(self, pieces: list[tuple[str, int]]) -> list[torch.Tensor]:
        inputs = self.tokenize([piece for piece, _ in pieces]).to(self.model.device)
        styles = inputs["input_ids"].new_tensor([style for _, style in pieces])
        return [
            own.float().cpu() for own in self.model.states_seen(inputs["input_ids"], inputs["attention_mask"], styles)
        ]


class SentenceEmbedder(Embedder):
    """Pools as the model's sentence-transformers files say. An encoder without them is pooled by the mean."""

    def __init__(self, model: "SentenceTransformer") -> None:
        self.model = model
        self.tokenize = CountingTokenizer(model.tokenizer, None, model.max_seq_length)

    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        if callable(self.tokenize.tokenizer):  # a static embedding has no limit, and a bare tokenizer
            self.tokenize.count(texts)
        vectors = self.model.encode(texts, batch_size=len(texts), show_progress_bar=False)
        return [Embedded(vector.astype(np.float32)) for vector in vectors]


def is_classifier(config: PreTrainedConfig) -> bool:
    return any(kind.endswith(("ForSequenceClassification", "FairModel")) for kind in config.architectures or ())


def load_classifier(name: str, device: str | None = None, trust_remote_code: bool = False) -> Embedder:
    with loading(name):
        tokenizer_folder = name
        if is_classifier_adapter(name):
            model = load_classifier_adapter(name, trust_remote_code).get_base_model()
            tokenizer_folder = name if file_in(name, "tokenizer_config.json") else model.name_or_path
        elif is_classifier(AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code)):
            model = AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=trust_remote_code)
        else:
            raise UsageError(f"{name} is not a classifier. Give one made by train-fair, or any sequence classifier.")
        tokenizer = with_padding(AutoTokenizer.from_pretrained(tokenizer_folder, trust_remote_code=trust_remote_code))
        if factors := file_in(name, BOTTLENECK_FILE):
            restore_bottleneck(model, factors)
    if getattr(model.config, "pad_token_id", 0) is None:  # a decoder-only classifier finds its last token by it
        model.config.pad_token_id = tokenizer.pad_token_id
    model = model.to(choose_device(device))
    return Embedder(model.for_inference() if isinstance(model, AdaptedModel) else model, tokenizer)


def load_embedder(name: str, device: str | None = None, trust_remote_code: bool = False) -> Embedder:
    with loading(name):
        if not file_in(name, "modules.json"):
            if is_classifier_adapter(name):
                return load_classifier(name, device, trust_remote_code)
            if file_in(name, ERASER_CONFIG):
                raise UsageError(f"The eraser {name} has no encoder, so it cannot read texts. Give embed a .npy file.")
            config = AutoConfig.from_pretrained(name, trust_remote_code=trust_remote_code)
            if isinstance(config, StyleConfig):
                return StyleEmbedder(*load_rewriter(name, device))
            if is_classifier(config):
                return load_classifier(name, device, trust_remote_code)

        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(name, device=str(choose_device(device)), trust_remote_code=trust_remote_code)
        with_padding(model.tokenizer)
        return SentenceEmbedder(model)


def with_padding(tokenizer: PreTrainedTokenizerBase) -> PreTrainedTokenizerBase:
    if getattr(tokenizer, "pad_token", "") is None:  # as with GPT-2
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer
