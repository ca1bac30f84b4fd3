"""What the two autoencoders share: a tokenizer of their own, and rows that are their own labels."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar
from uuid import uuid4

from datasets import Dataset, IterableDataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from ....data.corpus import MOST_COUNTED_ROWS, Corpus, sample_of
from ....data.tokenizer import characters_per_token, train_tokenizer
from ....options import option, require_at_least
from ....training.collators import AutoencoderCollator, Collator
from ...runs.reuse import reused
from .base import RewriterKind, RewriterSettings

logger = logging.getLogger(__name__)

AUTOENCODERS = "for --kind gru and soft_autoencoder"


@dataclass
class AutoencoderSettings(RewriterSettings):
    latent_size: int = option(128, "The width of a GRU's z.", group=AUTOENCODERS)
    style_size: int = option(8, "The width of its style embedding.", group=AUTOENCODERS)
    num_beams: int = option(4, "The beams that a saved GRU searches with by default.", group=AUTOENCODERS)


class AutoencoderKind(RewriterKind):
    args: AutoencoderSettings
    unused: ClassVar[tuple[str, ...]] = ("lora_rank",)
    defaults: ClassVar[Mapping[str, object]] = {
        "learning_rate": 3e-3,
        "per_device_train_batch_size": 128,
        "num_train_epochs": 10.0,
        "max_eval_rows": 4000,
    }
    limits = (
        "One vector cannot hold every word, so rewrites lose names, numbers and rare words, "
        "and can change the meaning: read them."
    )

    def settle(self) -> None:
        require_at_least(self.args, 2, "latent_size")
        require_at_least(self.args, 1, "style_size", "num_beams")

    def config_settings(self) -> dict[str, Any]:
        """The run's settings that the model's config has too."""
        declared, inherited, given = (
            {field.name for field in fields(holder)}
            for holder in (self.model_class.config_class, PreTrainedConfig, self.args)
        )
        return {name: getattr(self.args, name) for name in (declared - inherited) & given - {"use_cache"}}

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        args = self.args
        texts, _ = sample_of(corpus.train, MOST_COUNTED_ROWS, args.seed)
        tokenizer = train_tokenizer(texts, args.vocab_size, args.max_length)
        measured = {"vocab_size": len(tokenizer), "characters_per_token": characters_per_token(tokenizer, texts)}
        config = self.model_class.config_class(style_names=corpus.values.names, **self.config_settings() | measured)
        set_seed(args.seed)
        model = self.model_class(config)
        model.generation_config.update(max_length=args.max_length + 1, use_cache=True)
        return model, tokenizer

    def prepare(self, model: PreTrainedModel) -> None:
        model.generation_config.num_beams = self.args.num_beams

    def rows(self, corpus: Corpus, tokenizer: PreTrainedTokenizerBase) -> tuple[Dataset, Dataset]:
        spelling = (tokenizer.backend_tokenizer.to_str(), tokenizer.model_max_length)

        def ready(rows: Dataset, split: str) -> Dataset:
            return reused(partial(tokenized, rows, tokenizer, split), split, corpus, spelling)

        return ready(corpus.training_rows, "training"), ready(corpus.validation, "validation")

    def collator(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Collator:
        return AutoencoderCollator(tokenizer.pad_token_id)


def tokenized(rows: Dataset, tokenizer: PreTrainedTokenizerBase, split: str) -> Dataset:
    tokenize, limit, columns = RowTokenizer(tokenizer), tokenizer.model_max_length, ["text", "attribute"]
    if isinstance(rows, IterableDataset):
        logger.warning(f"Texts of the stream are cut to {limit} tokens (--max_length).")
        return rows.map(tokenize, batched=True, remove_columns=columns)
    rows = rows.map(tokenize, batched=True, remove_columns=columns, new_fingerprint=uuid4().hex)
    if tokenize.cut:
        logger.warning(f"Cut {tokenize.cut:,} of {len(rows):,} {split} texts to {limit} tokens (--max_length).")
    return rows


@dataclass
class RowTokenizer:
    """A class and no closure, so that a stream can be pickled for a data loader's workers."""

    tokenizer: PreTrainedTokenizerBase
    cut: int = 0

    def __call__(self, batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
        limit = self.tokenizer.model_max_length
        encoded = self.tokenizer(batch["text"], return_attention_mask=False, verbose=False)["input_ids"]
        self.cut += sum(len(ids) > limit for ids in encoded)
        kept = [ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:] for ids in encoded]
        return {"input_ids": kept, "style_ids": batch["attribute"]}
