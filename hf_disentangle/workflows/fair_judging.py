"""Measures a fair classifier on rows weighted so that label and attribute are independent.

Without the weights, a correct prediction would itself count as a leak, and a shortcut as accuracy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..audit.leakage import measure_leakage, paper_attacker_accuracy
from ..audit.sample import Column, Evidence, Sample, TooFewRows, draw_sample
from ..audit.weights import independent_weights
from ..data.labelled import Attribute, LabelledRows
from .fair_fitting import Fitted

MOST_TRAINING_ROWS = 10_000  # for attackers to fit on
NARROWEST_NEEDED_MARGIN = 3.0  # points; a smaller budget is judged by this margin


@dataclass
class Reading:
    """`leakage` is by attribute, with nothing for one that has too few rows to attack."""

    accuracy: float
    leakage: dict[str, dict[str, Any]]

    def excess(self, caution: float = 0.0) -> float:
        """The worst attribute's points above chance, plus a share of its interval's margin."""
        each = [
            figures["leakage"] + caution * (figures["interval"][1] - figures["leakage"]) - figures["chance"]
            for figures in self.leakage.values()
            if figures
        ]
        return max(each, default=0.0)

    def verdict(self, budget: float) -> str:
        verdicts = {verdict_of(figures, budget) for figures in self.leakage.values()}
        return next(verdict for verdict in ("missed", "too_few_rows", "met") if verdict in verdicts)


def verdict_of(figures: dict[str, Any], budget: float) -> str:
    if not figures:
        return "too_few_rows"
    (low, high), limit = figures["interval"], figures["chance"] + budget
    if low <= limit <= high and (high - low) / 2 > max(budget, NARROWEST_NEEDED_MARGIN):
        return "too_few_rows"
    return "met" if figures["leakage"] <= limit else "missed"


class Judge:
    """Scores on `split`, by two sets of attackers, of which the stronger counts.

    Those fitted on held-out rows see a leak that the encoder removed only from rows it had memorised. Those fitted on
    training rows too have many more to learn from.
    """

    def __init__(self, data: LabelledRows, split: str, seed: int) -> None:
        self.data, self.seed, self.scored = data, seed, data.splits[split]
        self.held_out = data.splits["validation"] if split == "test" else self.scored[:0]
        train = data.splits["train"]
        self.trained = np.sort(np.random.default_rng(seed).permutation(train)[:MOST_TRAINING_ROWS])
        self.rows = np.concatenate([self.trained, self.held_out, self.scored])

    def __call__(self, fitted: Fitted) -> Reading:
        labels = self.data.labels.ids[self.scored]
        weights = independent_weights(labels, [attribute.ids[self.scored] for attribute in self.data.attributes])
        accuracy = 100 * float(np.average(fitted.logits[self.scored].argmax(1) == labels, weights=weights))
        return Reading(accuracy, {column.name: self.leakage(fitted.z, column) for column in self.data.attributes})

    def leakage(self, z: np.ndarray, attribute: Attribute, weighted: bool = True) -> dict[str, Any]:
        fit_sets = (self.held_out, np.concatenate([self.trained, self.held_out]))
        readings = [self.attack(z, attribute, fit, weighted) for fit in fit_sets]
        return max(readings, key=lambda figures: figures["leakage"] - figures["chance"] if figures else -np.inf)

    def by_paper_attacker(self, z: np.ndarray, attribute: Attribute) -> dict[str, float]:
        sample = self.sample(z, attribute, np.concatenate([self.trained, self.held_out]))
        return {} if sample is None else {"paper_attacker_accuracy": paper_attacker_accuracy(z, sample, self.seed)}

    def sample(self, z: np.ndarray, attribute: Attribute, fit: np.ndarray) -> Sample | None:
        """Without rows to fit on, attackers cross-fit on the scored rows."""
        is_test = np.isin(np.arange(len(z)), self.scored)
        evidence = Evidence(texts=self.data.texts, is_test=is_test if len(fit) else None)
        column = Column(attribute.name, attribute.ids, attribute.values)
        try:
            return draw_sample(z, column, evidence, self.seed, np.concatenate([fit, self.scored]))
        except TooFewRows:
            return None

    def attack(self, z: np.ndarray, attribute: Attribute, fit: np.ndarray, weighted: bool) -> dict[str, Any]:
        data, sample = self.data, self.sample(z, attribute, fit)
        if sample is None:
            return {}
        weights = np.ones(len(sample.rows))
        for rows in data.splits.values() if weighted else ():
            part = np.isin(sample.rows, rows)
            if part.any():
                weights[part] = independent_weights(data.labels.ids[sample.rows[part]], [sample.y[part]])
        figures = measure_leakage(z, sample, self.seed, row_weights=weights).to_json(sample)
        kept = {key: figures[key] for key in ("verdict", "leakage", "interval", "chance", "rows", "fit_rows")}
        return kept if weighted else kept | {"paper_attacker_accuracy": paper_attacker_accuracy(z, sample, self.seed)}
