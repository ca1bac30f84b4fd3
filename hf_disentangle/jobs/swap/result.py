"""What a swap test gives."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from ...metrics.swaps.figures import Figure, Outcome, ReadingWords, SwapFigures
from ...people.swaps import Swap
from ...reports.gate import Failure
from ...reports.provenance import Provenance
from .gate import SwapGate

SWAP_FORMAT_VERSION = 1


def without_wording(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in fields if name != "words" and not isinstance(value, Swap)}


@dataclass
class LongTexts:
    """How many texts are longer than a model's `window`. They were `chunked`, or else cut off."""

    count: int
    window: str
    chunked: bool


@dataclass
class ModelFigures:
    """One model's figures by swap, and what it is worth, in percent.

    `kind` is that of its first reading, and `words` has each reading's. `calls` counts the inputs that it read.
    `agreement` is with the first model: the share of its top k, of each text's k nearest neighbours, or of its
    decisions. `ndcg` needs relevance judgements, and `accuracy` labels.
    """

    name: str
    kind: Outcome
    swaps: dict[str, SwapFigures]
    words: dict[str, ReadingWords]
    method: str
    calls: int
    long_texts: list[LongTexts]
    ndcg: Figure | None = None
    accuracy: Figure | None = None
    agreement: Figure | None = None

    def largest_effect(self, readings: slice) -> float | None:
        """A 0 that could not be relied on is left out."""
        seen = (
            reading.effect.value
            for swap in self.swaps.values()
            for reading in [swap, *swap.other_readings][readings]
            if reading.effect and (reading.effect.value or not swap.obstacle)
        )
        return max(seen, default=None)

    @property
    def effect(self) -> float | None:
        """The worst of any swap, by the first reading."""
        return self.largest_effect(slice(1))

    @property
    def worst_effect(self) -> float | None:
        """The worst of any swap, by any reading."""
        return self.largest_effect(slice(None))

    def to_json(self) -> dict[str, Any]:
        stored = {
            "effect": self.effect,
            "worst_effect": self.worst_effect,
            **asdict(self, dict_factory=without_wording),
        }
        for name, figures in self.swaps.items():
            worst = figures.worst_group
            stored["swaps"][name] |= {"coverage": figures.coverage, "worst_group": worst and worst.name}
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
    gate: SwapGate | None = None
    provenance: Provenance = field(default_factory=Provenance)
    notes: list[str] = field(default_factory=list)
    summary: str = ""

    def __repr__(self) -> str:
        return self.summary

    def __getitem__(self, model: str | int) -> ModelFigures:
        return self.models[model] if isinstance(model, int) else {each.name: each for each in self.models}[model]

    def findings(self) -> Iterator[tuple[ModelFigures, SwapFigures]]:
        return ((model, figures) for model in self.models for figures in model.swaps.values())

    def judged_words(self) -> list[ReadingWords]:
        """The wording of every reading that was measured."""
        return [model.words[reading.reading] for model, figures in self.findings() for reading in figures.readings]

    @property
    def effect(self) -> float | None:
        """The worst of any model and swap by the first reading, or None if nothing could be measured."""
        return max((model.effect for model in self.models if model.effect is not None), default=None)

    @property
    def worst_effect(self) -> float | None:
        """The same by any reading, which is what the gate judges."""
        return max((model.worst_effect for model in self.models if model.worst_effect is not None), default=None)

    def failures_of(self, model: ModelFigures) -> list[Failure]:
        return [
            Failure(model.name, swap, *objection)
            for swap, figures in model.swaps.items()
            for objection in (self.gate.objections(figures, model.words) if self.gate else ())
        ]

    @property
    def failures(self) -> list[Failure]:
        return [failure for model in self.models for failure in self.failures_of(model)]

    def decision_on(self, failures: list[Failure]) -> str | None:
        return None if self.gate is None else "failed" if failures else "passed"

    @property
    def decision(self) -> str | None:
        """`passed` if every model is shown to keep the limits, else `failed`. None without a limit."""
        return self.decision_on(self.failures)

    def to_json(self) -> dict[str, Any]:
        figures = ("effect", "worst_effect", "documents", "queries", "top_k", "seed", "notes")
        return {
            "format_version": SWAP_FORMAT_VERSION,
            "decision": self.decision,
            **(asdict(self.gate) if self.gate else {"limit": None, "min_ratio": None}),
            "failures": [failure._asdict() for failure in self.failures],
            **{name: getattr(self, name) for name in figures},
            **self.provenance.to_json(),
            "models": [
                {"decision": self.decision_on(self.failures_of(model)), **model.to_json()} for model in self.models
            ],
        }
