from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...audit.gate import LeakageGate
from ...data.attribute import BINS_HELP, check_bins
from ...data.held_out import HELD_OUT_SHARE
from ...data.sources import Source
from ...erasure.neighbours import COLLAPSED
from ...erasure.settings import METHODS, MapSettings
from ...errors import UsageError
from ...objectives.registry import OBJECTIVE_HELP
from ...options import REQUIRED, Count, as_list, option, positional

BUDGET, MAP, ENCODER, DATA, HUB = "for a budget", "for the map", "for a MODEL", "the data", "the Hub"


@dataclass(kw_only=True)
class EraserArguments:
    """The settings of `train_eraser`. Each is a flag of `train-eraser`, whose `--help` describes them all.

    Args:
        model: An encoder's folder or Hub id. Or give `vectors`, a file of saved vectors.
        dataset: What `--dataset` takes, a `datasets` object or a data frame. With `vectors`, `labels` will also do.
        attribute_column: The column with the attribute to erase, or a list of several.
        output_dir: An empty folder for the eraser.
        leakage_budget: The most points above chance at which attackers may read the attribute.

    Example:
        EraserArguments(model="my-encoder", dataset="biographies", attribute_column="gender", output_dir="erased")
    """

    model: str | Path | None = positional("MODEL", "An encoder's folder or Hub id.", None)
    output_dir: str | Path = option(REQUIRED, "An empty folder for the eraser, its card and its report.")
    dataset: "Source | None" = None
    vectors: str | Path | None = option(None, "Saved vectors, one per row, in place of a model.")
    vectors_column: str | None = None
    packed_bits: bool | None = option(
        None, "Whether each byte holds eight dimensions. (default: told from the bytes)", group=DATA
    )
    labels: str | Path | None = option(None, "The vectors' attribute: one label a line, a .npy array, or a table.")
    attribute_column: str | Sequence[str] = option((), "The attributes to erase.", metavar="COLUMN")
    text_column: str = "text"
    label_column: str | None = option(None, "What should survive. Only what it does not explain is erased.")
    group_column: str | None = None
    encoding: str = "utf-8"
    bins: int | None = option(None, BINS_HELP, group=DATA)
    held_out_share: float = option(
        HELD_OUT_SHARE, "The share of the rows to set aside where no split can judge.", group=DATA
    )
    no_audit: bool = option(False, "Set no rows aside, and measure no leakage.")
    quotes: bool = option(False, "Quote a few texts and their neighbours, in the terminal and the report.")
    frontier: bool = option(False, "Trace leakage against neighbours kept, without a budget.")
    leakage_budget: float | None = option(
        None, "Keep the most faithful eraser this many points from chance.", group=BUDGET
    )
    strict: bool = option(True, "Judge by the upper end of the interval.", group=BUDGET)
    max_exposure: float = option(0.0, "The percentage of rows that may be read almost for certain.", group=BUDGET)
    beyond_label: bool = option(False, "Judge the reading within each label, and not the plain one.", group=BUDGET)
    min_neighbours: float = option(COLLAPSED, "The percentage of neighbours that must be kept.", group=BUDGET)
    method: str = option(
        "auto", "auto is the network, or LEACE where that does better.", choices=("auto", *METHODS), group=MAP
    )
    strength: float = option(1.0, "How hard to remove. More keeps fewer neighbours.", group=MAP)
    width: Count | None = option(None, "The output's width. (default: enough for most of the variance)", group=MAP)
    steps: Count | None = option(None, "Training steps. (default: more for more rows)", group=MAP)
    objective: str = option("hsic", OBJECTIVE_HELP, group=MAP)
    seed: int = 0
    prompt: str | None = None
    truncate_dim: Count | None = option(None, "Erase only the encoder's first dimensions.", group=ENCODER)
    link_encoder: bool = option(False, "Save the encoder's Hub id and commit in place of its weights.", group=ENCODER)
    device: str | None = None
    trust_remote_code: bool = False
    push_to_hub: bool = option(False, "Upload the eraser and its card, unless a budget was not met.", group=HUB)
    hub_model_id: str | None = option(None, "The repository. (default: the folder's name)", group=HUB)
    hub_private_repo: bool | None = option(None, "Give it false to push to a public repository.", group=HUB)

    def __post_init__(self) -> None:
        if (self.model is None) == (self.vectors is None) or (self.dataset is None) == (self.labels is None):
            raise UsageError("Give MODEL with --dataset, or --vectors with either --labels or --dataset.")
        if self.model is None and (self.prompt or self.truncate_dim or self.link_encoder):
            raise UsageError("--prompt, --truncate_dim and --link_encoder are for a MODEL. Leave them out.")
        if self.no_audit and (self.gate() or self.frontier):
            raise UsageError("--leakage_budget and --frontier need the audit. Leave out --no_audit.")
        if self.label_column in self.attribute_columns:
            raise UsageError(f"{self.label_column!r} cannot be both erased and kept. Name another --label_column.")
        if self.beyond_label and not (self.label_column and self.gate()):
            raise UsageError("--beyond_label says what a budget judges. Give --label_column and --leakage_budget too.")
        if not 0 <= self.min_neighbours <= 100:
            raise UsageError(f"--min_neighbours is a percentage, such as 50, not {self.min_neighbours}.")
        if not 0 < self.held_out_share <= 0.5:
            raise UsageError(f"--held_out_share must be above 0 and at most 0.5, not {self.held_out_share}.")
        if self.frontier and self.map_settings().method != "network":
            raise UsageError(f"--method {self.method} has no strength to vary. Leave out --frontier.")
        check_bins(self.bins)
        self.gate(), self.map_settings()

    def map_settings(self) -> MapSettings:
        method = "network" if self.method == "auto" else self.method
        return MapSettings(self.strength, self.width, self.steps, self.objective, self.seed, method)

    def gate(self) -> LeakageGate | None:
        return LeakageGate.of(self.leakage_budget, self.strict, self.max_exposure, "--leakage_budget")

    @property
    def attribute_columns(self) -> list[str]:
        return list(dict.fromkeys(as_list(self.attribute_column)))

    @property
    def traces_frontier(self) -> bool:
        return self.frontier or (self.leakage_budget is not None and self.map_settings().method == "network")

    @property
    def allows_leace(self) -> bool:
        return self.method == "auto" and self.width is None and self.objective == "hsic"
