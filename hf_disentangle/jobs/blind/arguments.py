from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from transformers import TrainingArguments

from ...errors import UsageError
from ...options import Count, option, positional, require_at_least
from ...people.masking import checked_hide
from ...people.tagger import DEFAULT_TAGGER
from ...people.twins import GENDER, NAMES
from ...training.arguments import DisentangleArguments
from ..runs.arguments import RunArguments

TUNING, TEST = "tuning, for names", "the closing swap test"
RATE, LORA_RATE = 2e-4, 2e-3


def without_other_runs_settings(settings: type) -> type:
    """The penalty's and a GRU's keep their defaults, and are neither arguments nor flags."""
    stock = {own.name for own in fields(TrainingArguments)}
    penalty = [own.name for own in fields(DisentangleArguments) if own.name not in stock]
    for name in (*penalty, "vocab_size", "hidden_size", "num_layers"):
        if name not in settings.__annotations__:
            inherited = RunArguments.__dataclass_fields__[name]
            settings.__annotations__[name] = inherited.type
            setattr(settings, name, field(default=inherited.default, init=False))
    return settings


@dataclass
@without_other_runs_settings
class BlindArguments(RunArguments):
    """The settings of `blind`."""

    model: str = positional("MODEL", "An embedding model, a reranker or a classifier, as a folder or a Hub id.", "")
    hide: list[str] = option([GENDER, NAMES], "gender, names or both. Hiding names takes minutes.", metavar="WHAT")
    dataset: str = option(
        "",
        "Texts like yours, with no labels: a file, a folder of splits, a Hub id or a named corpus. "
        "(default: people to tune on, or biographies if only words are hidden)",
    )
    words: list[str] | Any = option([], "More word sets to hide, with a column for each group.", metavar="FILE")
    keep: list[str] = option([], "Words that the model must still tell apart, such as: maternity paternity.")
    trust_remote_code: bool = False

    max_steps: int = option(900, "Tuning steps.", group=TUNING)
    per_device_train_batch_size: int = option(12, "Texts in a step. Each is read with two names.", group=TUNING)
    learning_rate: float | None = option(None, f"(default: {LORA_RATE:g}, or {RATE:g} without LoRA)", group=TUNING)
    lora_rank: int = option(32, "The rank of the adapter that is tuned and merged. 0 tunes all weights.", group=TUNING)
    prompts: list[str] = option([], "What you put before texts, such as 'query: '. (default: its own)", group=TUNING)
    warmup_steps: float = option(0.05, "Steps over which the rate rises, or their share.", group=TUNING)
    save_steps: float = option(250, "Steps between checkpoints.", group=TUNING)

    final_scores: bool = option(True, "End with the swap test, before and after.", group=TEST)
    queries: str | None = option(None, "Your queries. (default: made from the texts)", metavar="FILE", group=TEST)
    test_texts: Count = option(40, "How many held-out texts get twins.", group=TEST)
    tagger: str | Any = option(DEFAULT_TAGGER, "Finds the names to swap and to mask, or `none`.", group=TEST)
    quotes: bool = option(False, "Show the worst queries and twins in report.html.", group=TEST)

    attribute_column: str = option("", "Not for blinding, which needs no labels. Give it to train-eraser afterwards.")
    save_total_limit: int | None = field(default=1, init=False)
    remove_unused_columns: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        for name in ("hide", "words", "keep", "prompts"):
            if isinstance(getattr(self, name), str | Path):
                setattr(self, name, [str(getattr(self, name))])
        self.hide, self.model = checked_hide(self.hide), str(self.model)
        if not self.model:
            raise UsageError("Give the model to blind, as a folder or a Hub id.")
        if not self.hide and not self.words:
            raise UsageError("There is nothing to hide. Give --hide gender, --hide names or --words.")
        if self.attribute_column:
            raise UsageError(
                "Blinding needs no labels. To take out what else tells the attribute, leave out --attribute_column, "
                "and then run train-eraser on the blinded model."
            )
        if isinstance(self.dataset, str) and not self.dataset:
            self.dataset = "people" if self.tunes else "biographies"
        require_at_least(self, 0, "lora_rank")
        require_at_least(self, 1, "max_steps")
        require_at_least(self, 2, "test_texts")
        rank, self.lora_rank = self.lora_rank, self.lora_rank or 1
        super().__post_init__()
        self.lora_rank = self.given["lora_rank"] = rank

    def settle(self) -> None:
        self.fill_in(learning_rate=LORA_RATE if self.lora_rank > 1 else RATE)

    @property
    def tunes(self) -> bool:
        return NAMES in self.hide

    @property
    def learns_from_pairs(self) -> bool:
        return True
