from dataclasses import dataclass
from typing import ClassVar

from transformers import TrainingArguments

from ..data.attribute import BINS_HELP, check_bins
from ..errors import UsageError, check_seed
from ..objectives.critics import CriticsConfig
from ..objectives.moments import Moments
from ..objectives.registry import OBJECTIVE_HELP, find_objective
from ..objectives.renyi import check_alpha
from ..options import option, require_at_least, require_share
from ..people.masking import checked_hide
from ..people.tagger import DEFAULT_TAGGER
from ..people.twins import NAMES

AUTOMATIC = -1


@dataclass
class DisentangleArguments(TrainingArguments):
    """`TrainingArguments`, with the penalty's settings."""

    attribute_column: str = option("attribute", "The column with the attribute to take out.")
    objective: str = option("renyi", OBJECTIVE_HELP)
    mi_weight: float = option(1.0, "The penalty's weight, λ.")
    alpha: float = option(1.5, "The order of the Rényi divergence, above 1.")
    mi_warmup_share: float = option(0.1, "The share of the run over which the weight rises from 0 to λ.")
    condition_on_label: bool = option(False, "Penalise only what the task's label does not explain.")
    balance_attribute: bool = option(True, "Weight the attribute's values equally in the penalty and the critics.")
    rebalance: bool | None = option(
        None, "Draw training rows so that label and attribute are independent. By default for a stock classifier."
    )
    bins: int | None = option(None, BINS_HELP)
    gate_penalty: bool = option(True, "Skip the penalty on batches where the critic does no better than chance.")
    whiten: bool = option(True, "Whiten the latents that the critics see.")
    critic_steps: int = option(3, "Critic updates per encoder update.")
    critic_learning_rate: float = option(3e-3, "The critics' learning rate, which stays constant.")
    critic_batch_size: int = option(128, "Rows per critic update.")
    critic_buffer_size: int = option(512, "How many recent latents the critics learn from.")
    critic_hidden_size: int = option(128, "The critics' width.")
    critic_dropout: float = option(0.0, "The critics' dropout.")
    schedule: str = option(
        "joint",
        "joint: encoder and head step together. alternating: Colombo et al.'s Algorithm 1, where head and critics "
        "take critic_steps steps on a second data set, and then the encoder takes one.",
    )
    penalty_cap: float = option(
        1.0, "Hold the penalty's gradient at z to this many times the task's, so that it cannot drown it. 0 is no cap."
    )
    bottleneck_size: int | None = option(
        AUTOMATIC,
        "For a stock classifier: the width of a learned z in front of its output layer, or 0 for none. "
        "By default 4, and more from 5 classes up.",
    )
    intersections: bool = option(False, "With several attributes, penalise each combination of their values.")
    hide: list[str] = option([], "gender, names or both: what must not change a decision.", metavar="WHAT")
    tagger: str = option(DEFAULT_TAGGER, "Finds the names for --hide names. `none` uses lists, which miss many.")

    #: A command hides words in its own way, and ends with an audit in place of most of the trainer's warnings.
    is_command: ClassVar[bool] = False

    logging_nan_inf_filter: bool = option(False, "Log an average in place of a non-finite loss.")
    restore_callback_states_from_checkpoint: bool = option(True, "Resume callbacks, such as early stopping, too.")
    hub_strategy: str = option("end", "When to push: end or every_save.")

    def __post_init__(self) -> None:
        if find_objective(self.objective) is Moments and not self.whiten:
            raise UsageError("--objective moments needs whitening. Leave --whiten on, or give --objective renyi.")
        self.hide = checked_hide(self.hide or [])
        check_alpha(self.alpha)
        check_bins(self.bins or 0)
        require_at_least(self, 0, "mi_weight", "critic_learning_rate", "penalty_cap")
        if not isinstance(size := self.bottleneck_size or 0, int) or size < AUTOMATIC:
            raise UsageError(f"--bottleneck_size must be a whole number above 0, or 0 for none, not {size}. Try 4.")
        require_at_least(self, 1, "critic_steps", "critic_batch_size", "critic_buffer_size", "critic_hidden_size")
        require_at_least(self, 1, "per_device_train_batch_size", "gradient_accumulation_steps")
        require_share(self, "mi_warmup_share", "critic_dropout")
        if self.schedule not in ("joint", "alternating"):
            raise UsageError(f"--schedule must be joint or alternating, not {self.schedule!r}.")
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

    @property
    def attribute_columns(self) -> list[str]:
        """`attribute_column` may be a list of several, or empty for a run with other terms alone."""
        given: str | list[str] = self.attribute_column or []
        return [given] if isinstance(given, str) else list(dict.fromkeys(given))

    @property
    def name_tagger(self) -> str | None:
        """Lists will do for gender, so that only hiding names waits for a download."""
        return self.tagger if NAMES in self.hide and str(self.tagger).lower() != "none" else None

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
