from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from datasets import Dataset
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback

from ....data.corpus import Corpus, load_corpus
from ....data.sources import open_dataset
from ....training.collators import Collator
from ....training.terms import LossTerm
from ...runs.reuse import reused

if TYPE_CHECKING:
    from ..arguments import StyleArguments


class RewriterKind:
    """All that training needs to know of one kind of rewriter. A run calls the methods in the order below."""

    #: For `--kind`.
    name: ClassVar[str]
    model_class: ClassVar[type[PreTrainedModel]]
    #: For the settings that a user leaves out, and whose defaults differ between kinds.
    defaults: ClassVar[Mapping[str, object]]
    #: The settings that every other kind refuses.
    own_settings: ClassVar[tuple[str, ...]] = ()
    #: The training rows that the final attackers fit on. With none, `z` is not attacked.
    attacker_rows: ClassVar[int] = 12_000
    #: What its rewrites get wrong, for the card.
    limits: ClassVar[str]

    def __init__(self, args: StyleArguments) -> None:
        self.args = args

    def is_implied(self) -> bool:
        """Whether the settings choose this kind when `--kind` is left out."""
        return False

    def settle(self) -> None:
        """Refuses settings that it cannot train with, and sets those that it needs."""

    def load_corpus(self) -> Corpus:
        args = self.args
        source = (args.dataset, args.encoding, args.streaming)
        reading = (args.text_column, args.attribute_column, args.seed, args.streaming)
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
