"""Least-squares kernel machines. All splits and classes share one kernel matrix and one solve, unlike `SVC`."""

import numpy as np
import torch
from torch import Tensor

from ..views import Views
from .split import Split

KERNEL_RIDGE = 2.0
MOST_ITERATIONS = 60
BLOCK = 64  # rows, so that a block stays in the processor's cache


def kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    return kernel_scores(views.white, y, splits)


def unwhitened_kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """Whitening also magnifies noise, which drowns a leak in the main directions when rows are few."""
    return kernel_scores(views.standard, y, splits)


def similarities(rows: Tensor, columns: Tensor, typical: float) -> Tensor:
    """A Gaussian kernel of the usual width, plus a little of a narrow one."""
    norms, matrix = columns.square().sum(1), rows.new_empty(len(rows), len(columns))
    for part, out in zip(rows.split(BLOCK), matrix.split(BLOCK), strict=True):
        torch.addmm(norms, part, columns.T, alpha=-2, out=out).add_(part.square().sum(1, keepdim=True))
        out.mul_(-1 / typical).clamp_(-16, 0).exp_()  # clamped, since denormal numbers are slow
        out.add_(out.square().square_(), alpha=0.25)
    return matrix


def kernel_scores(z: np.ndarray, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    classes, weights = int(y.max()) + 1, np.zeros((len(splits), len(y)))
    for index, split in enumerate(splits):
        weights[index, split.fit] = split.weights(y, split.fit)
    scores = kernel_fit(z, np.eye(classes, dtype=np.float32)[:, y] - 1 / classes, weights)
    return [own.T[split.scored] for own, split in zip(scores, splits, strict=True)]


def kernel_fit(z: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of `weights` and each row of `targets`, a prediction for every vector."""
    points = torch.from_numpy(z)
    norms = points.square().sum(1)
    typical = float(norms.median()) or float(norms.mean()) or 1.0
    # Scaling rows by the root of their weights gives a symmetric system, and zero leaves a row out.
    roots = torch.from_numpy(weights).float().sqrt()[:, None]
    fitted = roots.any(0)[0]
    roots, support = roots[..., fitted], points[fitted]
    matrix = similarities(support, support, typical)

    # Rows lie along the last axis: a flat matrix on the left multiplies up to three times as fast.
    residual = roots * torch.from_numpy(targets).float()[:, fitted]
    solution, direction = torch.zeros_like(residual), residual.clone()
    size = start = residual.square().sum(-1, keepdim=True)
    for _ in range(MOST_ITERATIONS):  # conjugate gradients
        image = roots * ((roots * direction) @ matrix) + KERNEL_RIDGE * direction
        step = size / (direction * image).sum(-1, keepdim=True).clamp(min=1e-30)
        solution += step * direction
        residual -= step * image
        size, before = residual.square().sum(-1, keepdim=True), size
        if (size < 1e-4 * start).all():
            break
        direction = residual + size / before.clamp(min=1e-30) * direction
    scores = torch.empty(len(weights), *targets.shape)
    scores[..., fitted] = (roots * solution) @ matrix
    del matrix
    scores[..., ~fitted] = (roots * solution) @ similarities(support, points[~fitted], typical)
    return scores.numpy()
