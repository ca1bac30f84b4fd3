"""Targets for data with a small group, whose few rows a network would learn by heart, and a regression cannot.

The network learns the regression's probabilities in place of the labels. Cross-validation tunes the regression for the
worst group, since the training rows hold more of a small group than validation does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax, logsumexp, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...audit.groups import BORROWED_ROWS, all_groups
from ...audit.weights import equal_group_weights
from ...training.terms import LossTerm, Step

TARGETS = "targets"
SMALL_GROUP = 500  # training rows
FOLDS, STRENGTHS = 4, (0.2, 1.0, 5.0)  # scikit-learn's C
BLUR = 0.25  # of the logits' spread. A row near the boundary counts as partly right, which steadies a small group
SHARPNESS = 40  # of the soft minimum over the groups' recalls
UNSEEN = -20.0  # the log probability of a label that a fold lacks


class Tuned(NamedTuple):
    recall: float
    strength: float
    shift: np.ndarray
    scale: float


def needs_guide(labels: np.ndarray, attributes: Sequence[np.ndarray]) -> bool:
    can_fold = np.count_nonzero(np.bincount(labels) >= FOLDS) > 1
    return bool(can_fold) and min(map(len, all_groups(labels, attributes))) < SMALL_GROUP


def guided_targets(
    features: np.ndarray, fitted: np.ndarray, labels: np.ndarray, attributes: Sequence[np.ndarray], num_labels: int
) -> np.ndarray:
    """Probabilities for all `features`. `labels` and `attributes` are those of the rows `fitted`."""
    inputs = normalize(features)
    weights = equal_group_weights(labels, attributes)
    groups = all_groups(labels, attributes)
    folds = np.lexsort([*attributes, labels]).argsort() % FOLDS  # so that each fold has its share of every group

    def logits(strength: float, learnt: np.ndarray, read: np.ndarray) -> np.ndarray:
        regression = LogisticRegression(C=strength, max_iter=1000)
        regression.fit(inputs[fitted[learnt]], labels[learnt], weights[learnt])
        scores = np.full((len(read), num_labels), UNSEEN)
        scores[:, regression.classes_] = regression.predict_log_proba(inputs[read])
        return scores

    def tuned(strength: float) -> Tuned:
        held_out = np.zeros((len(labels), num_labels))
        for fold in range(FOLDS):
            held_out[folds == fold] = logits(strength, folds != fold, fitted[folds == fold])
        recall, shift = best_shift(held_out, labels, groups)
        return Tuned(recall, strength, shift, calibrating_scale(held_out + shift, labels, weights))

    best = max(map(tuned, STRENGTHS), key=lambda candidate: candidate.recall)
    final = logits(best.strength, np.arange(len(labels)), np.arange(len(inputs)))
    return softmax(best.scale * (final + best.shift), 1).astype("float32")


def best_shift(logits: np.ndarray, labels: np.ndarray, groups: Sequence[np.ndarray]) -> tuple[float, np.ndarray]:
    """The worst group's recall, blurred, and what to add to each label's logit for it."""
    is_label, sizes = np.eye(logits.shape[1], dtype=bool)[labels], np.array([len(rows) for rows in groups])
    seen = logits[:, (logits > UNSEEN).all(0)]
    spread = max(float((seen - seen.mean(1, keepdims=True)).std()), 1e-6)

    def shortfall(shift: np.ndarray) -> float:
        shifted = logits / spread + shift
        right = expit((shifted[is_label] - np.where(is_label, -np.inf, shifted).max(1)) / BLUR)
        hits = np.array([right[rows].sum() for rows in groups])
        recalls = (hits + BORROWED_ROWS * np.mean(hits / sizes)) / (sizes + BORROWED_ROWS)
        return float(logsumexp(-SHARPNESS * recalls) / SHARPNESS)

    found = minimize(shortfall, np.zeros(logits.shape[1]), bounds=[(-0.5, 0.5)] * logits.shape[1], tol=1e-5)
    return -found.fun, spread * found.x


def calibrating_scale(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """A regularised regression is less sure than it could be."""

    def loss(log_scale: float) -> float:
        log_likelihoods = log_softmax(np.exp(log_scale) * logits, 1)[np.arange(len(labels)), labels]
        return -float(weights @ log_likelihoods.clip(UNSEEN))

    return float(np.exp(minimize_scalar(loss, bounds=(0, 4)).x))


class FollowGuide(LossTerm):
    """Takes the model's own loss back, and puts the guide's in its place."""

    columns = (TARGETS,)

    def loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        guided = cross_entropy(step.outputs["logits"].float(), step.batch[TARGETS].to(torch.float32))
        return guided - step.outputs["loss"].mean(), {"guided_loss": guided}
