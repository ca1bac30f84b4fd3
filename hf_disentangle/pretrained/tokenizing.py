"""The one way in which texts become a model's inputs, so that no text's result depends on its batch."""

import logging
from collections.abc import Iterator

from torch import nn
from transformers import BatchEncoding, PreTrainedConfig, PreTrainedTokenizerBase

from ..errors import UsageError

logger = logging.getLogger(__name__)

LONGEST_INPUT = 8192  # tokens, for a tokenizer that states no limit
MOST_CHARACTERS_PER_TOKEN = 64  # so that a huge text is cut before the work of tokenising it


def token_limit(tokenizer: PreTrainedTokenizerBase, model: nn.Module | None) -> int:
    """The most tokens that the tokenizer allows and the model has positions for."""
    positions = getattr(getattr(model, "config", None), "max_position_embeddings", None) or 0
    limits = [positions] if positions > 0 else []
    for name, layer in model.named_modules() if model is not None else ():
        if name.endswith("position_embeddings") and getattr(layer, "padding_idx", None) is not None:
            limits.append(layer.num_embeddings - layer.padding_idx - 1)  # RoBERTa counts on from its padding id
    return min(tokenizer.model_max_length, *limits or [LONGEST_INPUT])


def require_vocabulary(name: str, tokenizer: object) -> None:
    """Without its files, transformers builds a tokenizer that takes every word for unknown, and says nothing."""
    if isinstance(tokenizer, PreTrainedTokenizerBase) and len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 2:
        raise UsageError(f"The tokenizer of {name} has no vocabulary. Restore its files, such as tokenizer.json.")


def with_padding(tokenizer: PreTrainedTokenizerBase, config: PreTrainedConfig | None = None) -> PreTrainedTokenizerBase:
    """Pads on the right, which leaves a text's positions alone.

    A decoder-only classifier finds its last token by the config's padding id, so the two are made to agree.
    """
    if not isinstance(tokenizer, PreTrainedTokenizerBase):  # a static embedding's, which does not pad
        return tokenizer
    tokenizer.padding_side = "right"
    stated = getattr(config, "pad_token_id", None)
    if stated is not None and 0 <= stated < len(tokenizer):
        if stated != tokenizer.pad_token_id:
            tokenizer.pad_token_id = stated
        return tokenizer
    if tokenizer.pad_token is None:
        closing = tokenizer("a")["input_ids"][-1]  # padding with a token that ends each text would hide that token
        spare = (tokenizer.eos_token_id, tokenizer.bos_token_id, tokenizer.unk_token_id, 0, 1)
        tokenizer.pad_token_id = next(token for token in spare if token not in (None, closing))
    if config is not None:
        config.pad_token_id = tokenizer.pad_token_id
    return tokenizer


class CountingTokenizer:
    """Tokenises batches, and remembers what the user should hear about afterwards."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, model: nn.Module | None, limit: int | None = None) -> None:
        self.tokenizer, self.limit = tokenizer, limit or token_limit(tokenizer, model)
        self.usual_density = getattr(getattr(model, "config", None), "characters_per_token", None)
        self.cut = self.unfamiliar = self.rows = 0

    def __call__(self, texts: list[str]) -> BatchEncoding:
        settings = {"padding": True, "truncation": True, "return_attention_mask": True, "return_tensors": "pt"}
        return self.tokenizer(self.count(texts), max_length=self.limit, **settings)

    def count(self, texts: list[str]) -> list[str]:
        """Gives the texts to tokenise. One that would have no token at all gets a special one."""
        texts = [text[: self.limit * MOST_CHARACTERS_PER_TOKEN] for text in texts]
        lengths = [len(ids) for ids in self.tokenizer(texts, verbose=False)["input_ids"]]
        self.rows += len(texts)
        self.cut += sum(length > self.limit for length in lengths)
        if self.usual_density:
            # Unfamiliar words fall apart into many short tokens.
            densities = (len(text) / length for text, length in zip(texts, lengths, strict=True) if length > 4)
            self.unfamiliar += sum(density < self.usual_density / 2 for density in densities)
        filler = self.tokenizer.eos_token or self.tokenizer.pad_token
        return [text if length else filler for text, length in zip(texts, lengths, strict=True)]

    def report(self) -> None:
        for note in self.notes():
            logger.warning(note)

    def notes(self) -> Iterator[str]:
        if self.cut:
            yield f"Cut {self.cut:,} of {self.rows:,} texts to the model's limit of {self.limit} tokens."
        if self.unfamiliar:
            yield (
                f"{self.unfamiliar:,} of {self.rows:,} texts are unlike the text that this model was trained on, "
                "so its output for them is unreliable. Train a model on text like yours."
            )
