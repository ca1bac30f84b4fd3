from dataclasses import dataclass

from ...audit.gate import LeakageGate
from ...errors import UsageError
from ...objectives.registry import OBJECTIVE_HELP
from ...options import option, require_at_least, require_share
from ...training.arguments import PENALTY, TRAINING, ClassifierSettings
from ..runs.arguments import DATA, SCORES, SIZES, PenalisedRunSettings

BUDGET = "for a budget"
#: By encoder: the learning rate, the batch, and passes over the training set.
RECIPES = {"frozen": (5e-4, 128, None), "lora": (5e-4, 32, 3.0), "full": (5e-5, 32, 3.0), "gru": (1e-3, 64, 5.0)}


@dataclass
class FairArguments(ClassifierSettings, PenalisedRunSettings):
    """The settings of `train_fair`. Each is a flag of `train-fair`, whose `--help` describes them all.

    Args:
        output_dir: An empty folder for the model.
        dataset: A file, a folder of splits, a Hub id or a named corpus.
        label_column: The column with the class to predict.
        attribute_column: The column with the attribute to take out, or a list of several.
        backbone: A pretrained encoder. Without one, a small GRU is trained.
        leakage_budget: The most points above chance at which attackers may read the attribute.

    Example:
        FairArguments("fair", dataset="biographies", label_column="field", attribute_column="gender")
    """

    attribute_column: list[str] = option([], "The columns with the attributes to take out. Cells may be blank.")  # type: ignore[assignment]
    label_column: str = option("", "The column with the class to predict.")
    backbone: str | None = option(None, "A pretrained encoder. Without one, a small GRU is trained.")
    start_from: str | None = option(
        None, "A GRU made by train-style, whose tokenizer and encoder to start from.", group=SIZES
    )
    tuning: str = option("frozen", "How to train the backbone: frozen, lora or full.")
    leakage_budget: float | None = option(
        None, "Of the models that leak at most this many points above chance, find the best for the worst group."
    )
    min_latent_size: int = option(4, "The narrowest z that the search may try.", group=BUDGET)
    latent_size: int | None = option(
        None, "The width of z, or the search's widest. By default it grows with the classes.", group=SIZES
    )
    rebalance: bool = option(True, "Draw training rows so that label and attributes are independent.", group=PENALTY)
    predict_missing: bool = option(True, "Train on predicted attributes where they are blank.", group=PENALTY)
    keep: str = option(
        "worst_group",
        "worst_group: train for that group's recall, and stop and choose the model by it. Or last.",
        group=TRAINING,
    )
    feature_dropout: float = option(0.3, "Dropout on the backbone's features, for the task.", group=TRAINING)
    penalty_dropout: float = option(
        0.0, "The same for the penalty, which helps when an attribute has few rows.", group=PENALTY
    )
    compare_without_penalty: bool = option(
        True, "Also train the model without the penalty, for the final scores.", group=SCORES
    )
    brief_scores: bool = option(
        False, "Leave the audit's report and the unweighted leakage out of those.", group=SCORES
    )
    prompt: str | None = option(
        None,
        "What goes before each text: a text such as 'query: ', or the name of one of the backbone's prompts.",
        group=DATA,
    )
    strict: bool = option(True, "Judge --leakage_budget by the upper end of the interval.", group=BUDGET)
    max_exposure: float = option(
        0.0, "The percentage of rows that a budget lets attackers read almost for certain.", group=BUDGET
    )
    quotes: bool = option(False, "Let the audit's report quote texts.", group=SCORES)

    objective: str = option("kl", OBJECTIVE_HELP, group=PENALTY)
    max_length: int = option(256, "Longer texts are cut to this many tokens.", group=DATA)
    learning_rate: float | None = option(None, "The peak learning rate. The default suits the encoder.", group=TRAINING)
    per_device_train_batch_size: int | None = option(
        None, "Texts per step and device. The default suits the encoder.", group=TRAINING
    )
    per_device_eval_batch_size: int = option(64, "Texts per evaluation step and device.", group=TRAINING)
    num_train_epochs: float | None = option(
        None, "The most passes over the training set. The default suits the data.", group=TRAINING
    )
    logging_steps: float = option(500, "Steps between log entries.", group=TRAINING)

    def settle(self) -> None:
        self.require("attribute_column", "label_column")
        self.check_classifier()
        self.attribute_column = self.attribute_columns
        if self.tuning not in ("frozen", "lora", "full"):
            raise UsageError(f"--tuning must be frozen, lora or full, not {self.tuning!r}.")
        if self.tuning != "frozen" and not self.backbone:
            raise UsageError(f"--tuning {self.tuning} needs a --backbone.")
        if self.prompt and not self.backbone:
            raise UsageError("--prompt is for a pretrained --backbone. Leave it out.")
        if self.start_from and self.backbone:
            raise UsageError("--start_from and --backbone each give the encoder. Leave one out.")
        rate, batch, epochs = RECIPES[self.encoder]
        self.fill_in(learning_rate=rate, per_device_train_batch_size=batch, num_train_epochs=epochs)
        self.epochs_suit_data = self.num_train_epochs is None
        self.fill_in(num_train_epochs=1.0)
        require_share(self, "penalty_dropout", "feature_dropout")
        if self.keep not in ("worst_group", "last"):
            raise UsageError(f"--keep must be worst_group or last, not {self.keep!r}.")
        require_at_least(self, 1, "min_latent_size", "latent_size")
        if self.leakage_budget is not None:
            require_at_least(self, 0, "leakage_budget")
            if self.objective == "none" or not self.mi_weight or not self.final_scores:
                raise UsageError("--leakage_budget needs a penalty and the final scores. Leave them switched on.")
            if self.eval_split != "test":
                raise UsageError(
                    "--leakage_budget searches on validation and confirms on test. Leave out --eval_split."
                )
            if self.latent_size is not None and self.latent_size < self.min_latent_size:
                raise UsageError(
                    f"--latent_size is below the search's floor. Add --min_latent_size {self.latent_size}."
                )
            if isinstance(self.resume, str):
                raise UsageError("A search has several runs. Resume it with --resume_from_checkpoint true.")
        self.gate()
        self.remove_unused_columns = False  # the collator reads row numbers

    def gate(self) -> LeakageGate | None:
        return LeakageGate.of(self.leakage_budget, self.strict, self.max_exposure, "--leakage_budget")

    @property
    def follows_worst_group(self) -> bool:
        """Unless the user has asked for another choice of model."""
        return self.keep == "worst_group" and not self.load_best_model_at_end

    @property
    def tunes_all_weights(self) -> bool:
        return self.encoder == "full"

    @property
    def encoder(self) -> str:
        return self.tuning if self.backbone else "gru"
