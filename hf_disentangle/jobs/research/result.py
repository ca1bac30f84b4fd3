from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class StudiedModel:
    """A row of `study.csv`. A figure that the data or the model cannot give is left out."""

    architecture: str
    model: str
    content_bleu: float
    style_accuracy: float | None
    reference_bleu: float | None
    mutual_information: float
    classifier_accuracy: float
    classifier_time_ratio: float
    leakage: float
    mutual_information_of_sources: float
    mutual_information_of_states: float | None
    latent_mean_cosine: float  # 1 if z has collapsed
    within_cluster_curve: dict[int, float]

    def to_json(self) -> dict[str, Any]:
        row = {name: value for name, value in asdict(self).items() if value is not None}
        curve = row.pop("within_cluster_curve")
        return row | {f"within_{k}_clusters": share for k, share in curve.items()}


@dataclass(frozen=True)
class RatingResults:
    """Each system's mean by measure, where `attribute` is the share of ratings that name the target."""

    means: dict[str, dict[str, float | None]]
    krippendorff_alpha: dict[str, float | None]
