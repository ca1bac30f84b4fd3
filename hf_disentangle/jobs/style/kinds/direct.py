"""A pretrained encoder-decoder that learns from pairs, and writes each sentence anew."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from datasets import Dataset
from transformers import AutoModelForSeq2SeqLM, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from ....data.corpus import Corpus
from ....data.pairs import PairColumns, PairedCorpus, load_pairs
from ....data.sources import open_dataset
from ....errors import UsageError, listed
from ....models.configuration_direct import DirectConfig
from ....models.direct_text import SentenceReader
from ....models.modeling_direct import DirectModel
from ....options import option
from ....pretrained.loading import loading
from ....reports.card import code
from ....training.collators import Collator
from ....training.pair_batches import PairCollator, PairEncoder
from .pretrained import BackboneKind, BackboneSettings

DEFAULT_BACKBONE = "facebook/bart-base"
FULL_LEARNING_RATE = 1e-4
LOWERCASE_SHARE = 0.99  # of the texts; with fewer capitals than this leaves, it cannot learn what they mean

DIRECT = "for --kind direct"


@dataclass
class DirectSettings(BackboneSettings):
    target_column: str | None = option(None, "The column with each text's rewrite, or a list of them.")
    target_style_column: str | None = option(
        None, "The column with the rewrite's style, for three styles or more.", group=DIRECT
    )
    styles: list[str] = option(["source", "target"], "Names for the styles of text and rewrite, if no column has them.")
    tuning: str = option("lora", "How to train a direct rewriter's backbone: lora or full.", group=DIRECT)
    both_ways: bool = option(False, "Also learn to turn each rewrite back into its text.", group=DIRECT)
    max_change: float = option(1.0, "Leave out pairs in which more than this share of the words differ.", group=DIRECT)
    deletion_share: float = option(
        1.0, "Keep only this share of the pairs whose rewrite merely deletes words.", group=DIRECT
    )
    keep_casing: bool = option(
        True, "Keep the casing of words that stay. Turn it off if casing is part of the style.", group=DIRECT
    )


class DirectKind(BackboneKind):
    args: DirectSettings
    name, model_class, settings = "direct", DirectModel, DirectSettings
    defaults: ClassVar[Mapping[str, object]] = {
        "objective": "none",
        "learning_rate": 1e-3,
        "per_device_train_batch_size": 32,
        "num_train_epochs": 3.0,
        "max_eval_rows": 400,
    }
    unused = (*BackboneKind.unused, "streaming", "conditional_scores")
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
        if args.tuning == "full" and args.lora_rank != DirectSettings.lora_rank:
            raise UsageError("--tuning full trains no adapter. Leave out --lora_rank.")
        super().settle()

    def load_corpus(self) -> Corpus:
        args = self.args
        style_columns = (args.attribute_column or None, args.target_style_column)
        columns = PairColumns(args.text_column, str(args.target_column), *style_columns, tuple(args.styles))
        splits = open_dataset(args.dataset, args.encoding)
        return load_pairs(splits, columns, args.seed, args.group_column, args.held_out_share)

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        assert isinstance(corpus, PairedCorpus)
        args, name, pairs = self.args, str(self.args.backbone), corpus.pairs["train"]
        from_backbone, tokenizer = self.open_backbone()
        written = {row.target for row in pairs} | {row.source for row in pairs if args.both_ways}
        in_lower_case = sum(row.text == row.text.lower() for row in pairs)
        config = DirectConfig(
            style_names=corpus.values.names,
            target_styles=[corpus.values[style] for style in sorted(written)],
            lowercase=in_lower_case >= LOWERCASE_SHARE * len(pairs),
            keep_casing=args.keep_casing,
            **from_backbone,
        )
        set_seed(args.seed)
        if args.tuning == "lora":
            return self.adapted(config), tokenizer
        with loading(name):
            backbone = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
        backbone.config.name_or_path = ""  # it may be a path on the trainer's disk
        # Built as a loaded model is, since a checkpoint's optimiser knows its parameters by their order.
        config.backbone_config = backbone.config
        model = DirectModel(config)
        model.backbone = backbone
        return model, tokenizer

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        if (tuning := "lora" if model.config.backbone else "full") != self.args.tuning:
            raise UsageError(f"{source} needs --tuning {tuning}.")
        super().adopt(model, source)

    def prepare(self, model: PreTrainedModel) -> None:
        self.config = model.config
        super().prepare(model)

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
