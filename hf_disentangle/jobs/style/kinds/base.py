from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from datasets import Dataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback

from ....data.corpus import Corpus, load_corpus
from ....data.sources import open_dataset
from ....options import option
from ....training.collators import Collator
from ....training.terms import LossTerm
from ...runs.arguments import DATA, SCORES, PenalisedRunSettings
from ...runs.reuse import reused


@dataclass
class RewriterSettings(PenalisedRunSettings):
    """What every kind takes. A kind's own flags are in a subclass, and `StyleArguments` joins them all."""

    streaming: bool = option(False, "Read the training set as it is needed. Needs --max_steps.", group=DATA)
    start_from: str | None = option(None, "A model made by train-style, whose tokenizer, sizes and weights to take.")

    max_eval_rows: int = option(None, "The most rows to rewrite for the final scores.", group=SCORES)
    language_model: str = option(
        "none", "A model such as openai-community/gpt2, to score fluency at the end.", group=SCORES
    )
    max_fluency_rows: int | None = option(
        None, "The most rewrites for that model to read, since it is slow.", group=SCORES
    )
    conditional_scores: bool = option(
        False, "Also score conditional generation: each row written in its own style.", group=SCORES
    )
    min_bleu: float | None = option(
        None, "Keep the checkpoint with the best style accuracy, of those with this BLEU.", group=SCORES
    )
    min_style_accuracy: float | None = option(
        None, "Keep the one with the best BLEU, of those with this accuracy.", group=SCORES
    )


class RewriterKind:
    """All that training needs to know of one kind of rewriter. A run calls the methods in the order below."""

    #: For `--kind`.
    name: ClassVar[str]
    model_class: ClassVar[type[PreTrainedModel]]
    #: For the settings that a user leaves out, and whose defaults differ between kinds.
    defaults: ClassVar[Mapping[str, object]]
    #: Its own flags. A kind refuses those that only others have.
    settings: ClassVar[type[RewriterSettings]]
    #: The flags that all kinds have, and that it refuses since it would not use them.
    unused: ClassVar[tuple[str, ...]] = ()
    #: The training rows that the final attackers fit on. With none, `z` is not attacked.
    attacker_rows: ClassVar[int] = 12_000
    #: What its rewrites get wrong, for the card.
    limits: ClassVar[str]

    def __init__(self, args: RewriterSettings) -> None:
        self.args = args

    @classmethod
    def uses(cls, setting: str) -> bool:
        return setting in cls.settings.__dataclass_fields__ and setting not in cls.unused

    def is_implied(self) -> bool:
        """Whether the settings choose this kind when `--kind` is left out."""
        return False

    def settle(self) -> None:
        """Refuses settings that it cannot train with, and sets those that it needs."""

    def load_corpus(self) -> Corpus:
        args = self.args
        source = (args.dataset, args.encoding, args.streaming)
        reading: tuple[Any, ...] = (args.text_column, args.attribute_column, args.seed, args.streaming)
        reading += (args.group_column, args.held_out_share)
        return reused(lambda: load_corpus(open_dataset(*source), *reading), "corpus", source, reading)

    def new_model(self, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        raise NotImplementedError

    def adopt(self, model: PreTrainedModel, source: str) -> None:
        """In place of `new_model`: checks a saved model of this kind that the run goes on from."""

    def prepare(self, model: PreTrainedModel) -> None:
        """Applies the run's settings to a new or adopted model."""

    def rows(self, corpus: Corpus, tokenizer: PreTrainedTokenizerBase) -> tuple[Dataset, Dataset]:
        """The training and validation rows, each with its `style_ids`."""
        raise NotImplementedError

    def collator(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Collator:
        raise NotImplementedError

    def terms(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, corpus: Corpus) -> list[LossTerm]:
        """Beside the penalty, which every kind gets."""
        return []

    def callbacks(self) -> list[TrainerCallback]:
        return []

    def summary(self, config: PreTrainedConfig, settings: Mapping[str, Any]) -> str:
        """How the model works, in Markdown for its card. `settings` are those that the card may show."""
        raise NotImplementedError
