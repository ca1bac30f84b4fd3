import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...columns.attribute import DEFAULT_BINS, check_bins
from ...data.sources import Source
from ...erasure.settings import MapSettings
from ...errors import UsageError


@dataclass(kw_only=True)
class EraserArguments:
    """The flags of `train-eraser`, whose `--help` describes each. `dataset` may also be a `datasets` object."""

    output_dir: str | Path
    model: str | Path | None = None
    dataset: "Source | None" = None
    vectors: str | Path | None = None
    labels: str | Path | None = None
    attribute_column: str | Sequence[str] = ()
    text_column: str = "text"
    label_column: str | None = None
    group_column: str | None = None
    encoding: str = "utf-8"
    bins: int = DEFAULT_BINS
    leakage_budget: float | None = None
    strict: bool = False
    frontier: bool = False
    no_audit: bool = False
    strength: float = 1.0
    width: int | None = None
    steps: int | None = None
    objective: str = "hsic"
    seed: int = 0
    prompt_name: str | None = None
    prompt: str | None = None
    link_encoder: bool = False
    device: str | None = None
    trust_remote_code: bool = False
    push_to_hub: bool = False
    hub_model_id: str | None = None
    hub_private_repo: bool | None = None

    def __post_init__(self) -> None:
        if (self.model is None) == (self.vectors is None) or (self.dataset is None) == (self.labels is None):
            raise UsageError("Give MODEL with --dataset, or --vectors with either --labels or --dataset.")
        if self.model is None and (self.prompt or self.prompt_name or self.link_encoder):
            raise UsageError(
                "--prompt, --prompt_name and --link_encoder are for a MODEL. Leave them out with --vectors."
            )
        if self.prompt is not None and self.prompt_name is not None:
            raise UsageError("--prompt and --prompt_name each choose the prompt. Leave one out.")
        if self.leakage_budget is not None and not 0 <= self.leakage_budget < math.inf:
            raise UsageError(f"--leakage_budget is in points above chance, such as 5, not {self.leakage_budget}.")
        if self.no_audit and (self.traces_frontier or self.label_column):
            raise UsageError("--leakage_budget, --frontier and --label_column need the audit. Leave out --no_audit.")
        if self.label_column in self.attribute_columns:
            raise UsageError(f"{self.label_column!r} cannot be both erased and kept. Name another --label_column.")
        check_bins(self.bins)
        self.map_settings()

    def map_settings(self) -> MapSettings:
        return MapSettings(self.strength, self.width, self.steps, self.objective, self.seed)

    @property
    def attribute_columns(self) -> list[str]:
        given = self.attribute_column
        return [given] if isinstance(given, str) else list(dict.fromkeys(given))

    @property
    def traces_frontier(self) -> bool:
        return self.frontier or self.leakage_budget is not None
