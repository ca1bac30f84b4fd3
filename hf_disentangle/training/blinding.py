"""The loss term that makes a model ignore people: a text must give what the original model gives without them."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from ..blinding.batches import GUIDE, IGNORED
from ..blinding.readers import LogitReader, ModelReader, ReaderOutput
from .terms import LossTerm, Step

WEIGHTS = {
    "drift": 1.0,  # of the result, from the teacher's
    "twin_gap": 4.0,  # between the results of two versions
    "token_drift": 2.0,  # of the other words' states. Without it, rare terms are ignored along with the names
    "token_gap": 2.0,  # between those states in two versions, which a longer name also pushes along
    "left_of_names": 1.0,  # what a name's tokens add to a mean of the tokens
    "attention_to_names": 2.0,
    "probe_error": 0.7,  # teaches the lower layers which tokens are a person's, far faster than the rest would
}
#: A few logits give a far noisier gradient than a vector does, so they count for less beside the tokens' states.
LOGIT_WEIGHTS = WEIGHTS | {"drift": 0.4, "twin_gap": 2.0}
NAMELESS_WEIGHT = 3.0  # most texts name nobody, and must stay as they were
#: Below these, a distance counts by its square. The teacher itself moves that much when its words shift by a place.
DRIFT_NOISE, GAP_NOISE = 0.05, 0.01
#: Above this, twins differ because a name was missed. Pulling as hard there would make every doubtful word a name.
LARGE_GAP = 0.45

METHOD = "context"  # in checkpoints, since a run cannot go on by another method


@dataclass(frozen=True)
class Scales:
    """The variance of the teacher's results and of its token states, so that all kinds of model share one loss."""

    results: float
    tokens: float


def distances(differences: Tensor, variance: float, noise: float) -> Tensor:
    """Not squared: a square hedges on a word that may be a name, and stops pulling while a name still counts."""
    return (differences.float().square().sum(-1) / variance + noise**2).sqrt() - noise


class IgnorePeople(LossTerm):
    """It reads the batches of `BatchMaker`. `teacher` is the model as it was."""

    def __init__(self, teacher: ModelReader, scales: Scales, bf16: bool = False) -> None:
        self.teacher, self.scales, self.bf16 = teacher, scales, bf16
        self.weights = LOGIT_WEIGHTS if isinstance(teacher, LogitReader) else WEIGHTS

    def state_dict(self) -> dict[str, Any]:
        return {"method": METHOD}

    @torch.no_grad()
    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        self.guide, device = batch[GUIDE], batch["input_ids"].device
        with torch.autocast(device.type, torch.bfloat16, enabled=self.bf16):
            self.wanted: ReaderOutput = self.teacher.to(device)(**self.guide["targets"])
        return {name: value for name, value in batch.items() if name != GUIDE}

    def loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        owners, is_read = self.guide["owners"], step.batch["attention_mask"] > 0
        first_twins = (owners[1:] == owners[:-1]).nonzero()[:, 0]
        per_token = self.state_sums(step, first_twins) | self.name_sums(step, is_read)
        figures = {name: total / len(owners) for name, total in self.result_sums(step, first_twins).items()}
        figures |= {name: total / is_read.sum() for name, total in per_token.items()}
        return torch.stack([self.weights[name] * figure for name, figure in figures.items()]).sum(), figures

    def result_sums(self, step: Step, first_twins: Tensor) -> dict[str, Tensor]:
        owners, results, variance = self.guide["owners"], step.latent.float(), self.scales.results
        weights = torch.where(owners.bincount()[owners] == 1, NAMELESS_WEIGHT, 1.0)
        gaps = distances(results[first_twins] - results[first_twins + 1], variance, GAP_NOISE)
        return {
            "drift": distances(results - self.wanted["latent"][owners], variance, DRIFT_NOISE) @ weights,
            "twin_gap": 2 * LARGE_GAP * (gaps / LARGE_GAP).log1p().sum(),
        }

    def state_sums(self, step: Step, first_twins: Tensor) -> dict[str, Tensor]:
        owners, places, variance = self.guide["owners"], self.guide["places"], self.scales.tokens
        wanted = self.wanted["token_states"]
        rows, columns = (places >= 0).nonzero(as_tuple=True)
        states, in_target = step.outputs["token_states"][rows, columns], places[rows, columns]
        # For each version and place in its target: which of `states` stands there, if any.
        found = rows.new_full((len(owners), wanted.shape[1]), -1)
        found[rows, in_target] = torch.arange(len(rows), device=rows.device)
        first, second = found[first_twins], found[first_twins + 1]
        in_both = (first >= 0) & (second >= 0)
        gaps = states[first[in_both]] - states[second[in_both]]
        return {
            "token_drift": distances(states - wanted[owners[rows], in_target], variance, DRIFT_NOISE).sum(),
            "token_gap": 2 * distances(gaps, variance, 2 * GAP_NOISE).sum(),
        }

    def name_sums(self, step: Step, is_read: Tensor) -> dict[str, Tensor]:
        is_name, is_kept = self.guide["places"] == IGNORED, self.guide["places"] >= 0
        logits = step.outputs["person_logits"][is_read].float()
        labels = is_name[is_read].float()[:, None].expand_as(logits)
        sums = {"probe_error": binary_cross_entropy_with_logits(logits, labels, reduction="none").mean(1).sum()}
        if (attention := step.outputs.get("attention")) is not None:
            sums["attention_to_names"] = (attention.float() * is_name[:, None] * is_kept[..., None]).sum()
        if self.teacher.averages_tokens:
            # A name does not turn the mean if its states are nothing, or lie along the mean of the others.
            states = step.outputs["token_states"][is_name].float()
            along = normalize(self.wanted["latent"], dim=-1)[self.guide["owners"][is_name.nonzero()[:, 0]]]
            across = states - (states * along).sum(1, keepdim=True) * along
            sums["left_of_names"] = distances(across, self.scales.tokens, 2 * GAP_NOISE).sum()
        return sums
