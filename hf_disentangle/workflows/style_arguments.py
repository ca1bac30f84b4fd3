from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from ..training.arguments import option, require_at_least, require_share
from .run_arguments import RunArguments
from .soft_arguments import SOFT, SoftArguments

#: The settings whose defaults differ between the two kinds of model.
GRU_DEFAULTS = {"objective": "renyi", "learning_rate": 3e-3, "per_device_train_batch_size": 128, "max_eval_rows": 4000}
EDITOR_DEFAULTS = {
    "objective": "none",
    "learning_rate": 1.5e-3,
    "per_device_train_batch_size": 48,
    "max_eval_rows": 300,
}
GRU_EPOCHS, EDITOR_EPOCHS = 10.0, 1.0


def by_model(name: str, description: str) -> Any:
    return option(None, f"{description} (default: {GRU_DEFAULTS[name]}, or {EDITOR_DEFAULTS[name]} with a backbone)")


@dataclass
class StyleArguments(SoftArguments, RunArguments):
    """The settings of `train-style`. The GRU's sizes default to the paper's."""

    attribute_column: str = option("", "The column with the style, such as sentiment.")
    backbone: str | None = option(None, "Train an editor over this encoder-decoder, such as google-t5/t5-base.")
    streaming: bool = option(False, "Read the training set as it is needed. Needs --max_steps.")
    start_from: str | None = option(None, "A model made by train-style, whose tokenizer, sizes and weights to take.")

    latent_size: int = option(128, "The width of the GRU's z.")
    style_size: int = option(8, "The width of its style embedding.")
    latent_noise: float = option(0.3, "The standard deviation of the noise on z before the decoder, in training.")
    normalize_latent: bool = option(True, "Layer-normalise z.")
    word_swap: float = option(0.5, "The share of training rows whose telling tokens are swapped for other styles'.")
    tiered_softmax: bool = option(True, "Use an output layer in frequency tiers, which trains far faster.")
    tie_word_embeddings: bool = option(True, "Share one embedding table between encoder, decoder and output.")
    num_beams: int = option(4, "The beams that a saved GRU searches with by default.")

    max_eval_rows: int = by_model("max_eval_rows", "The most rows to rewrite for the final scores.")
    language_model: str = option("none", "A model such as openai-community/gpt2, to score fluency at the end.")
    max_fluency_rows: int | None = option(None, "The most rewrites for that model to read, since it is slow.")
    conditional_scores: bool = option(False, "Also score conditional generation: each row written in its own style.")
    min_bleu: float | None = option(None, "Keep the checkpoint with the best style accuracy, of those with this BLEU.")
    min_style_accuracy: float | None = option(None, "Keep the one with the best BLEU, of those with this accuracy.")

    objective: str = by_model("objective", "kl, renyi, adversarial, vclub, none, or your own as module:Class.")
    critic_steps: int = option(2, "Critic updates per encoder update.")
    learning_rate: float = by_model("learning_rate", "The model's peak learning rate.")
    per_device_train_batch_size: int = by_model("per_device_train_batch_size", "Texts per step and device.")
    per_device_eval_batch_size: int = option(64, "Texts per evaluation step and device.")
    num_train_epochs: float = option(None, "Passes over the training set. (default: 10, or 1 with a backbone)")
    prediction_loss_only: bool = option(True, "Keep no logits when evaluating.")

    def settle(self) -> None:
        self.settle_architecture()
        if self.architecture == SOFT:
            if self.backbone or self.schedule == "alternating" or (self.streaming and self.repeat_rare_styles):
                raise UsageError(
                    f"The {SOFT} takes no --backbone or --schedule, and cannot --repeat_rare_styles of a stream."
                )
            self.fill_in(objective="none")
        self.fill_in(**EDITOR_DEFAULTS if self.backbone else GRU_DEFAULTS)
        self.fill_in(num_train_epochs=EDITOR_EPOCHS if self.backbone else GRU_EPOCHS)
        require_at_least(self, 2, "latent_size")
        require_at_least(self, 1, "style_size", "num_beams", "max_eval_rows")
        require_at_least(self, 0, "latent_noise")
        require_share(self, "word_swap")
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
        if self.backbone:
            if self.schedule == "alternating":
                raise UsageError("The editor trains on the joint schedule only. Leave out --schedule.")
            self.remove_unused_columns = False  # its collator reads the text
        elif self.schedule == "alternating" and self.tie_word_embeddings:
            raise UsageError("The alternating schedule trains encoder and decoder apart. Add --no_tie_word_embeddings.")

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
