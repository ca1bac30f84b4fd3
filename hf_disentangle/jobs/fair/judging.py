"""Measures a fair classifier on rows weighted so that label and attribute are independent.

Without the weights, a correct prediction would itself count as a leak, and a shortcut as accuracy.
"""

from dataclasses import replace

import numpy as np

from ...audit.groups import all_groups, worst_group
from ...audit.leakage import Leakage, measure_leakage, paper_attacker_accuracy
from ...audit.sample import Evidence, Sample, TooFewRows, draw_sample
from ...audit.weights import independent_weights
from ...data.attribute import Attribute
from ...data.held_out import group_ids
from ...data.labelled import LabelledRows
from .fitting import Fitted
from .result import UnweightedLeakage, WeightedScores

MOST_TRAINING_ROWS = 10_000  # for attackers to fit on


class FairnessJudge:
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
        self.authors = group_ids(data.groups) if data.groups else np.arange(len(data.labels.ids))

    def __call__(self, fitted: Fitted) -> WeightedScores:
        leakage = {column.name: self.leakage(fitted.z, column) for column in self.data.attributes}
        return replace(self.decisions(fitted.logits[self.scored].argmax(1)), leakage=leakage)

    def decisions(self, predicted: np.ndarray) -> WeightedScores:
        """From the scored rows' predicted labels."""
        labels = self.data.labels.ids[self.scored]
        attributes = [attribute.ids[self.scored] for attribute in self.data.attributes]
        accuracy = 100 * float(np.average(predicted == labels, weights=independent_weights(labels, attributes)))
        return WeightedScores(accuracy, worst_group(predicted == labels, all_groups(labels, attributes)).merit, {})

    def leakage(self, z: np.ndarray, attribute: Attribute) -> Leakage | None:
        strongest = self.strongest(z, attribute, weighted=True)
        return strongest[0] if strongest else None

    def label_alone(self, attribute: Attribute) -> tuple[float, float]:
        """What the label itself reads on the weighted rows, and chance. They differ where the weights are capped."""
        rows = self.scored[attribute.known[self.scored]]
        if not len(rows):
            return 0.0, 0.0
        labels, y = self.data.labels.ids[rows], np.unique(attribute.ids[rows], return_inverse=True)[1]
        table = np.zeros((labels.max() + 1, y.max() + 1))
        np.add.at(table, (labels, y), independent_weights(labels, [y]))
        return 100 * float((table / table.sum(0)).max(1).sum()) / table.shape[1], 100 / table.shape[1]

    def unweighted(self, z: np.ndarray, attribute: Attribute) -> UnweightedLeakage:
        if strongest := self.strongest(z, attribute, weighted=False):
            leakage, sample = strongest
            return UnweightedLeakage(leakage, paper_attacker_accuracy(z, sample, self.seed))
        return UnweightedLeakage()

    def by_paper_attacker(self, z: np.ndarray, attribute: Attribute) -> UnweightedLeakage:
        sample = self.sample(z, attribute, np.concatenate([self.trained, self.held_out]))
        return UnweightedLeakage(None, paper_attacker_accuracy(z, sample, self.seed) if sample else None)

    def strongest(self, z: np.ndarray, attribute: Attribute, weighted: bool) -> tuple[Leakage, Sample] | None:
        fit_sets = (self.held_out, np.concatenate([self.trained, self.held_out]))
        samples = filter(None, (self.sample(z, attribute, fit) for fit in fit_sets))
        found = [(self.attack(z, sample, weighted), sample) for sample in samples]
        return max(found, key=lambda pair: pair[0].above_chance, default=None)

    def sample(self, z: np.ndarray, attribute: Attribute, fit: np.ndarray) -> Sample | None:
        """Without rows to fit on, attackers cross-fit on the scored rows."""
        is_test = np.isin(np.arange(len(z)), self.scored)
        authors = list(map(str, self.authors)) if self.data.groups else None
        evidence = Evidence(texts=self.data.texts, authors=authors, is_test=is_test if len(fit) else None)
        try:
            return draw_sample(z, attribute, evidence, self.seed, np.concatenate([fit, self.scored]))
        except TooFewRows:
            return None

    def attack(self, z: np.ndarray, sample: Sample, weighted: bool) -> Leakage:
        data = self.data
        weights = np.ones(len(sample.rows))
        for rows in data.splits.values() if weighted else ():
            part = np.isin(sample.rows, rows)
            if part.any():
                weights[part] = independent_weights(data.labels.ids[sample.rows[part]], [sample.y[part]])
        return measure_leakage(z, sample, self.seed, row_weights=weights).leakage
