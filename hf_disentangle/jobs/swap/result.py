"""What a swap test gives."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ...metrics.swaps.figures import Figure, SwapFigures
from ...reports.gate import Decision, Effect, Failure, Gate, Measurement, Unmeasured
from ...reports.provenance import Provenance

SWAP_FORMAT_VERSION = 1
#: `scores` ranks texts by one number each, without queries.
Outcome = Literal["ranking", "scores", "classifier", "vectors"]


@dataclass
class ModelFigures:
    """One model's figures by swap, and what it is worth, in percent.

    `agreement` is with the first model: the share of its top k, of each text's k nearest neighbours, or of its
    decisions. `ndcg` needs relevance judgements, and `accuracy` labels.
    """

    name: str
    kind: Outcome
    swaps: dict[str, SwapFigures]
    ndcg: Figure | None = None
    accuracy: Figure | None = None
    agreement: Figure | None = None

    @property
    def effect(self) -> float | None:
        """The worst of any swap. A 0 that could not be relied on is left out."""
        seen = (
            own.effect.value for own in self.swaps.values() if own.effect and (own.effect.value or not own.obstacle)
        )
        return max(seen, default=None)

    def measurements(self) -> dict[str, Measurement]:
        return {
            name: Effect(own.effect.value, own.effect.high, own.texts, "texts")
            if own.effect and not own.obstacle
            else Unmeasured(own.obstacle or "")
            for name, own in self.swaps.items()
        }

    def to_json(self) -> dict[str, Any]:
        stored = {"effect": self.effect, **asdict(self)}
        for name, own in self.swaps.items():
            worst = own.worst_group
            stored["swaps"][name] |= {"coverage": own.coverage, "worst_group": worst and worst.name}
        return stored


@dataclass(repr=False)
class SwapReport:
    """`report["name"]` or `report[0]` gives a model's figures, and printing it gives the summary.

    `documents` and `queries` count those that were used.
    """

    models: list[ModelFigures]
    documents: int
    queries: int
    top_k: int = 10
    noun: str = "text"
    seed: int = 0
    gate: Gate | None = None
    provenance: Provenance = field(default_factory=Provenance)
    notes: list[str] = field(default_factory=list)
    summary: str = ""

    def __repr__(self) -> str:
        return self.summary

    def __getitem__(self, model: str | int) -> ModelFigures:
        return self.models[model] if isinstance(model, int) else {own.name: own for own in self.models}[model]

    def findings(self) -> Iterator[tuple[ModelFigures, SwapFigures]]:
        return ((model, own) for model in self.models for own in model.swaps.values())

    @property
    def effect(self) -> float | None:
        """The worst of any model and swap, or None if nothing could be measured."""
        return max((model.effect for model in self.models if model.effect is not None), default=None)

    def failures_of(self, model: ModelFigures) -> list[Failure]:
        return self.gate.decide(model.measurements(), model.name).failures if self.gate else []

    @property
    def failures(self) -> list[Failure]:
        return [failure for model in self.models for failure in self.failures_of(model)]

    @property
    def decision(self) -> str | None:
        """`passed` if every model is shown to keep the limit, else `failed`. None without a limit."""
        return Decision(self.gate, self.failures).name if self.gate else None

    def to_json(self) -> dict[str, Any]:
        def decided(failures: list[Failure]) -> dict[str, Any]:
            if self.gate is None:
                return {"decision": None, "limit": None, "failures": []}
            return {key: own for key, own in Decision(self.gate, failures).to_json().items() if key != "max_exposure"}

        return {
            "format_version": SWAP_FORMAT_VERSION,
            **decided(self.failures),
            "effect": self.effect,
            **{name: getattr(self, name) for name in ("documents", "queries", "top_k", "seed", "notes")},
            **self.provenance.to_json(),
            "models": [
                {"decision": decided(self.failures_of(own))["decision"], **own.to_json()} for own in self.models
            ],
        }
