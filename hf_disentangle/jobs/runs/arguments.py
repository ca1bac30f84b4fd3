"""The groups of settings that the training commands share."""

from dataclasses import dataclass, fields
from typing import Any

from ...data.held_out import HELD_OUT_SHARE
from ...data.tokenizer import SMALLEST_VOCABULARY
from ...errors import UsageError
from ...options import option, require_at_least
from ...training.arguments import (
    HUB,
    PENALTY,
    TRAINING,
    CheckedTrainingArguments,
    DisentangleArguments,
    PenaltySettings,
)

LONGEST_TEXT = 4096
DATA, SIZES, SCORES = "the data", "the model's size", "the final scores"


class CommandTrainerArguments(DisentangleArguments):
    is_command = True


@dataclass
class RunSettings(CheckedTrainingArguments):
    """What every command that trains has: its data, its folder and its checkpoints."""

    dataset: str = option("", "A file, a folder of splits, a Hub id, or a named corpus such as yelp.")
    output_dir: str = option("", "An empty folder for the model, its card and its checkpoints.")
    text_column: str = option("text", "The column with the text.")
    resume_from_checkpoint: str | None = option(None, "A checkpoint's folder, or true for the latest.")

    encoding: str = option("utf-8", "The encoding of text files.", group=DATA)
    group_column: str | None = option(None, "Such as the author. A group stays on one side of every split.", group=DATA)
    held_out_share: float = option(
        HELD_OUT_SHARE, "Of the rows, for each split that the data lacks. At most 5,000.", group=DATA
    )
    max_length: int = option(128, "Longer texts are cut to this many tokens.", group=DATA)
    eval_split: str = option("test", "The split for the final scores: test, or validation while you tune.", group=DATA)

    final_scores: bool = option(True, "End by scoring the model, and attacking it afresh.", group=SCORES)
    logging_steps: float = option(100, "Steps between log entries.", group=TRAINING)
    save_steps: float = option(1000, "Steps between checkpoints.", group=TRAINING)

    push_to_hub: bool = option(False, "Upload the model and its card at the end.", group=HUB)
    hub_model_id: str | None = option(None, "The repository. (default: the folder's name)", group=HUB)
    hub_private_repo: bool | None = option(None, "Give it false to push to a public repository.", group=HUB)

    def __post_init__(self) -> None:
        self.given = dict(vars(self))  # as the user gave them: the checks and the base class fill in many
        self.earlier_metrics: dict[str, float] = {}  # of training, where a finished run is resumed
        self.require("dataset", "output_dir")
        require_at_least(self, 2, "max_length")
        if self.max_length > LONGEST_TEXT:
            raise UsageError(f"--max_length can be at most {LONGEST_TEXT}. Split long texts into sentences.")
        if not 0 < self.held_out_share <= 0.4:
            raise UsageError(f"--held_out_share must be above 0 and at most 0.4, not {self.held_out_share}.")
        if self.eval_split not in ("test", "validation"):
            raise UsageError(f"--eval_split must be test or validation, not {self.eval_split!r}.")
        self.settle()
        require_at_least(self, 0, "learning_rate")
        super().__post_init__()
        if self.gradient_checkpointing and not self.tunes_all_weights:
            raise UsageError(
                "Activation checkpointing works only with --tuning full. To save memory here, lower "
                "--per_device_train_batch_size and raise --gradient_accumulation_steps."
            )
        if self.accelerator_config.dispatch_batches is None:
            # By default one process joins a stream's batches for all, which fails when their padding differs.
            self.accelerator_config.dispatch_batches = False

    def for_trainer(self, **changes: Any) -> DisentangleArguments:
        """A copy for `DisentangleTrainer`, in which the groups that this command lacks are switched off."""
        switched_off = {"attribute_column": "", "hide": [], "bins": 0, "penalty_cap": 0.0, "bottleneck_size": None}
        # Not by the constructor, which resets accelerate's state under any trainer that is already built.
        arguments = object.__new__(CommandTrainerArguments)
        fixed = {each.name: getattr(self, each.name) for each in fields(self) if not each.init}  # not in `vars`
        arguments.__dict__.update(switched_off | fixed | vars(self) | changes)
        return arguments

    @property
    def tunes_all_weights(self) -> bool:
        return False

    @property
    def fetched_backbone(self) -> str | None:
        """The backbone that the saved model names, and does not hold."""
        return None if self.tunes_all_weights else getattr(self, "backbone", None)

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


@dataclass
class PenalisedRunSettings(PenaltySettings, RunSettings):
    """What `train-style` and `train-fair` share: the penalty, and the sizes of a GRU or an adapter."""

    vocab_size: int = option(8000, "The most subword tokens of a GRU.", group=SIZES)
    hidden_size: int = option(128, "The width of a GRU and its embeddings.", group=SIZES)
    num_layers: int = option(2, "A GRU's layers.", group=SIZES)
    lora_rank: int = option(6, "The rank of a backbone's adapter.", group=SIZES)
    penalty_cap: float = option(
        0.0, "Hold the penalty's gradient at z to this many times the task's. 0 is no cap.", group=PENALTY
    )

    def __post_init__(self) -> None:
        require_at_least(self, SMALLEST_VOCABULARY, "vocab_size")
        require_at_least(self, 1, "hidden_size", "num_layers", "lora_rank")
        super().__post_init__()
        self.check_penalty()
