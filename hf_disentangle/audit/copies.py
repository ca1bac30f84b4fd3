"""Tells copies of one row, which must stay on one side of a split, from different rows with one vector."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ..data.held_out import groups_of, linked
from .splitting import FOLDS
from .weights import class_weights

TWIN_TOLERANCE = 1e-4  # of a coordinate's spread: one text embedded in two batches differs by rounding
HALF_PRECISION = 0.01  # of a vector's length: a little over what bfloat16 changes
SKETCH_WIDTH, NARROWEST_COMPARED = 16, 8
MOST_COPIES = 20  # rows that share a vector by being copies; far more share it because the model gave them one


def copies_among(
    z: np.ndarray, texts: Sequence[str] | None, authors: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, int, float]:
    """An id per row, shared by copies; how many rows share a vector with too many to be copies; and the points that a
    lookup table would read if the equal vectors that were taken for copies are not.

    Different texts with one vector are no copies: a codebook's entries tell the attribute of new texts too. The
    exception is twins, written to differ in the attribute alone. Apart, each would teach the wrong class for the other.
    """
    by_text = np.arange(len(z)) if texts is None else repeats_of(z, texts)
    by_vector = near_copies(z) if texts is not None else groups_of(near_copies(z), repeats_of(z))
    sizes = np.bincount(np.unique(np.column_stack([by_vector, by_text]), axis=0)[:, 0])
    points_of_class = np.bincount(np.unique(np.column_stack([y, by_vector]), axis=0)[:, 0])
    is_usual = (sizes[by_vector] <= 10 * np.median(sizes)) & (points_of_class[y] >= FOLDS)
    collapsed = (sizes[by_vector] > MOST_COPIES) & ~is_usual
    by_vector = np.where(collapsed, len(z) + np.arange(len(z)), by_vector)
    gain, error = lookup_reading(by_vector, groups_of(by_text, authors), y)
    if texts is not None and gain >= -3 * error:
        return by_text, 0, 0.0
    return groups_of(by_text, by_vector), int(collapsed.sum()), gain if gain > 2 * error else 0.0


def lookup_reading(points: np.ndarray, units: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The points gained by guessing the class of another unit's row at the same point, and their standard error."""

    def sharing(*keys: np.ndarray) -> np.ndarray:
        _, ids, counts = np.unique(np.column_stack(keys), axis=0, return_inverse=True, return_counts=True)
        return counts[ids.reshape(-1)]

    others, alike = sharing(points) - sharing(points, units), sharing(points, y) - sharing(points, units, y)
    weights, prior, others = 100 * class_weights(y) * (others > 0) / len(y), np.bincount(y)[y] / len(y), others.clip(1)
    return float(weights @ (alike / others - prior)), float(np.sqrt(2 * weights**2 @ (prior * (1 - prior) / others)))


def wording_of(text: str) -> str:
    """Without case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC") or folded.strip() or " "


def near_copies(z: np.ndarray) -> np.ndarray:
    """An id per row, shared by vectors that differ as a half-precision copy does, and far less than neighbours do."""
    if z.shape[1] < NARROWEST_COMPARED:
        return np.arange(len(z))
    z, rng = z.astype(np.float64), np.random.default_rng(0)
    sketch = z @ rng.normal(size=(z.shape[1], SKETCH_WIDTH)) / SKETCH_WIDTH**0.5 if z.shape[1] > SKETCH_WIDTH else z
    points, firsts, twins = np.unique(sketch, axis=0, return_index=True, return_inverse=True)
    tree = KDTree(points)
    neighbourly = np.median(tree.query(points[rng.permutation(len(points))[:200]], [min(20, len(points))])[0])
    reach = min(HALF_PRECISION * np.median(np.linalg.norm(z, axis=1)), neighbourly / 10)
    nearest = tree.query(points, 4, distance_upper_bound=2 * reach)[1]  # the sketch's distances are rough
    point, place = np.nonzero(nearest < len(points))
    left, right = firsts[point], firsts[nearest[point, place]]
    # Direction by direction, or a leak in a faint one would pass for rounding.
    spread = z.std(0).clip(1e-300)
    close = (np.linalg.norm(z[left] - z[right], axis=1) <= reach) & (
        np.square((z[left] - z[right]) / spread).mean(1) < 0.01
    )
    return linked([(left[close], right[close]), (np.arange(len(z)), firsts[twins.reshape(-1)])], len(z))


def repeats_of(z: np.ndarray, texts: Sequence[str] | None = None) -> np.ndarray:
    """An id per row, shared by rows with the same text or, without texts, the same vector up to rounding."""
    if texts is not None:
        return groups_of([wording_of(text) for text in texts])
    z = z.astype(np.float64)
    varying = z.max(0) > z.min(0)
    if not varying.any():
        return np.arange(len(z))  # one constant vector gives an attacker nothing to memorise
    z = z[:, varying] / z[:, varying].std(0)
    order = np.argsort((z * np.random.default_rng(0).normal(size=z.shape[1])).sum(1), kind="stable")
    z = z[order]
    tolerance = TWIN_TOLERANCE if z.shape[1] >= 8 else 0.0  # in few dimensions, distinct rows come that close
    close = {gap: np.abs(z[gap:] - z[:-gap]).max(1, initial=0) <= tolerance for gap in (1, 2, 3)}
    return linked([(order[gap:][same], order[:-gap][same]) for gap, same in close.items()], len(z))
