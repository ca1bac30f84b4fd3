"""A vector per text, from one of our models, a sequence classifier, or any encoder."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from ..devices import choose_device
from ..errors import UsageError
from ..models.adapted_backbone import AdaptedModel
from .adapter_folder import is_classifier_adapter, load_classifier_adapter
from .batching import map_by_length
from .bottleneck import BOTTLENECK_FILE, bottleneck_in, restore_bottleneck
from .kinds import CLASSIFIER, DENSE, REWRITER, SCORER, SETFIT, ModelKind, stored_kind
from .latents import represent
from .loading import load_rewriter, loading
from .model_files import file_in
from .prompts import chosen_prompt, use_prompt
from .sentence_models import load_sentence_model
from .tokenizing import CountingTokenizer, require_vocabulary, token_limit, with_padding

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


#: The methods of a sentence-transformers model that may each read a text in another way.
SIDES = {"documents": "encode_document", "queries": "encode_query", "plain": "encode"}
SIDE_HELP = "Read the texts as encode, encode_query or encode_document does."
#: The kinds that give one dense vector for a text.
WITH_VECTORS = (DENSE, SETFIT, CLASSIFIER, SCORER, REWRITER)
PROBES = ["She led the team.", "a", "Who has sold 12 houses in the north, and why did he stop? " * 8]


class Embedded(NamedTuple):
    vector: np.ndarray
    label: str | None = None  # a classifier's prediction
    probabilities: dict[str, float] | None = None
    token_peaks: np.ndarray | None = None  # where a decoder sees every token's state: their maximum


class Embedder:
    """Gives all that a model's head or decoder sees of a text."""

    reads_style = sees_tokens = False

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, prompt: str = "") -> None:
        self.model, self.prompt = model.eval(), prompt
        self.tokenize = CountingTokenizer(tokenizer, model)

    def __call__(self, texts: Iterable[str], batch_size: int = 64, style_ids: Iterable[int] = ()) -> Iterator[Embedded]:
        """`style_ids` are the texts' own styles, for an encoder that `reads_style`."""
        yield from map_by_length(self.embed_batch, texts, len, batch_size)
        self.tokenize.report()

    def sides(self) -> "dict[str, Embedder]":
        """One for each way in which the model reads a text. Where there is only one, its name is empty."""
        return {"": self}

    def as_side(self, side: str) -> "Embedder":
        return self

    @torch.inference_mode()
    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        inputs = self.tokenize([self.prompt + text for text in texts])
        latents, logits = represent(self.model, inputs.to(self.model.device))
        vectors = latents.float().cpu().numpy()
        if logits is None:
            return list(map(Embedded, vectors))
        names = [self.model.config.id2label[index] for index in range(logits.shape[1])]
        return [
            Embedded(vector, names[int(row.argmax())], dict(zip(names, row.tolist(), strict=True)))
            for vector, row in zip(vectors, scores_of(logits.float(), self.model.config), strict=True)
        ]


def scores_of(logits: torch.Tensor, config: PreTrainedConfig) -> torch.Tensor:
    """As the text-classification pipeline gives them."""
    kind = getattr(config, "problem_type", None)
    if kind == "regression":
        return logits
    return logits.sigmoid() if kind == "multi_label_classification" or logits.shape[1] == 1 else logits.softmax(1)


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
        joined = [torch.cat([next(states) for _ in text]) for text in pieces]
        return [
            Embedded(seen.mean(0).numpy(), token_peaks=seen.amax(0).numpy() if self.sees_tokens else None)
            for seen in joined
        ]

    @torch.inference_mode()
    def states_of(self, pieces: list[tuple[str, int]]) -> list[torch.Tensor]:
        inputs = self.tokenize([piece for piece, _ in pieces]).to(self.model.device)
        styles = inputs["input_ids"].new_tensor([style for _, style in pieces])
        states = self.model.states_seen(inputs["input_ids"], inputs["attention_mask"], styles)
        return [seen.float().cpu() for seen in states]


class SentenceEmbedder(Embedder):
    """Pools as the model's sentence-transformers files say. An encoder without them is pooled by the mean."""

    def __init__(self, model: "SentenceTransformer", side: str = "plain") -> None:
        self.model, self.side, self.encode = model, side, getattr(model, SIDES[side])
        encoder = getattr(model[0], "auto_model", None)
        if isinstance(with_padding(model.tokenizer), PreTrainedTokenizerBase) and encoder is not None:
            model.max_seq_length = token_limit(model.tokenizer, encoder)
        self.tokenize = CountingTokenizer(model.tokenizer, None, model.max_seq_length)

    def sides(self) -> dict[str, Embedder]:
        """Queries and documents differ by their prompts, or by their routes through a `Router`."""
        distinct: dict[str, np.ndarray] = {}
        for side, method in SIDES.items():
            try:
                z = getattr(self.model, method)(PROBES, show_progress_bar=False)
            except ValueError:
                if distinct and side == "plain":  # a Router may have no default route
                    continue
                raise
            if not any(z.shape == other.shape and np.allclose(z, other, atol=1e-6) for other in distinct.values()):
                distinct[side] = z
        return {side if len(distinct) > 1 else "": SentenceEmbedder(self.model, side) for side in distinct}

    def as_side(self, side: str) -> Embedder:
        return SentenceEmbedder(self.model, side)

    def embed_batch(self, texts: list[str]) -> list[Embedded]:
        if callable(self.tokenize.tokenizer):  # a static embedding has no limit, and a bare tokenizer
            texts = self.tokenize.count(texts)
        vectors = self.encode(texts, batch_size=len(texts), show_progress_bar=False)
        return [Embedded(vector.astype(np.float32)) for vector in vectors]


def load_model(
    name: str, kind: ModelKind, device: str | None = None, trust_remote_code: bool = False, prompt: str | None = None
) -> Any:
    """As its users load it: in its class of sentence-transformers, or else as a classifier with `prompt`."""
    if kind.library_class:
        return load_sentence_model(name, kind, device, trust_remote_code)
    return load_classifier(name, device, trust_remote_code, prompt)


def load_classifier(
    name: str, device: str | None = None, trust_remote_code: bool = False, prompt: str | None = None
) -> Embedder:
    if (kind := stored_kind(name)) not in (CLASSIFIER, SCORER):
        raise UsageError(f"{name} is not a classifier, but {kind.described}. {kind.advice}")
    with loading(name):
        tokenizer_folder = name
        if is_classifier_adapter(name):
            model = load_classifier_adapter(name, trust_remote_code).get_base_model()
            tokenizer_folder = name if file_in(name, "tokenizer_config.json") else model.name_or_path
        else:
            model = AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=trust_remote_code)
        tokenizer = AutoTokenizer.from_pretrained(tokenizer_folder, trust_remote_code=trust_remote_code)
        if factors := file_in(name, BOTTLENECK_FILE):
            restore_bottleneck(model, factors)
    require_vocabulary(name, tokenizer)
    model, tokenizer = model.to(choose_device(device)), with_padding(tokenizer, model.config)
    if isinstance(model, AdaptedModel):
        refuse_prompt(name, prompt)
        return Embedder(model.for_inference(), tokenizer)
    return Embedder(model, tokenizer, prompt or "")


def refuse_prompt(name: str, prompt: str | None) -> None:
    if prompt is not None:
        raise UsageError(f"{name} reads texts as it did in training, with any prompt of its own. Leave out --prompt.")


def load_embedder(
    name: str,
    device: str | None = None,
    trust_remote_code: bool = False,
    prompt: str | None = None,
    command: str = "this command",
) -> Embedder:
    """`prompt` goes before each text. For an encoder, it may also be the name of one of its own."""
    kind = stored_kind(name).require(WITH_VECTORS, name, command)
    if kind is REWRITER:
        refuse_prompt(name, prompt)
        return StyleEmbedder(*load_rewriter(name, device))
    if kind in (CLASSIFIER, SCORER):
        classifier = load_classifier(name, device, trust_remote_code, prompt)
        if file_in(name, BOTTLENECK_FILE) and not bottleneck_in(classifier.model):
            raise UsageError(
                f"{BOTTLENECK_FILE} in {name} is from other weights than the model's, so its cleaned vector is lost. "
                "Restore the folder or train again. To get the wide vector, which was never cleaned, delete that file."
            )
        return classifier
    model = load_sentence_model(name, kind, device, trust_remote_code)
    text = chosen_prompt(name, prompt, model.prompts, model.default_prompt_name)
    if prompt is not None:
        use_prompt(model, text)
    return SentenceEmbedder(model)
