"""Least-squares kernel machines. All splits and classes share one kernel matrix and one solve, unlike `SVC`."""

import numpy as np
import torch
from torch import Tensor

from ..views import Views
from .least_squares import MANY_CLASSES, class_scores, conjugate_gradients, problems_of
from .split import Split

KERNEL_RIDGE = 2.0
BLOCK = 256  # rows


def kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    return kernel_scores(views.compact, y, splits)


def unwhitened_kernel(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """Whitening also magnifies noise, which drowns a leak in the main directions when rows are few."""
    return kernel_scores(views.standard, y, splits)


def similarities(rows: Tensor, columns: Tensor, typical: float) -> Tensor:
    """A Gaussian kernel of the usual width, plus a little of a narrow one. Of a symmetric one, half is computed."""
    norms, matrix = columns.square().sum(1), rows.new_empty(len(rows), len(columns))
    for start in range(0, len(rows), BLOCK):
        part, first = rows[start : start + BLOCK], start if rows is columns else 0
        out = torch.addmm(norms[first:], part, columns[first:].T, alpha=-2).add_(part.square().sum(1, keepdim=True))
        out.mul_(-1 / typical).clamp_(-16, 0).exp_()  # clamped, since denormal numbers are slow
        matrix[start : start + BLOCK, first:] = out.add_(out.square().square_(), alpha=0.25)
        if rows is columns:
            matrix[start:, start : start + BLOCK] = out.T
    return matrix


def kernel_scores(z: np.ndarray, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    return class_scores(kernel_fit(z, *problems_of(y, splits)), splits)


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

    wanted = roots * torch.from_numpy(targets).float()[:, fitted]
    if len(targets) > MANY_CLASSES:
        coefficients = by_factorisation(matrix, roots, wanted).mul_(roots)
    else:
        coefficients = roots * conjugate_gradients(lambda x: roots * ((roots * x) @ matrix) + KERNEL_RIDGE * x, wanted)
    scores = torch.empty(len(weights), *targets.shape)
    scores[..., fitted] = coefficients @ matrix
    matrix = torch.empty(0)  # frees it before the next is made
    scores[..., ~fitted] = coefficients @ similarities(support, points[~fitted], typical)
    return scores.numpy()


def by_factorisation(matrix: Tensor, roots: Tensor, targets: Tensor) -> Tensor:
    for root, split_targets in zip(roots[:, 0], targets, strict=True):
        rows = root.nonzero()[:, 0]
        system = matrix[rows[:, None], rows].mul_(root[rows]).mul_(root[rows, None])
        system.diagonal().add_(KERNEL_RIDGE)
        split_targets[:, rows] = torch.cholesky_solve(split_targets[:, rows].T, torch.linalg.cholesky(system)).T
    return targets
