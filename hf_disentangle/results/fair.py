from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..audit.fairness import gap_to_json
from ..audit.intervals import Estimate
from ..audit.leakage import Leakage
from .training import TrainingResults

CAUTION = 0.5  # of the interval's margin, added in a search, since the best of several readings is a lucky one
NARROWEST_NEEDED_MARGIN = 3.0  # points; a smaller budget is judged by this margin


@dataclass(frozen=True)
class WeightedScores:
    """On rows weighted so that label and attribute are independent. An attribute with too few rows has no leakage."""

    accuracy: float
    leakage: dict[str, Leakage | None]

    def excess(self, caution: float = 0.0) -> float:
        """The worst attribute's points above chance, plus a share of its interval's margin."""
        each = [
            own.strongest.value + caution * (own.strongest.high - own.strongest.value) - own.chance
            for own in self.leakage.values()
            if own
        ]
        return max(each, default=0.0)

    def verdict(self, budget: float, strict: bool = False) -> str:
        return worst_verdict(self.leakage.values(), budget, strict)


def worst_verdict(leakages: Iterable[Leakage | None], budget: float, strict: bool = False) -> str:
    return min(
        (verdict_of(leakage, budget, strict) for leakage in leakages), key=("missed", "too_few_rows", "met").index
    )


def verdict_of(leakage: Leakage | None, budget: float, strict: bool = False) -> str:
    """With `strict`, the whole interval must be within the budget."""
    if leakage is None:
        return "too_few_rows"
    if leakage.is_far_below_chance:
        return "missed"
    found, limit = leakage.strongest, leakage.chance + budget
    if found.low <= limit <= found.high and (found.high - found.low) / 2 > max(budget, NARROWEST_NEEDED_MARGIN):
        return "too_few_rows"
    if found.value > limit:
        return "missed"
    return "too_few_rows" if leakage.left_out or (strict and found.high > limit) else "met"


@dataclass(frozen=True)
class UnweightedLeakage:
    """Brief scores have the paper's attacker alone, and too few rows have neither."""

    leakage: Leakage | None = None
    paper_attacker_accuracy: float | None = None

    def to_json(self) -> dict[str, Any]:
        accuracy = self.paper_attacker_accuracy
        by_paper = {} if accuracy is None else {"paper_attacker_accuracy": accuracy}
        return (self.leakage.to_json() if self.leakage else {}) | by_paper


@dataclass(frozen=True)
class ClassifierScores:
    """`unweighted` and `gaps` are by attribute."""

    accuracy: float
    weighted: WeightedScores
    unweighted: dict[str, UnweightedLeakage]
    gaps: dict[str, dict[str, Estimate | None]]

    def to_json(self) -> dict[str, Any]:
        attributes = {
            name: {
                **(leakage.to_json() if leakage else {}),
                "unweighted": self.unweighted[name].to_json(),
                "gaps": {kind: gap_to_json(gap) for kind, gap in self.gaps[name].items()},
            }
            for name, leakage in self.weighted.leakage.items()
        }
        return {"accuracy": self.accuracy, "weighted_accuracy": self.weighted.accuracy, "attributes": attributes}


@dataclass(frozen=True)
class Advice:
    text: str
    attribute: str | None = None

    def to_json(self) -> dict[str, str]:
        return ({} if self.attribute is None else {"attribute": self.attribute}) | {"text": self.text}


@dataclass(frozen=True)
class FairScores:
    split: str
    rows: int
    model: ClassifierScores
    without_penalty: ClassifierScores | None
    budget: float | None
    advice: list[Advice]
    strict: bool = False

    @property
    def verdict(self) -> str | None:
        return None if self.budget is None else self.model.weighted.verdict(self.budget, self.strict)

    def to_json(self) -> dict[str, Any]:
        return {
            **self.model.to_json(),
            **({"leakage_budget": self.budget, "verdict": self.verdict} if self.verdict else {}),
            "scored_split": self.split,
            "scored_rows": self.rows,
            **({"without_penalty": self.without_penalty.to_json()} if self.without_penalty else {}),
            "advice": [item.to_json() for item in self.advice],
        }


class Setting(NamedTuple):
    latent_size: int
    mi_weight: float
    penalty_dropout: float


@dataclass(frozen=True)
class Trial:
    setting: Setting
    scores: WeightedScores

    def to_json(self) -> dict[str, Any]:
        return {**self.setting._asdict(), "accuracy": self.scores.accuracy, "points_above_chance": self.scores.excess()}


@dataclass(frozen=True)
class FairResults:
    """`trials` are those of a budget's search, if there was one."""

    training: TrainingResults
    setting: Setting
    trials: list[Trial]
    scores: FairScores | None

    def to_json(self) -> dict[str, Any]:
        search = {"penalty_dropout": self.setting.penalty_dropout, "search": [trial.to_json() for trial in self.trials]}
        return {
            **self.training.to_json(),
            **(search if self.trials else {}),
            "latent_size": self.setting.latent_size,
            "mi_weight": self.setting.mi_weight,
            **(self.scores.to_json() if self.scores else {}),
        }
