from dataclasses import dataclass, field
from typing import Any

from ...errors import UsageError
from ...training.arguments import option, require_at_least
from ..runs.arguments import RunArguments
from .kinds.registry import KINDS, KindSettings, choose_kind, refuse_others_settings


def by_kind(name: str, description: str) -> Any:
    defaults = ", ".join(f"{kind.defaults[name]} for {kind.name}" for kind in KINDS.values())
    return option(None, f"{description} (default: {defaults})")


@dataclass
class StyleArguments(KindSettings, RunArguments):
    """The settings of `train-style`. The GRU's sizes default to the paper's."""

    attribute_column: str = option("", "The column with the style, such as sentiment.")
    kind: str | None = option(
        None,
        f"The kind of rewriter: {', '.join(KINDS)}. "
        "(default: direct with a --target_column, editor with a --backbone, or else gru)",
    )
    backbone: str | None = option(None, "The pretrained encoder-decoder to adapt, such as google-t5/t5-base.")
    streaming: bool = option(False, "Read the training set as it is needed. Needs --max_steps.")
    start_from: str | None = option(None, "A model made by train-style, whose tokenizer, sizes and weights to take.")

    max_eval_rows: int = by_kind("max_eval_rows", "The most rows to rewrite for the final scores.")
    language_model: str = option("none", "A model such as openai-community/gpt2, to score fluency at the end.")
    max_fluency_rows: int | None = option(None, "The most rewrites for that model to read, since it is slow.")
    conditional_scores: bool = option(False, "Also score conditional generation: each row written in its own style.")
    min_bleu: float | None = option(None, "Keep the checkpoint with the best style accuracy, of those with this BLEU.")
    min_style_accuracy: float | None = option(None, "Keep the one with the best BLEU, of those with this accuracy.")

    objective: str = by_kind("objective", "kl, renyi, adversarial, vclub, hsic, none, or your own as module:Class.")
    bins: int | None = field(default=0, init=False)  # a style is a class
    critic_steps: int = option(2, "Critic updates per encoder update.")
    learning_rate: float = by_kind("learning_rate", "The model's peak learning rate.")
    per_device_train_batch_size: int = by_kind("per_device_train_batch_size", "Texts per step and device.")
    per_device_eval_batch_size: int = option(64, "Texts per evaluation step and device.")
    num_train_epochs: float = by_kind("num_train_epochs", "Passes over the training set.")
    prediction_loss_only: bool = option(True, "Keep no logits when evaluating.")

    def settle(self) -> None:
        kind = choose_kind(self)
        self.fill_in(**kind.defaults)
        kind.settle()
        refuse_others_settings(kind)
        require_at_least(self, 1, "max_eval_rows")
        if self.max_fluency_rows is not None:
            require_at_least(self, 1, "max_fluency_rows")
        if self.selects_checkpoint:
            self.settle_selection()
        if self.streaming and self.max_steps <= 0:
            raise UsageError("A stream has no known length. Give --max_steps with --streaming.")
        if self.condition_on_label or self.rebalance:
            raise UsageError("A style model has no task label. Leave out --condition_on_label and --rebalance.")
        if self.label_smoothing_factor:
            raise UsageError("A style model computes its own loss. Leave out --label_smoothing_factor.")

    @property
    def learns_from_pairs(self) -> bool:
        return bool(self.target_column) or self.kind == "direct"

    @property
    def tunes_whole_backbone(self) -> bool:
        return self.tuning == "full"

    @property
    def selects_checkpoint(self) -> bool:
        return self.min_bleu is not None or self.min_style_accuracy is not None

    def settle_selection(self) -> None:
        """Each checkpoint is evaluated, and the stock `load_best_model_at_end` keeps the best."""
        thresholds = [value for value in (self.min_bleu, self.min_style_accuracy) if value is not None]
        if len(thresholds) > 1 or not 0 <= thresholds[0] <= 100:
            raise UsageError("Give one of --min_bleu and --min_style_accuracy, between 0 and 100.")
        if self.save_strategy not in ("steps", "epoch"):
            raise UsageError("Choosing a checkpoint needs checkpoints. Set --save_strategy to steps or epoch.")
        self.eval_strategy, self.eval_steps = self.save_strategy, self.save_steps
        self.load_best_model_at_end, self.metric_for_best_model, self.greater_is_better = True, "merit", True
