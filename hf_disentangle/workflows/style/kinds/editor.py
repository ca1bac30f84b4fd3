"""An adapter over a pretrained encoder-decoder, which masks a sentence's telling words and fills them in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from datasets import Dataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from ....data.corpus import Corpus, sample_of
from ....errors import UsageError
from ....inference.loading import loading
from ....models.configuration_editor import EditorConfig
from ....models.editor_spans import marks_of
from ....models.modeling_editor import EditorModel
from ....reports.card import code
from ....training.arguments import option
from ....training.collators import Collator
from ....training.editor_batches import EditorCollator, fit_phrases, sentence_rows
from ...runs.folder import backbone_name
from .base import RewriterKind
from .pretrained import open_backbone

MOST_PHRASE_ROWS = 200_000


@dataclass
class EditorSettings:
    keep_subjects: bool = option(True, "An editor spares what a sentence is about. Turn it off for a topic.")


class EditorKind(RewriterKind):
    name, model_class = "editor", EditorModel
    defaults: ClassVar[Mapping[str, object]] = {
        "objective": "none",
        "learning_rate": 1.5e-3,
        "per_device_train_batch_size": 48,
        "num_train_epochs": 1.0,
        "max_eval_rows": 300,
    }
    own_settings = ("keep_subjects",)
    attacker_rows = 2500  # few, since a backbone embeds slowly
    limits = (
        "It changes few words, so it can leave part of a sentence in the old style, "
        "or change its meaning: read the rewrites."
    )

    def is_implied(self) -> bool:
        return bool(self.args.backbone)

    def settle(self) -> None:
        if not self.args.backbone:
            raise UsageError(
                "The editor adapts a pretrained encoder-decoder. Add one, such as --backbone google-t5/t5-base."
            )
        if self.args.schedule == "alternating":
            raise UsageError("The editor trains on the joint schedule only. Leave out --schedule.")
        self.args.remove_unused_columns = False  # its collator reads the text

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        args = self.args
        assert args.backbone is not None
        backbone_config, tokenizer = open_backbone(args.backbone)
        with loading(args.backbone):
            marks_of(tokenizer)
            texts, style_ids = sample_of(corpus.train, MOST_PHRASE_ROWS, args.seed)
            hashes, weights = fit_phrases(texts, style_ids, len(corpus.values))
            config = EditorConfig(
                style_names=corpus.values.names,
                backbone=backbone_name(args.backbone),
                lora_rank=args.lora_rank,
                hidden_size=backbone_config.hidden_size,
                phrase_count=len(hashes),
                pad_token_id=tokenizer.pad_token_id,
                bos_token_id=tokenizer.bos_token_id,
                eos_token_id=tokenizer.eos_token_id,
                lowercase=" ".join(texts[:5000]).islower(),
            )
            set_seed(args.seed)
            model = EditorModel(config)
            model.fetch_backbone()
        with torch.no_grad():
            model.phrases.hashes.copy_(hashes)
            model.phrases.weights.copy_(weights)
        return model, tokenizer

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        if model.config.backbone != backbone_name(str(self.args.backbone)):
            raise UsageError(f"{source} needs --backbone {model.config.backbone}.")

    def prepare(self, model: PreTrainedModel) -> None:
        model.config.keep_subjects = self.args.keep_subjects
        if self.args.bf16:
            model.hold_frozen_weights_in(torch.bfloat16)

    def rows(self, corpus: Corpus, tokenizer: PreTrainedTokenizerBase) -> tuple[Dataset, Dataset]:
        def sentences(rows: Dataset) -> Dataset:
            return rows.map(sentence_rows, batched=True, remove_columns=["attribute"])

        evaluated = min(len(corpus.validation), self.args.max_eval_rows)
        return sentences(corpus.training_rows), sentences(corpus.validation.shuffle(self.args.seed).take(evaluated))

    def collator(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Collator:
        return EditorCollator(model, tokenizer, self.args.seed)

    def summary(self, config: PreTrainedConfig, settings: Mapping[str, Any]) -> str:
        return (
            f"It is an editor: an adapter over {code(settings['backbone'])} that masks a sentence's telling words and "
            "fills them in.\n`z` is the mean of the encoder's states for the masked sentence."
        )
