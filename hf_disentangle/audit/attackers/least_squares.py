"""Solves the least-squares problems of all splits and classes together, in one pass over the data at each step."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .split import Split

MOST_ITERATIONS = 60
MANY_CLASSES = 48  # beyond these, the attackers take methods whose cost grows less with the classes


def problems_of(y: np.ndarray, splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
    """Each class's targets and each split's weights, by row. Of two classes, one is the other's negative."""
    classes, weights = int(y.max()) + 1, np.zeros((len(splits), len(y)))
    for index, split in enumerate(splits):
        weights[index, split.fit] = split.weights(y, split.fit)
    targets = np.eye(classes, dtype=np.float32)[:, y] - 1 / classes
    return targets[1:] if classes == 2 else targets, weights


def class_scores(predictions: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    scores = [predicted.T[split.scored] for predicted, split in zip(predictions, splits, strict=True)]
    return [np.hstack([-part, part]) if part.shape[1] == 1 else part for part in scores]


def conjugate_gradients(product: Callable[[Tensor], Tensor], residual: Tensor) -> Tensor:
    """The unknowns lie along the last axis: a flat matrix on the left multiplies up to three times as fast."""
    solution, direction = torch.zeros_like(residual), residual.clone()
    size = start = residual.square().sum(-1, keepdim=True)
    for _ in range(MOST_ITERATIONS):
        image = product(direction)
        step = size / (direction * image).sum(-1, keepdim=True).clamp(min=1e-30)
        solution += step * direction
        residual -= step * image
        size, before = residual.square().sum(-1, keepdim=True), size
        if (size <= 1e-4 * start).all():
            break
        direction = residual + size / before.clamp(min=1e-30) * direction
    return solution
