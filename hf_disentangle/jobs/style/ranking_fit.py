"""Fits the weights by which an editor ranks its candidates, so that it picks the best of them for a corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from sacrebleu.metrics import CHRF
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...metrics.fluency import FluencyModel
from ...metrics.style import FastTextClassifier, PretrainedClassifier
from ...models.editor_ranking import Candidate, Weights

TEMPERATURE = 2.0  # nats; it smooths the choice, so that it has a gradient
PULL = 0.01  # towards the weights that it starts from, for each squared log-ratio
STEPS, STEP_SIZE = 200, 0.03


class Choices(NamedTuple):
    """By sentence and candidate. Padding has a fill of minus infinity."""

    fills: Tensor
    qualities: Tensor
    merits: Tensor

    @classmethod
    def of(cls, ranked: Sequence[Sequence[Candidate]], merits: Sequence[Sequence[float]]) -> "Choices":
        return cls(
            pad_sequence([torch.tensor([c.fill for c in finalists]) for finalists in ranked], True, -torch.inf),
            pad_sequence([torch.tensor([c.qualities(1.0) for c in finalists]) for finalists in ranked], True),
            pad_sequence([torch.tensor(row) for row in merits], True),
        )

    def part(self, rows: slice) -> "Choices":
        return Choices(*(each[rows] for each in self))

    def scores(self, weights: Tensor) -> Tensor:
        return self.fills + self.qualities @ weights

    def merit_of(self, weights: Weights) -> float:
        return float(self.merits.gather(1, self.scores(torch.tensor(weights)).argmax(1, keepdim=True)).mean())


class RankingFit(NamedTuple):
    """The merits are of sentences that the weights were not fitted on."""

    weights: Weights
    merit_before: float
    merit_after: float


def merits_of(
    source: str,
    rewrites: Sequence[str],
    target: str,
    classifier: FastTextClassifier | PretrainedClassifier,
    language_model: FluencyModel | None,
) -> list[float]:
    """Nothing outside the style. Within it, the share of the source that is kept, less any loss of fluency."""
    (wanted,) = classifier.labels.ids([target], "the target")
    reached = np.equal(classifier.labels.ids(classifier(rewrites), "the predictions"), wanted)
    merits = reached * np.array([CHRF().sentence_score(text, [source]).score / 100 for text in rewrites])
    if language_model:
        with torch.inference_mode():
            before, *after = language_model.losses([source, *rewrites]).tolist()
        merits *= np.exp(np.minimum(0, before - np.array(after)))
    return merits.tolist()


def best_weights(choices: Choices, start: Weights) -> Weights:
    log_ratios = torch.zeros(len(start), requires_grad=True)
    optimizer = torch.optim.Adam([log_ratios], STEP_SIZE)
    for _ in range(STEPS):
        chances = (choices.scores(torch.tensor(start) * log_ratios.exp()) / TEMPERATURE).softmax(1)
        optimizer.zero_grad()
        (PULL * log_ratios.square().sum() - (chances * choices.merits).sum(1).mean()).backward()
        optimizer.step()
    return Weights(*(round(weight, 3) for weight in (torch.tensor(start) * log_ratios.detach().exp()).tolist()))


def fit_ranking(choices: Choices, start: Weights) -> RankingFit:
    """Weights that were fitted on each half of the sentences must win on the other, or those at the start stay."""
    halves = choices.part(slice(0, None, 2)), choices.part(slice(1, None, 2))
    before = float(np.mean([half.merit_of(start) for half in halves]))
    after = float(np.mean([tried.merit_of(best_weights(fitted, start)) for fitted, tried in (halves, halves[::-1])]))
    return RankingFit(best_weights(choices, start) if after > before else start, before, after)
