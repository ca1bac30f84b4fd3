"""What an eraser keeps: the share of each row's nearest rows that still are."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..data.attribute import Attribute
from ..data.held_out import strata_of

NEAREST = 10
MOST_COMPARED_ROWS = 3000
COLLAPSED = 50.0  # percent of neighbours; a map that keeps fewer no longer finds what the original did


def nearest(distances: Tensor, count: int = NEAREST) -> Tensor:
    """Each row's nearest other rows, nearest first."""
    return distances.detach().clone().fill_diagonal_(torch.inf).topk(min(count, len(distances) - 1), largest=False)[1]


def shared_share(before: Tensor, after: Tensor) -> float:
    """In percent, from two matrices of distances."""
    return 100 * float((nearest(before)[:, :, None] == nearest(after)[:, None]).any(2).float().mean())


def cosine_distances(z: np.ndarray) -> Tensor:
    unit = normalize(torch.tensor(z, dtype=torch.float32))
    return 1 - unit @ unit.T


def neighbours_kept(before: np.ndarray, after: np.ndarray, groups: np.ndarray | None = None) -> float:
    """In percent, by cosine, among a sample of the rows. With `groups`, a row's neighbours are sought in its own, since
    an eraser is meant to bring the others closer."""
    rows = np.random.default_rng(0).permutation(len(before))[:MOST_COMPARED_ROWS]
    parts = [] if groups is None else [rows[groups[rows] == value] for value in np.unique(groups[rows])]
    # In a group of few rows, nearly all are neighbours whatever the map does.
    parts = [part for part in parts if len(part) > 5 * NEAREST] or [rows]
    shares = [shared_share(cosine_distances(before[part]), cosine_distances(after[part])) for part in parts]
    return float(np.average(shares, weights=list(map(len, parts))))


def value_groups(attributes: Sequence[Attribute]) -> np.ndarray:
    """An id per row, shared by rows that agree in every attribute. A number counts by its half."""
    ids = [
        attribute.ids * 2 // len(attribute.values) if attribute.is_numeric else attribute.ids
        for attribute in attributes
    ]
    return strata_of(*ids)
