from dataclasses import dataclass, field
from typing import Any

from ...data.held_out import HELD_OUT_SHARE
from ...data.tokenizer import SMALLEST_VOCABULARY
from ...errors import UsageError
from ...options import option, require_at_least
from ...training.arguments import DisentangleArguments

LONGEST_TEXT = 4096


@dataclass
class RunArguments(DisentangleArguments):
    """The settings that `train-style` and `train-fair` share."""

    dataset: str = option("", "A file, a folder of splits, a Hub id, or a named corpus such as yelp.")
    output_dir: str = option("", "An empty folder for the model, its card and its checkpoints.")
    text_column: str = option("text", "The column with the text.")
    encoding: str = option("utf-8", "The encoding of text files.")
    group_column: str | None = option(None, "Such as the author. A group stays on one side of every split.")
    held_out_share: float = option(HELD_OUT_SHARE, "Of the rows, for each split that the data lacks. At most 5,000.")
    max_length: int = option(128, "Longer texts are cut to this many tokens.")
    vocab_size: int = option(8000, "The most subword tokens of a GRU.")
    hidden_size: int = option(128, "The width of a GRU and its embeddings.")
    num_layers: int = option(2, "A GRU's layers.")
    lora_rank: int = option(6, "The rank of a backbone's adapter.")
    final_scores: bool = option(True, "End by scoring the model, and attacking it afresh.")
    eval_split: str = option("test", "The split for the final scores: test, or validation while you tune.")
    resume_from_checkpoint: str | None = option(None, "A checkpoint's folder, or true for the latest.")
    logging_steps: float = option(100, "Steps between log entries.")
    save_steps: float = option(1000, "Steps between checkpoints.")
    penalty_cap: float = option(0.0, "Hold the penalty's gradient at z to this many times the task's. 0 is no cap.")
    bottleneck_size: int | None = option(None, "Only for DisentangleTrainer. Use --latent_size.")
    hide: list[str] = field(default_factory=list, init=False)
    tagger: str = field(default="none", init=False)

    is_command = True

    def __post_init__(self) -> None:
        self.given = dict(vars(self))  # as the user gave them: the checks and the base class fill in many
        self.require("dataset", *([] if self.learns_from_pairs else ["attribute_column"]), "output_dir")
        require_at_least(self, SMALLEST_VOCABULARY, "vocab_size")
        require_at_least(self, 2, "max_length")
        require_at_least(self, 1, "hidden_size", "num_layers", "lora_rank")
        if self.max_length > LONGEST_TEXT:
            raise UsageError(f"--max_length can be at most {LONGEST_TEXT}. Split long texts into sentences.")
        if not 0 < self.held_out_share <= 0.4:
            raise UsageError(f"--held_out_share must be above 0 and at most 0.4, not {self.held_out_share}.")
        if self.eval_split not in ("test", "validation"):
            raise UsageError(f"--eval_split must be test or validation, not {self.eval_split!r}.")
        if self.bottleneck_size:
            raise UsageError("--bottleneck_size is for a stock classifier under DisentangleTrainer. Use --latent_size.")
        self.settle()
        require_at_least(self, 0, "learning_rate")
        super().__post_init__()
        if self.gradient_checkpointing and not self.tunes_whole_backbone:  # the name that every version sets
            raise UsageError(
                "Activation checkpointing works only with --tuning full. To save memory here, lower "
                "--per_device_train_batch_size and raise --gradient_accumulation_steps."
            )
        if self.accelerator_config.dispatch_batches is None:
            # By default one process joins a stream's batches for all, which fails when their padding differs.
            self.accelerator_config.dispatch_batches = False

    @property
    def learns_from_pairs(self) -> bool:
        return False

    @property
    def tunes_whole_backbone(self) -> bool:
        return False

    @property
    def fetched_backbone(self) -> str | None:
        """The backbone that the saved model names, and does not hold."""
        return None if self.tunes_whole_backbone else getattr(self, "backbone", None)

    def settle(self) -> None:
        """Checks a command's own settings, and fills in those whose defaults depend on others."""

    def fill_in(self, **defaults: Any) -> None:
        for name, value in defaults.items():
            if getattr(self, name) is None:
                setattr(self, name, value)

    def require(self, *names: str) -> None:
        for name in names:
            if not getattr(self, name):
                raise UsageError(f"Give --{name}: {self.__dataclass_fields__[name].metadata['help']}")

    @property
    def resume(self) -> str | bool:
        """`resume_from_checkpoint` as `Trainer.train` takes it."""
        given = str(self.resume_from_checkpoint)
        return {"true": True, "false": False, "none": False}.get(given.lower(), given)
