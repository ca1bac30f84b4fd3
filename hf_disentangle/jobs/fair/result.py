from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...audit.fairness import gap_to_json
from ...audit.gate import LeakageGate
from ...audit.intervals import Estimate
from ...audit.leakage import Leakage
from ...metrics.swaps.figures import SwapFigures
from ...reports.gate import Decision
from ...reports.provenance import Provenance
from ..runs.result import TrainingResults

CAUTION = 0.5  # of the interval's margin, added in a search, since the best of several readings is a lucky one
FEWEST_JUDGED_ROWS = 30  # of a group; with fewer, its recall is uncertain by over 10 points


@dataclass(frozen=True)
class WeightedScores:
    """On rows weighted so that label and attribute are independent. An attribute with too few rows has no leakage.

    `merit` is what models are chosen by: about the worst group's recall.
    """

    accuracy: float
    merit: float
    leakage: dict[str, Leakage | None]

    def excess(self, caution: float = 0.0) -> float:
        """The worst attribute's points above chance, plus a share of its interval's margin."""
        each = [
            leakage.strongest.value + caution * (leakage.strongest.high - leakage.strongest.value) - leakage.chance
            for leakage in self.leakage.values()
            if leakage
        ]
        return max(each, default=0.0)


@dataclass(frozen=True)
class UnweightedLeakage:
    """Brief scores have the paper's attacker alone, and too few rows have neither."""

    leakage: Leakage | None = None
    paper_attacker_accuracy: float | None = None

    def to_json(self) -> dict[str, Any]:
        accuracy = self.paper_attacker_accuracy
        by_paper = {} if accuracy is None else {"paper_attacker_accuracy": accuracy}
        return (self.leakage.to_json() if self.leakage else {}) | by_paper


class Group(NamedTuple):
    """The rows with one label and one value of an attribute, and how many of them each split has."""

    label: str
    attribute: str
    value: str
    training_rows: int
    validation_rows: int
    scored_rows: int

    @property
    def is_too_small(self) -> bool:
        return min(self.validation_rows, self.scored_rows) < FEWEST_JUDGED_ROWS


@dataclass(frozen=True)
class ClassifierScores:
    """`unweighted` and `gaps` are by attribute, and `flips` by swap. The baseline has no `z`, and so no leakage."""

    accuracy: float
    weighted: WeightedScores
    unweighted: dict[str, UnweightedLeakage]
    gaps: dict[str, dict[str, Estimate | None]]
    recalls: dict[Group, Estimate]
    flips: dict[str, SwapFigures]

    @property
    def worst_group(self) -> Group | None:
        return min(self.recalls, key=lambda group: self.recalls[group].value, default=None)

    @property
    def worst_recall(self) -> float | None:
        return self.recalls[self.worst_group].value if self.worst_group else None

    @property
    def widest_gap(self) -> float | None:
        """Of the attributes' true-positive-rate gaps."""
        return max((gap.value for gaps in self.gaps.values() if (gap := gaps.get("true_positive_rate"))), default=None)

    def to_json(self) -> dict[str, Any]:
        attributes = {
            name: {
                **(leakage.to_json() if (leakage := self.weighted.leakage.get(name)) else {}),
                **({"unweighted": self.unweighted[name].to_json()} if self.unweighted else {}),
                "gaps": {kind: gap_to_json(gap) for kind, gap in gaps.items()},
            }
            for name, gaps in self.gaps.items()
        }
        return {
            "accuracy": self.accuracy,
            "weighted_accuracy": self.weighted.accuracy,
            "worst_group_recall": self.worst_recall,
            "groups": [
                {**group._asdict(), **recall.to_json("recall"), "too_small": group.is_too_small}
                for group, recall in self.recalls.items()
            ],
            "attributes": attributes,
            "flips": {swap: flips.flips_json() for swap, flips in self.flips.items()},
        }


@dataclass(frozen=True)
class Advice:
    text: str
    attribute: str | None = None

    def to_json(self) -> dict[str, str]:
        return ({} if self.attribute is None else {"attribute": self.attribute}) | {"text": self.text}


@dataclass(frozen=True)
class FairScores:
    """`trained_recalls` are the model's on its own training rows. `label_alone` has, for each attribute, what a vector
    that held only the label would read on the weighted rows, and chance.
    """

    split: str
    rows: int
    model: ClassifierScores
    without_penalty: ClassifierScores | None
    baseline: ClassifierScores
    gate: LeakageGate | None
    groups: list[Group]
    trained_recalls: dict[Group, Estimate]
    label_alone: dict[str, tuple[float, float]]

    @property
    def decision(self) -> Decision | None:
        return self.gate.decide(self.model.weighted.leakage) if self.gate else None

    def to_json(self) -> dict[str, Any]:
        decision = self.decision
        budget = decision and {"leakage_budget": decision.gate.limit, "verdict": decision.verdict, **decision.to_json()}
        return {
            **self.model.to_json(),
            **(budget or {}),
            "scored_split": self.split,
            "scored_rows": self.rows,
            **({"without_penalty": self.without_penalty.to_json()} if self.without_penalty else {}),
            "baseline": self.baseline.to_json(),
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
        figures = {"accuracy": self.scores.accuracy, "worst_group_merit": self.scores.merit}
        return {**self.setting._asdict(), **figures, "points_above_chance": self.scores.excess()}


class Check(NamedTuple):
    """The worst group on validation after `step`, with the decision shifted this far towards equal labels."""

    step: int
    merit: float
    error: float
    shift: float


@dataclass(frozen=True)
class Selection:
    kept: Check
    checks: list[Check]
    planned_steps: int

    def to_json(self) -> dict[str, Any]:
        checks = [check._asdict() for check in self.checks]
        return {"kept_step": self.kept.step, "planned_steps": self.planned_steps, "worst_group_checks": checks}


@dataclass(frozen=True)
class FairRecipe:
    """What a run did, which advice must not propose again. `encoder` is gru, frozen, lora or full."""

    encoder: str
    penalises: bool
    feature_dropout: float
    epochs: float
    hide: list[str]
    rebalances: bool
    encoder_outpaces_critics: bool


@dataclass(frozen=True)
class FairResults:
    """`trials` are those of a budget's search, if there was one. Without a `selection`, the last model was kept."""

    training: TrainingResults
    setting: Setting
    recipe: FairRecipe
    selection: Selection | None
    trials: list[Trial]
    scores: FairScores | None
    provenance: Provenance = field(default_factory=Provenance)

    def to_json(self, advice: Sequence[Advice]) -> dict[str, Any]:
        search = {"penalty_dropout": self.setting.penalty_dropout, "search": [trial.to_json() for trial in self.trials]}
        return {
            **self.training.to_json(),
            **(search if self.trials else {}),
            "latent_size": self.setting.latent_size,
            "mi_weight": self.setting.mi_weight,
            "feature_dropout": self.recipe.feature_dropout,
            **(self.selection.to_json() if self.selection else {}),
            **({**self.scores.to_json(), "advice": [item.to_json() for item in advice]} if self.scores else {}),
            **self.provenance.to_json(),
        }
