"""A vote among each row's nearest rows. Where vectors repeat, it is a lookup table."""

import numpy as np
import torch

from ..views import Views
from .split import Split

NEIGHBOURS, BLOCK = 64, 512
SHARPNESS = 8  # a vote's weight is the squared distance to the power of minus this
NEAREST = 1e-3  # of the farthest neighbour's squared distance: closer rows count as equal


def neighbours(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """By the vectors' own distances, which an eraser is trained to keep."""
    nearest, closeness = nearest_rows(views.standard * views.spreads)
    scores = []
    for split in splits:
        weights, votes = np.zeros(len(y)), np.zeros((len(split.scored), y.max() + 1))
        weights[split.fit] = split.weights(y, split.fit)
        voters = nearest[split.scored]
        np.add.at(votes, (np.arange(len(voters))[:, None], y[voters]), closeness[split.scored] * weights[voters])
        scores.append(votes / (votes.sum(1, keepdims=True) + NEIGHBOURS / 4))  # a few far votes say little
    return scores


def nearest_rows(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Found once for all the splits, without labels. Each has a weight of 1 or more."""
    # Shuffled, or among equal rows the first ones of a sorted file would always win.
    order = np.random.default_rng(0).permutation(len(z))
    points, columns = torch.from_numpy(z), torch.from_numpy(z[order])
    norms, count = columns.square().sum(1), min(NEIGHBOURS + 1, len(z))
    found = [torch.addmm(norms, part, columns.T, alpha=-2).topk(count, largest=False) for part in points.split(BLOCK)]
    distances = (torch.cat([block.values for block in found]) + points.square().sum(1, keepdim=True)).double().numpy()
    farthest = distances[:, -1:].clip(1e-5 * z.shape[1])
    closeness = (distances / farthest).clip(NEAREST) ** -SHARPNESS
    return order[torch.cat([block.indices for block in found]).numpy()], closeness
