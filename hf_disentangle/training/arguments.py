"""The trainer's settings, in small groups from which each command takes only those that it uses."""

from dataclasses import dataclass
from typing import ClassVar

from transformers import TrainingArguments

from ..data.attribute import BINS_HELP, check_bins
from ..errors import UsageError, check_seed
from ..objectives.critics import CriticsConfig
from ..objectives.moments import Moments
from ..objectives.registry import OBJECTIVE_HELP, find_objective
from ..objectives.renyi import check_alpha
from ..options import as_list, option, require_at_least, require_share
from ..people.masking import checked_hide
from ..people.swaps import NAMES
from ..people.tagger import DEFAULT_TAGGER

AUTOMATIC = -1
PENALTY, CRITICS, TRAINING, HUB = "the penalty", "the penalty's critics", "training", "the Hub"


@dataclass
class CheckedTrainingArguments(TrainingArguments):
    """With safer defaults, and with checks that name the flag."""

    logging_nan_inf_filter: bool = option(False, "Log an average in place of a non-finite loss.", group=TRAINING)
    restore_callback_states_from_checkpoint: bool = option(
        True, "Resume callbacks, such as early stopping, too.", group=TRAINING
    )
    hub_strategy: str = option("end", "When to push: end or every_save.", group=HUB)

    def __post_init__(self) -> None:
        require_at_least(self, 1, "per_device_train_batch_size", "gradient_accumulation_steps")
        if self.hub_strategy in ("checkpoint", "all_checkpoints"):
            raise UsageError("Checkpoints hold critics and your data's latents. Use --hub_strategy end or every_save.")
        if self.data_seed is None:  # type: ignore[has-type]
            # Otherwise the shuffle follows torch's latest global seed, and a resumed run may see other batches.
            self.data_seed = self.seed
        for name in ("seed", "data_seed"):
            check_seed(getattr(self, name), f"--{name}")
        super().__post_init__()

    @property
    def n_gpu(self) -> int:
        """One for each process. Given more, `Trainer` takes `DataParallel`, whose replicas hide their latents."""
        return min(super().n_gpu, 1)


@dataclass
class PenaltySettings:
    """Which attribute the penalty takes out, and how."""

    attribute_column: str = option("attribute", "The column with the attribute to take out.")
    objective: str = option("renyi", OBJECTIVE_HELP, group=PENALTY)
    mi_weight: float = option(1.0, "The penalty's weight, λ.", group=PENALTY)
    alpha: float = option(1.5, "The order of the Rényi divergence, above 1.", group=PENALTY)
    mi_warmup_share: float = option(0.1, "The share of the run over which the weight rises from 0 to λ.", group=PENALTY)
    balance_attribute: bool = option(
        True, "Weight the attribute's values equally in the penalty and the critics.", group=PENALTY
    )
    gate_penalty: bool = option(
        True, "Skip the penalty on batches where the critic does no better than chance.", group=PENALTY
    )
    schedule: str = option(
        "joint",
        "joint: encoder and head step together. alternating: Colombo et al.'s Algorithm 1, where head and critics "
        "take critic_steps steps on a second data set, and then the encoder takes one.",
        group=PENALTY,
    )
    penalty_cap: float = option(
        1.0,
        "Hold the penalty's gradient at z to this many times the task's, so that it cannot drown it. 0 is no cap.",
        group=PENALTY,
    )
    whiten: bool = option(True, "Whiten the latents that the critics see.", group=CRITICS)
    critic_steps: int = option(3, "Critic updates per encoder update.", group=CRITICS)
    critic_learning_rate: float = option(3e-3, "The critics' learning rate, which stays constant.", group=CRITICS)
    critic_batch_size: int = option(128, "Rows per critic update.", group=CRITICS)
    critic_buffer_size: int = option(512, "How many recent latents the critics learn from.", group=CRITICS)
    critic_hidden_size: int = option(128, "The critics' width.", group=CRITICS)
    critic_dropout: float = option(0.0, "The critics' dropout.", group=CRITICS)

    def check_penalty(self) -> None:
        if find_objective(self.objective) is Moments and not self.whiten:
            raise UsageError("--objective moments needs whitening. Leave --whiten on, or give --objective renyi.")
        check_alpha(self.alpha)
        require_at_least(self, 0, "mi_weight", "critic_learning_rate", "penalty_cap")
        require_at_least(self, 1, "critic_steps", "critic_batch_size", "critic_buffer_size", "critic_hidden_size")
        require_share(self, "mi_warmup_share", "critic_dropout")
        if self.schedule not in ("joint", "alternating"):
            raise UsageError(f"--schedule must be joint or alternating, not {self.schedule!r}.")

    @property
    def attribute_columns(self) -> list[str]:
        """`attribute_column` may be a list of several, or empty for a run with other terms alone."""
        return list(dict.fromkeys(as_list(self.attribute_column or [])))


@dataclass
class ClassifierSettings:
    """What applies only where the task has labels."""

    hide: list[str] = option([], "gender, names or both: what must not change a decision.", metavar="WHAT")
    tagger: str = option(DEFAULT_TAGGER, "Finds the names for --hide names. `none` uses lists, which miss many.")
    condition_on_label: bool = option(False, "Penalise only what the task's label does not explain.", group=PENALTY)
    rebalance: bool | None = option(
        None,
        "Draw training rows so that label and attribute are independent. By default for a pretrained classifier.",
        group=PENALTY,
    )
    bins: int | None = option(None, BINS_HELP, group=PENALTY)
    intersections: bool = option(
        False, "With several attributes, penalise each combination of their values.", group=PENALTY
    )

    def check_classifier(self) -> None:
        self.hide = checked_hide(self.hide or [])
        check_bins(self.bins or 0)

    @property
    def name_tagger(self) -> str | None:
        """Lists will do for gender, so that only hiding names waits for a download."""
        return self.tagger if NAMES in self.hide and str(self.tagger).lower() != "none" else None


@dataclass
class DisentangleArguments(ClassifierSettings, PenaltySettings, CheckedTrainingArguments):
    """`TrainingArguments`, with the settings of the penalty, for `DisentangleTrainer`.

    Args:
        attribute_column: The column with the attribute to take out, or a list of several.
        objective: The penalty, by its registered name.
        mi_weight: The penalty's weight.
        hide: `gender`, `names` or both: what must not change a decision.
        bottleneck_size: The width of a learned vector in front of a pretrained classifier's output layer, or 0.

    `PenaltySettings` and `ClassifierSettings` describe the others. A bad value raises `UsageError`.

    Example:
        args = DisentangleArguments("run", attribute_column="gender", mi_weight=3, num_train_epochs=2)
    """

    bottleneck_size: int | None = option(
        AUTOMATIC,
        "For a pretrained classifier: the width of a learned z in front of its output layer, or 0 for none. "
        "By default 4, and more from 5 classes up.",
    )

    #: A command hides words in its own way, and ends with an audit in place of most of the trainer's warnings.
    is_command: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self.check_penalty()
        self.check_classifier()
        if not isinstance(size := self.bottleneck_size or 0, int) or size < AUTOMATIC:
            raise UsageError(f"--bottleneck_size must be a whole number above 0, or 0 for none, not {size}. Try 4.")
        super().__post_init__()

    @property
    def critics_config(self) -> CriticsConfig:
        return CriticsConfig(
            learning_rate=self.critic_learning_rate,
            steps=self.critic_steps,
            batch_size=self.critic_batch_size,
            buffer_size=self.critic_buffer_size,
            balanced=self.balance_attribute,
            whiten=self.whiten,
            max_grad_norm=self.max_grad_norm if self.schedule == "alternating" else 0.0,
        )
