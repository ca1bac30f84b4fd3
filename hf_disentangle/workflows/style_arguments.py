from dataclasses import dataclass

from ..data.tokenizer import SMALLEST_VOCABULARY
from ..errors import UsageError
from ..training.arguments import DisentangleArguments, option, require_at_least, require_share

LONGEST_TEXT = 4096


@dataclass
class StyleArguments(DisentangleArguments):
    """The settings of `train-style`. Sizes default to the paper's."""

    dataset: str = option("", "A file, a folder of splits, a Hub id, or a named corpus: yelp or synthetic.")
    attribute_column: str = option("", "The column with the style, such as sentiment.")
    output_dir: str = option("", "An empty folder for the model, its card and its checkpoints.")
    text_column: str = option("text", "The column with the text.")
    encoding: str = option("utf-8", "The encoding of text files.")
    streaming: bool = option(False, "Read the training set as it is needed. Needs --max_steps.")
    start_from: str | None = option(None, "A model made by train-style, whose tokenizer, sizes and weights to take.")

    vocab_size: int = option(8000, "The most subword tokens.")
    max_length: int = option(128, "Longer texts are cut to this many tokens.")
    hidden_size: int = option(128, "The width of the embeddings and the GRUs.")
    latent_size: int = option(128, "The width of z.")
    style_size: int = option(8, "The width of the style embedding.")
    num_layers: int = option(2, "Layers in the encoder, and in the decoder.")
    latent_noise: float = option(0.3, "The standard deviation of the noise on z before the decoder, in training.")
    normalize_latent: bool = option(True, "Layer-normalise z.")
    word_swap: float = option(0.5, "The share of training rows whose telling tokens are swapped for other styles'.")
    tiered_softmax: bool = option(True, "Use an output layer in frequency tiers, which trains far faster.")
    tie_word_embeddings: bool = option(True, "Share one embedding table between encoder, decoder and output.")

    num_beams: int = option(4, "The beams that the saved model searches with by default.")
    final_scores: bool = option(True, "End with sample rewrites, their scores and fresh attackers.")
    eval_split: str = option(
        "test", "The split for the final scores: test (validation if there is none) or validation."
    )
    max_eval_rows: int = option(4000, "The most rows to rewrite for the final scores.")
    language_model: str = option("none", "A model such as openai-community/gpt2, to score fluency at the end.")

    critic_steps: int = option(2, "Critic updates per encoder update.")
    resume_from_checkpoint: str | None = option(None, "A checkpoint's folder, or true for the latest.")
    per_device_train_batch_size: int = option(128, "Texts per step and device.")
    per_device_eval_batch_size: int = option(64, "Texts per evaluation step and device.")
    num_train_epochs: float = option(10.0, "Passes over the training set, unless --max_steps is given.")
    learning_rate: float = option(3e-3, "The model's peak learning rate.")
    logging_steps: float = option(100, "Steps between log entries.")
    save_steps: float = option(1000, "Steps between checkpoints.")
    prediction_loss_only: bool = option(True, "Keep no logits when evaluating.")

    def __post_init__(self) -> None:
        self.given = dict(vars(self))  # as the user gave them: the base class fills in many
        for name in ("dataset", "attribute_column", "output_dir"):
            if not getattr(self, name):
                raise UsageError(f"Give --{name}: {self.__dataclass_fields__[name].metadata['help']}")
        require_at_least(self, SMALLEST_VOCABULARY, "vocab_size")
        require_at_least(self, 2, "max_length", "latent_size")
        require_at_least(self, 1, "hidden_size", "style_size", "num_layers", "num_beams", "max_eval_rows")
        require_at_least(self, 0, "latent_noise", "learning_rate")
        require_share(self, "word_swap")
        if self.max_length > LONGEST_TEXT:
            raise UsageError(f"--max_length can be at most {LONGEST_TEXT}. Split long texts into sentences.")
        if self.eval_split not in ("test", "validation"):
            raise UsageError(f"--eval_split must be test or validation, not {self.eval_split!r}.")
        if self.streaming and self.max_steps <= 0:
            raise UsageError("A stream has no known length. Give --max_steps with --streaming.")
        if self.condition_on_label:
            raise UsageError("A style model has no task label. Leave out --condition_on_label.")
        if self.label_smoothing_factor:
            raise UsageError("The GRU computes its own loss, without smoothing. Leave out --label_smoothing_factor.")
        if self.schedule == "alternating" and self.tie_word_embeddings:
            raise UsageError("The alternating schedule trains encoder and decoder apart. Add --no_tie_word_embeddings.")
        super().__post_init__()

    @property
    def resume(self) -> str | bool:
        """`resume_from_checkpoint` as `Trainer.train` takes it."""
        given = str(self.resume_from_checkpoint)
        return {"true": True, "false": False, "none": False}.get(given.lower(), given)
