"""Warns when a run will not give what its user wants: the task learnt, and the attribute gone."""

import logging
import math
from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..metrics.swaps.figures import SwapFigures
from .penalty import RECENT_ROWS, Penalty
from .probe import probe_guesses
from .terms import Step

logger = logging.getLogger(__name__)

WIDEST_CUSTOM_LATENT = 32
FEWEST_ROWS = 64
STALLED = 0.95  # of the loss of a model that ignores the text
FEW_FLIPS = 2.0  # percent
READABLE = 0.1  # balanced accuracy above chance


class Adviser:
    """Watches one run, and says each thing once."""

    def __init__(self, penalties: Sequence[Penalty], has_bottleneck: bool, rebalances: bool) -> None:
        self.penalties, self.has_bottleneck, self.rebalances = penalties, has_bottleneck, rebalances
        self.recent: deque[tuple[Tensor, Tensor]] = deque()  # logits and labels
        self.began = self.checked_halfway = self.stalled = False

    def watch(self, step: Step) -> None:
        if not self.began:
            self.began = True
            self.check_width(step)
        logits, labels = step.outputs.get("logits"), step.batch.get("labels")
        if logits is not None and labels is not None and logits.ndim == 2 and step.progress >= 0.25:
            self.recent.append((logits.detach().float(), labels))
            if len(self.recent) * len(labels) > RECENT_ROWS + len(labels):
                self.recent.popleft()
        if step.progress >= 0.5 and not self.checked_halfway:
            self.checked_halfway = True
            self.check_task(fewest_rows=RECENT_ROWS)

    def conclude(self) -> None:
        self.check_task(FEWEST_ROWS)
        for penalty in self.penalties:
            self.check_critic(penalty)

    def check_width(self, step: Step) -> None:
        width = step.latent.shape[1]
        if not self.has_bottleneck and (step.outputs.get("latent") is None or width > WIDEST_CUSTOM_LATENT):
            logger.warning(
                f"The penalty acts on a wide vector of {width} numbers, which will keep most of the attribute. For a "
                "pretrained classifier, set bottleneck_size=4. To clean wide vectors, use `hf-disentangle "
                "train-eraser`."
            )

    def check_task(self, fewest_rows: int) -> None:
        if self.stalled or sum(len(labels) for _, labels in self.recent) < fewest_rows:
            return
        loss, blind = task_losses(*(torch.cat(part) for part in zip(*self.recent, strict=True)))
        if loss > STALLED * blind > 0:
            self.stalled = True
            logger.warning(
                f"The task has stalled: its loss is {loss:.3f}, and a model that ignored the text would get "
                f"{blind:.3f}. If it learns with objective='none', lower penalty_cap or mi_weight. If not, train for "
                "longer or change learning_rate."
            )

    def check_critic(self, penalty: Penalty) -> None:
        if len(penalty.guesses) < FEWEST_ROWS:
            return
        accuracy, chance, error = critic_reading(np.array(penalty.guesses))
        if accuracy - chance > max(READABLE, 2 * error):
            remedies = [] if self.has_bottleneck else ["bottleneck_size=4"]
            if not (self.rebalances or penalty.args.condition_on_label):
                remedies.append("rebalance=True")
            stronger = (
                "a higher penalty_cap, which held the penalty back" if penalty.is_capped else "a higher mi_weight"
            )
            logger.warning(
                f"The critic still reads {' × '.join(penalty.columns)} in {accuracy:.0%} of new rows, where chance is "
                f"{chance:.0%}. Try {' and '.join(remedies) or stronger}. trainer.audit() shows how much is left."
            )


def check_blind_critic(penalty: Penalty) -> None:
    """A critic that reads nothing looks like success, but the encoder may only have learnt to fool that one critic."""
    if penalty.critics is None or len(penalty.guesses) < FEWEST_ROWS:
        return
    if len(guesses := probe_guesses(penalty.critics)) < FEWEST_ROWS:
        return
    probe, chance, error = critic_reading(guesses)
    critic, _, critic_error = critic_reading(np.array(penalty.guesses))
    if probe - max(critic, chance) > max(READABLE, 2 * math.hypot(error, critic_error)):
        remedy = "more critic_steps, or a larger critic_hidden_size" if penalty.args.whiten else "whiten=True"
        logger.warning(
            f"The critic reads {' × '.join(penalty.columns)} in {critic:.0%} of recent rows, but a fresh probe reads "
            f"{probe:.0%}, where chance is {chance:.0%}. The penalty cannot remove what it misses. Try {remedy}."
        )


def flips_sentence(flips: SwapFigures, hide: Sequence[str]) -> str:
    if (effect := flips.effect) is None:
        return f"Flips by {flips.swap} were not measured: {flips.obstacle}."
    needs_cure = effect.value > FEW_FLIPS and flips.swap not in hide
    fix = f" To stop that, set hide={[*hide, flips.swap]}." if needs_cure else ""
    return (
        f"A swap of {flips.swap} flips {effect.value:.1f}% of decisions ({effect.low:.1f} to {effect.high:.1f}), on "
        f"{flips.texts:,} evaluation texts.{fix}"
    )


def task_losses(logits: Tensor, labels: Tensor) -> tuple[float, float]:
    """The loss of the logits, and that of the best constant answer: for classes, for several labels, or for numbers."""
    if not labels.is_floating_point() and labels.ndim == 1 and logits.shape[1] > 1:
        logits, labels = logits[labels >= 0], labels[labels >= 0]
        return float(cross_entropy(logits, labels)), float(torch.special.entr(labels.bincount() / len(labels)).sum())
    if labels.numel() != logits.numel():
        return math.nan, math.nan
    labels = labels.float().reshape_as(logits)
    if logits.shape[1] > 1 and ((labels == 0) | (labels == 1)).all():
        shares = labels.mean(0)
        blind = (torch.special.entr(shares) + torch.special.entr(1 - shares)).mean()
        return float(binary_cross_entropy_with_logits(logits, labels)), float(blind)
    return float((logits - labels).square().mean()), float(labels.var(0, correction=0).mean())


def critic_reading(guesses: np.ndarray) -> tuple[float, float, float]:
    """Accuracy with equal weight for each pair of value and label, its chance level, and its standard error there."""
    _, cells, counts = np.unique(guesses[:, :2], axis=0, return_inverse=True, return_counts=True)
    hits = np.bincount(cells.reshape(-1), guesses[:, 0] == guesses[:, 2]) / counts
    chance = 1 / len(np.unique(guesses[:, 0]))
    return float(hits.mean()), chance, float(np.sqrt(chance * (1 - chance) * (1 / counts).sum()) / len(counts))
