"""A pretrained encoder-decoder that learns from pairs, and writes each sentence anew."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from datasets import Dataset
from transformers import AutoModelForSeq2SeqLM, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from ....data.corpus import Corpus
from ....data.pairs import PairColumns, PairedCorpus, load_pairs
from ....data.sources import open_dataset
from ....errors import UsageError, listed
from ....inference.loading import loading
from ....models.configuration_direct import DirectConfig
from ....models.direct_text import SentenceReader
from ....models.modeling_direct import DirectModel
from ....reports.card import code
from ....training.arguments import option
from ....training.collators import Collator
from ....training.pair_batches import PairCollator, PairEncoder
from ...runs.folder import backbone_name
from .base import RewriterKind
from .pretrained import open_backbone

DEFAULT_BACKBONE = "facebook/bart-base"
FULL_LEARNING_RATE = 1e-4
LOWERCASE_SHARE = 0.99  # of the texts; with fewer capitals than this leaves, it cannot learn what they mean


@dataclass
class DirectSettings:
    target_column: str | None = option(None, "The column with each text's rewrite, or a list of them.")
    target_style_column: str | None = option(None, "The column with the rewrite's style, for three styles or more.")
    styles: list[str] = field(
        default_factory=lambda: ["source", "target"],
        metadata={"help": "Names for the style of the texts and of their rewrites, where no column has them."},
    )
    tuning: str = option("lora", "How to train a direct rewriter's backbone: lora or full.")
    both_ways: bool = option(False, "Also learn to turn each rewrite back into its text.")
    max_change: float = option(1.0, "Leave out pairs in which more than this share of the words differ.")
    deletion_share: float = option(1.0, "Keep only this share of the pairs whose rewrite merely deletes words.")
    keep_casing: bool = option(True, "Keep the casing of words that stay. Turn it off if casing is part of the style.")


class DirectKind(RewriterKind):
    name, model_class = "direct", DirectModel
    defaults: ClassVar[Mapping[str, object]] = {
        "objective": "none",
        "learning_rate": 1e-3,
        "per_device_train_batch_size": 32,
        "num_train_epochs": 3.0,
        "max_eval_rows": 400,
    }
    own_settings = tuple(DirectSettings.__dataclass_fields__)
    attacker_rows = 0  # its own judge reads the style from the encoder, which hides nothing
    limits = "It can miss the style or change the meaning, and its status does not catch every such case."

    def is_implied(self) -> bool:
        return bool(self.args.target_column)

    def settle(self) -> None:
        args = self.args
        args.require("target_column")
        args.fill_in(backbone=DEFAULT_BACKBONE)
        for name in ("max_change", "deletion_share"):
            if not 0 <= getattr(args, name) <= 1:
                raise UsageError(f"--{name} is a share from 0 to 1, not {getattr(args, name)}.")
        if args.tuning not in ("lora", "full"):
            raise UsageError(f"--tuning must be lora or full, not {args.tuning!r}.")
        if args.tuning == "full" and args.given["learning_rate"] is None:
            args.learning_rate = FULL_LEARNING_RATE
        if len({name.strip().casefold() for name in args.styles} - {""}) != len(args.styles) or len(args.styles) != 2:
            raise UsageError(f"--styles takes two different names, such as toxic civil, not {listed(args.styles)}.")
        if args.objective != "none" and args.mi_weight:
            raise UsageError("A direct rewriter judges a text's style from z, so it takes no penalty. Leave it out.")
        for flag, given in (
            ("streaming", args.streaming),
            ("schedule", args.schedule == "alternating"),
            ("conditional_scores", args.conditional_scores),
        ):
            if given:
                raise UsageError(f"A direct rewriter does not take --{flag}. Leave it out.")
        args.remove_unused_columns = False  # its collator reads columns that the model does not

    def load_corpus(self) -> Corpus:
        args = self.args
        style_columns = (args.attribute_column or None, args.target_style_column)
        columns = PairColumns(args.text_column, str(args.target_column), *style_columns, tuple(args.styles))
        return load_pairs(open_dataset(args.dataset, args.encoding), columns, args.seed)

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        assert isinstance(corpus, PairedCorpus)
        args, name, pairs = self.args, str(self.args.backbone), corpus.pairs["train"]
        backbone_config, tokenizer = open_backbone(name)
        written = {row.target for row in pairs} | {row.source for row in pairs if args.both_ways}
        in_lower_case = sum(row.text == row.text.lower() for row in pairs)
        config = DirectConfig(
            style_names=corpus.values.names,
            target_styles=[corpus.values[style] for style in sorted(written)],
            hidden_size=backbone_config.hidden_size,
            lowercase=in_lower_case >= LOWERCASE_SHARE * len(pairs),
            keep_casing=args.keep_casing,
            pad_token_id=tokenizer.pad_token_id,
            bos_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
        )
        set_seed(args.seed)
        with loading(name):
            if args.tuning == "lora":
                config.backbone, config.lora_rank = backbone_name(name), args.lora_rank
                model = DirectModel(config)
                model.fetch_backbone()
            else:
                backbone = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
                backbone.config.name_or_path = ""  # it may be a path on the trainer's disk
                # Built as a loaded model is, since a checkpoint's optimiser knows its parameters by their order.
                config.backbone_config = backbone.config
                model = DirectModel(config)
                model.backbone = backbone
        return model, tokenizer

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        config, args = model.config, self.args
        if (tuning := "lora" if config.backbone else "full") != args.tuning:
            raise UsageError(f"{source} needs --tuning {tuning}.")
        if config.backbone and config.backbone != backbone_name(str(args.backbone)):
            raise UsageError(f"{source} needs --backbone {config.backbone}.")

    def prepare(self, model: PreTrainedModel) -> None:
        self.config = model.config
        if self.args.bf16:
            model.hold_frozen_weights_in(torch.bfloat16)

    def rows(self, corpus: Corpus, tokenizer: PreTrainedTokenizerBase) -> tuple[Dataset, Dataset]:
        assert isinstance(corpus, PairedCorpus)
        args, reader = self.args, SentenceReader(tokenizer, self.config.lowercase, self.config.keep_casing)
        longest = min(args.max_length, tokenizer.model_max_length)
        encoder = PairEncoder(reader, len(corpus.values), longest, args.max_change, args.deletion_share)
        validation = encoder.rows(corpus.pairs["validation"], "validation").shuffle(args.seed)
        evaluated = validation.take(min(len(validation), args.max_eval_rows))
        return encoder.rows(corpus.pairs["train"], "train", args.both_ways), evaluated

    def collator(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Collator:
        return PairCollator(tokenizer.pad_token_id)

    def summary(self, config: PreTrainedConfig, settings: Mapping[str, Any]) -> str:
        tuned = "an adapter over" if config.backbone else "a fully tuned"
        return (
            f"It is a direct rewriter: {tuned} {code(settings.get('backbone', DEFAULT_BACKBONE))} that learned from "
            "pairs, and writes each sentence anew."
        )
