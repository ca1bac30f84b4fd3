from dataclasses import MISSING, dataclass, field
from typing import Any

from ...errors import UsageError, suggestion
from ...objectives.registry import OBJECTIVE_HELP
from ...options import option, require_at_least
from ...training.arguments import CRITICS, PENALTY, TRAINING
from ..runs.arguments import SCORES
from .kinds.base import RewriterKind
from .kinds.direct import DirectKind, DirectSettings
from .kinds.editor import EditorKind, EditorSettings
from .kinds.gru import GruKind, GruSettings
from .kinds.soft import SoftKind, SoftSettings

#: Without `--kind`, the first that the settings imply is trained, or else the GRU.
KINDS: dict[str, type[RewriterKind]] = {kind.name: kind for kind in (GruKind, SoftKind, DirectKind, EditorKind)}


def by_kind(name: str, description: str, group: str = TRAINING) -> Any:
    defaults = ", ".join(f"{kind.defaults[name]} for {kind.name}" for kind in KINDS.values())
    return option(None, f"{description} (default: {defaults})", group=group)


@dataclass
class StyleArguments(GruSettings, SoftSettings, DirectSettings, EditorSettings):
    """The settings of `train_style`. Each is a flag of `train-style`, whose `--help` describes them all.

    Args:
        output_dir: An empty folder for the model.
        dataset: A file, a folder of splits, a Hub id or a named corpus.
        attribute_column: The column with each text's style.
        target_column: The column with each text's rewrite, to learn from pairs.
        backbone: A pretrained encoder-decoder to adapt. Without one, a GRU of the paper's size is trained.
        kind: The kind of rewriter, if the settings above do not imply it.

    Example:
        StyleArguments("polite", dataset="pairs.csv", target_column="rewrite", styles=["rude", "polite"])
    """

    attribute_column: str = option("", "The column with the style, such as sentiment.")
    kind: str | None = option(
        None,
        f"The kind of rewriter: {', '.join(KINDS)}. "
        "(default: direct with a --target_column, editor with a --backbone, or else gru)",
        former_key="architecture",
    )

    max_eval_rows: int = by_kind("max_eval_rows", "The most rows to rewrite for the final scores.", SCORES)
    objective: str = by_kind("objective", OBJECTIVE_HELP, PENALTY)
    label_smoothing_factor: float = field(default=0.0, init=False)  # a style model computes its own loss
    critic_steps: int = option(2, "Critic updates per encoder update.", group=CRITICS)
    learning_rate: float = by_kind("learning_rate", "The model's peak learning rate.")
    per_device_train_batch_size: int = by_kind("per_device_train_batch_size", "Texts per step and device.")
    per_device_eval_batch_size: int = option(64, "Texts per evaluation step and device.", group=TRAINING)
    num_train_epochs: float = by_kind("num_train_epochs", "Passes over the training set.")
    prediction_loss_only: bool = option(True, "Keep no logits when evaluating.", group=TRAINING)

    def settle(self) -> None:
        if not self.target_column and self.kind != "direct":
            self.require("attribute_column")
        kind = self.chosen_kind()
        self.refuse_unused_settings(kind)
        self.fill_in(**kind.defaults)
        kind.settle()
        require_at_least(self, 1, "max_eval_rows", "max_fluency_rows")
        if self.selects_checkpoint:
            self.settle_selection()
        if self.streaming and self.max_steps <= 0:
            raise UsageError("A stream has no known length. Give --max_steps with --streaming.")

    def chosen_kind(self) -> RewriterKind:
        if self.kind is None:
            kinds = (kind(self) for kind in KINDS.values())
            return next((kind for kind in kinds if kind.is_implied()), GruKind(self))
        if self.kind not in KINDS:
            raise UsageError(
                f"There is no kind {self.kind!r}.{suggestion(self.kind, KINDS)} Choose one of {', '.join(KINDS)}."
            )
        return KINDS[self.kind](self)

    @property
    def unused_settings(self) -> list[str]:
        """Those that only other kinds use."""
        chosen = self.chosen_kind()
        others = (name for kind in KINDS.values() for name in kind.settings.__dataclass_fields__)
        return [name for name in dict.fromkeys(others) if not chosen.uses(name)]

    def refuse_unused_settings(self, chosen: RewriterKind) -> None:
        for name in self.unused_settings:
            declared = self.__dataclass_fields__[name]
            default = declared.default if declared.default_factory is MISSING else declared.default_factory()
            if getattr(self, name) != default:
                takers = " or ".join(kind.name for kind in KINDS.values() if kind.uses(name))
                raise UsageError(
                    f"--{name} is a setting of --kind {takers}, and not of {chosen.name}. Leave out --{name}, or "
                    "choose another kind."
                )

    @property
    def tunes_all_weights(self) -> bool:
        return self.tuning == "full"

    @property
    def selects_checkpoint(self) -> bool:
        return self.min_bleu is not None or self.min_style_accuracy is not None

    def settle_selection(self) -> None:
        """Each checkpoint is evaluated, and the Trainer's `load_best_model_at_end` keeps the best."""
        thresholds = [value for value in (self.min_bleu, self.min_style_accuracy) if value is not None]
        if len(thresholds) > 1 or not 0 <= thresholds[0] <= 100:
            raise UsageError("Give one of --min_bleu and --min_style_accuracy, between 0 and 100.")
        if self.save_strategy not in ("steps", "epoch"):
            raise UsageError("Choosing a checkpoint needs checkpoints. Set --save_strategy to steps or epoch.")
        self.eval_strategy, self.eval_steps = self.save_strategy, self.save_steps
        self.load_best_model_at_end, self.metric_for_best_model, self.greater_is_better = True, "merit", True
