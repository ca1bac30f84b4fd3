"""Chooses the rows that fit an eraser, and checks that they can."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..data.attribute import Attribute
from ..errors import UsageError, listed

logger = logging.getLogger(__name__)

MOST_FITTED_ROWS = 100_000
FEWEST_LABELLED_ROWS, FEWEST_CLASS_ROWS, MOST_ERASED_CLASSES = 100, 5, 100


def fitted_rows(attributes: Sequence[Attribute], among: np.ndarray, seed: int) -> np.ndarray:
    """In rising order. Past the limit, blank rows are left out first, and then rows of the largest classes."""
    for attribute in attributes:
        check_enough(attribute.take(among))
    if len(among) <= MOST_FITTED_ROWS:
        return among
    shuffled, scarcity = np.random.default_rng(seed).permutation(among), np.full(len(among), np.inf)
    for attribute in attributes:
        ids = attribute.ids[shuffled]
        for value in range(len(attribute.values)):
            in_class = ids == value
            scarcity[in_class] = np.minimum(scarcity[in_class], np.arange(in_class.sum()))
    return np.sort(shuffled[np.argsort(scarcity, kind="stable")[:MOST_FITTED_ROWS]])


def check_enough(attribute: Attribute, label: Attribute | None = None) -> None:
    counts = np.bincount(attribute.ids[attribute.known], minlength=len(attribute.values))
    if counts.sum() < FEWEST_LABELLED_ROWS:
        raise UsageError(
            f"Too few rows: {counts.sum()} rows to fit on have a value of {attribute.name!r}, and an eraser needs "
            f"{FEWEST_LABELLED_ROWS}. Label more; thousands erase far better."
        )
    if len(counts) > MOST_ERASED_CLASSES:
        raise UsageError(
            f"{attribute.name!r} has {len(counts):,} values, and an eraser takes at most {MOST_ERASED_CLASSES}. "
            f"Merge the rare ones.{' If they are a quantity, pass --bins 4.' if attribute.is_coded else ''}"
        )
    if np.sum(counts >= FEWEST_CLASS_ROWS) < 2:
        rare = [name for name, count in zip(attribute.values, counts, strict=True) if count < FEWEST_CLASS_ROWS]
        raise UsageError(
            f"Too few rows: erasing {attribute.name!r} takes two values with {FEWEST_CLASS_ROWS} rows each to fit on, "
            f"and {listed(rare)} has fewer. Add rows."
        )
    if label is not None:
        pairs = np.unique([label.ids[attribute.known], attribute.ids[attribute.known]], axis=1)
        if len(np.unique(pairs[0])) == pairs.shape[1]:
            raise UsageError(
                f"Each value of {label.name!r} has only one value of {attribute.name!r}, so keeping the one leaves "
                "nothing of the other to erase. Leave the label out, or add rows that tell them apart."
            )


def filled_mask(z: np.ndarray) -> np.ndarray:
    """Which rows are not all zeros, which is how stores keep a text that could not be embedded."""
    filled = np.asarray(z.any(1))
    if not filled.all():
        logger.warning(f"Left out {np.sum(~filled):,} of {len(z):,} rows that are all zeros.")
    return filled


def unit_rows(z: np.ndarray) -> Tensor:
    """Scales a float32 array's rows to length one, in place."""
    x = torch.from_numpy(z)
    return normalize(x, out=x)
