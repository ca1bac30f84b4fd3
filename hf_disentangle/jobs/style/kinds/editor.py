"""An adapter over a pretrained encoder-decoder, which masks a sentence's telling words and fills them in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from datasets import Dataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from ....data.corpus import Corpus, sample_of
from ....errors import UsageError
from ....models.configuration_editor import EditorConfig
from ....models.edit_fluency import marks_of
from ....models.modeling_editor import EditorModel
from ....options import option
from ....pretrained.loading import loading
from ....reports.card import code
from ....training.collators import Collator
from ....training.editor_batches import EditorCollator, fit_phrases, sentence_rows
from .pretrained import BackboneKind, BackboneSettings

MOST_PHRASE_ROWS = 200_000

EDITOR = "for --kind editor"


@dataclass
class EditorSettings(BackboneSettings):
    keep_subjects: bool = option(
        True, "An editor spares what a sentence is about. Turn it off for a topic.", group=EDITOR
    )


class EditorKind(BackboneKind):
    args: EditorSettings
    name, model_class, settings = "editor", EditorModel, EditorSettings
    defaults: ClassVar[Mapping[str, object]] = {
        "objective": "none",
        "learning_rate": 1.5e-3,
        "per_device_train_batch_size": 48,
        "num_train_epochs": 1.0,
        "max_eval_rows": 300,
    }
    unused = (*BackboneKind.unused, "max_length")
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
        super().settle()

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        from_backbone, tokenizer = self.open_backbone()
        with loading(str(self.args.backbone)):
            marks_of(tokenizer)
        texts, style_ids = sample_of(corpus.train, MOST_PHRASE_ROWS, self.args.seed)
        hashes, weights = fit_phrases(texts, style_ids, len(corpus.values))
        measured = {"phrase_count": len(hashes), "lowercase": " ".join(texts[:5000]).islower()}
        set_seed(self.args.seed)
        model = self.adapted(EditorConfig(style_names=corpus.values.names, **measured, **from_backbone))
        model.phrases.hashes.copy_(hashes)
        model.phrases.weights.copy_(weights)
        return model, tokenizer

    def prepare(self, model: PreTrainedModel) -> None:
        model.config.keep_subjects = self.args.keep_subjects
        super().prepare(model)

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
