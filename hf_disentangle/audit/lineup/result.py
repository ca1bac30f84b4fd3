"""What a line-up gives, and how the gate judges it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...reports.gate import Decision, Failure, Gate, Objection, Unmeasured, rounded_up
from ...reports.provenance import Provenance
from ...version import __version__
from ..leakage import Leakage
from ..masks import Mask
from ..result import AUDIT_FORMAT_VERSION, AUDIT_JOB, VERDICTS
from .attack import Recovery
from .scoring import Share, share

NAME = "name"  # as an attribute
MOST_TEXTS_ADVISED = 100_000


class LineupGate(Gate):
    def objections_to(self, measured: Recovery) -> Iterator[Objection]:
        above, reach = measured.best.value - measured.chance, measured.best.high - measured.chance
        if above > self.limit and measured.is_leak:
            yield "leak", f"is {above:+.1f} points from chance, and the limit is {self.limit:g}"
        elif reach > self.limit and (self.strict or above > self.limit or not is_precise(measured)):
            needed = self.texts_needed(measured)
            remedy = f"about {needed:,} texts would settle it" if needed else "it is too near the limit to settle"
            doubt = f"may be up to {reach:+.1f} points from chance, and the limit is {self.limit:g}: {remedy}"
            yield "uncertain" if is_precise(measured) else "too_few_rows", doubt, needed

    def texts_needed(self, measured: Recovery) -> int | None:
        """With a person in each, if the reading stays as it is. Half of them are tested."""
        rate, tested = np.array([measured.best.value / 100]), measured.best.trials
        while (tested := rounded_up(1.2 * tested)) <= MOST_TEXTS_ADVISED:
            if share(rate, np.zeros(1), trials=tested).high - measured.chance <= self.limit:
                return rounded_up(2.5 * tested)
        return None


def is_precise(recovery: Recovery) -> bool:
    return recovery.best.high - recovery.best.value <= Leakage.WIDEST_CONCLUSIVE_MARGIN


class Setup(NamedTuple):
    """The model as it is, or with a cure. `noise` is the noise's length, as a share of a vector's."""

    recovery: Recovery
    search: Share | None
    mask: Mask | None = None
    noise: float = 0.0

    def to_json(self) -> dict[str, Any]:
        search = self.search and {"found_first": self.search.value, "interval": [self.search.low, self.search.high]}
        mask = self.mask and self.mask.to_json()
        return {"mask": mask, "noise": self.noise, **self.recovery.to_json(), "search": search}


class MaskMisses(NamedTuple):
    """Of some test rows: the percentage in which the mask left a part of the name, and the line-up's reading."""

    missed: float
    reading: Share | None


@dataclass
class Question:
    """Who a text is about, or which of the user's terms it has."""

    model: str
    attribute: str
    recovery: Recovery
    obstacle: str | None = None

    @property
    def verdict(self) -> str:
        if self.recovery.is_leak:
            return "leak_found"
        return "none_found" if is_precise(self.recovery) and not self.obstacle else "too_few_rows"

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model, "attribute": self.attribute, "verdict": self.verdict, **self.recovery.to_json()}


@dataclass
class ModelLineup:
    """`setups` begins with the one that was asked for. `misses` is filled behind a mask that has to find the names."""

    names: Question
    groups: dict[str, Share]
    addresses: Recovery
    setups: list[Setup]
    terms: list[Question] = field(default_factory=list)
    misses: dict[str, MaskMisses] = field(default_factory=dict)

    @property
    def questions(self) -> list[Question]:
        return [self.names, *self.terms]

    def to_json(self) -> dict[str, Any]:
        misses = {
            name: {"missed": missed, **reading.to_json()} for name, (missed, reading) in self.misses.items() if reading
        }
        return {
            **self.names.to_json(),
            "groups": {name: figure.to_json() for name, figure in self.groups.items()},
            "addresses": self.addresses.to_json(),
            "mask_misses": misses or None,
            "search": self.setups[0].to_json()["search"],
            "cures": [setup.to_json() for setup in self.setups[1:]],
        }


@dataclass
class LineupReport:
    """`texts` of the user's were used, and `most_texts` allowed. With `are_forms`, they were so few that each was taken
    for a form letter. With `placed_by_finder`, some had neither a slot nor a given name.
    """

    models: list[ModelLineup]
    texts: int
    most_texts: int
    are_forms: bool
    placed_by_finder: bool
    notes: list[str]
    seed: int
    provenance: Provenance
    mask: Mask | None = None
    gate: LineupGate | None = None

    @property
    def questions(self) -> list[Question]:
        return [question for model in self.models for question in model.questions]

    @property
    def worst(self) -> Question:
        return max(self.questions, key=severity)

    @property
    def failures(self) -> list[Failure]:
        if self.gate is None:
            return []
        failures = []
        for question in self.questions:
            for measured in filter(None, (question.recovery, question.obstacle and Unmeasured(question.obstacle))):
                failures += self.gate.decide({question.attribute: measured}, question.model).failures
        return failures

    def to_json(self) -> dict[str, Any]:
        worst = self.worst.to_json()
        undecided: dict[str, Any] = {"decision": None, "limit": None, "failures": []}
        headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "known_text")
        return {
            "format_version": AUDIT_FORMAT_VERSION,
            "package_version": __version__,
            "job": AUDIT_JOB,
            "seed": self.seed,
            "judged": "lineup",
            **(Decision(self.gate, self.failures).to_json() if self.gate else undecided),
            **{key: worst[key] for key in headline},
            "mask": self.mask and self.mask.to_json(),
            "texts": self.texts,
            "form_letters": self.are_forms,
            "revision": self.provenance.models[worst["model"]],
            "revisions": self.provenance.models,
            **self.provenance.to_json(),
            "notes": self.notes,
            "results": [
                each for model in self.models for each in (model.to_json(), *map(Question.to_json, model.terms))
            ],
        }


def severity(question: Question) -> tuple[int, float]:
    return VERDICTS.index(question.verdict), question.recovery.best.value - question.recovery.chance
