"""Least-squares kernel machines. All splits and classes share one kernel matrix and one solve, unlike `SVC`."""

import numpy as np
import torch
from torch import Tensor

from ..views import Views
from .split import Split

RIDGE = 2.0
MOST_ITERATIONS = 60


def kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    return kernel_scores(views.white, y, splits)


def unwhitened_kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """Whitening also magnifies noise, which drowns a leak in the main directions when rows are few."""
    return kernel_scores(views.standard, y, splits)


def similarities(z: Tensor) -> Tensor:
    """A Gaussian kernel of the usual width, plus a little of a narrow one."""
    norms = z.square().sum(1)
    typical = float(norms.median()) or float(norms.mean()) or 1.0
    matrix = z.new_empty(len(z), len(z))
    for part, part_norms, out in zip(z.split(256), norms.split(256), matrix.split(256), strict=True):
        torch.addmm(norms, part, z.T, alpha=-2, out=out).add_(part_norms[:, None])
        out.mul_(-1 / typical).clamp_(-16, 0).exp_()  # clamped, since denormal numbers are slow
        out.add_(out.square().square_(), alpha=0.25)
    return matrix


def kernel_scores(z: np.ndarray, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    classes = int(y.max()) + 1
    # Scaling rows by the root of their weights gives a symmetric system, and zero leaves a row out.
    roots = torch.zeros(len(y), len(splits), 1)
    for index, split in enumerate(splits):
        roots[split.fit, index, 0] = torch.from_numpy(split.weights(y, split.fit)).float().sqrt()
    matrix = similarities(torch.from_numpy(z))

    def scores_of(solution: Tensor) -> Tensor:
        return (matrix @ (roots * solution).flatten(1)).view_as(solution)

    residual = roots * (torch.eye(classes)[y] - 1 / classes)[:, None]
    solution, direction = torch.zeros_like(residual), residual.clone()
    size = start = residual.square().sum(0)
    for _ in range(MOST_ITERATIONS):  # conjugate gradients
        image = roots * scores_of(direction) + RIDGE * direction
        step = size / (direction * image).sum(0).clamp(min=1e-30)
        solution += step * direction
        residual -= step * image
        size, before = residual.square().sum(0), size
        if (size < 1e-4 * start).all():
            break
        direction = residual + size / before.clamp(min=1e-30) * direction
    scores = scores_of(solution)
    return [scores[split.scored, index].numpy() for index, split in enumerate(splits)]
