"""Turns attributes into the numbers that the erased vectors must not depend on.

An eraser can only match the classes as well as it can estimate them, and what it gets wrong is left for an attacker to
read. A labeller's held-out estimate of a row's attribute varies less than the attribute itself, so the two are mixed.
For a row with a blank, the estimate stands alone. With a label, the targets are what is left once each label's mean is
taken off, so that what the label explains stays in the vectors.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression, RidgeCV
from torch import Tensor

from ..data.attribute import Attribute

ESTIMATE_SHARE = 0.7
MOST_LABELLER_ROWS, MOST_LABELLER_AXES = 20_000, 512
RANK_FEATURES = 2


@dataclass(frozen=True)
class Targets:
    """For each row: the attribute as given or else estimated, its mix with the estimate, and its weight in draws."""

    given: Tensor
    mixed: Tensor
    weights: Tensor
    ids: Tensor  # a column for each attribute, with the likeliest value for a blank
    strata: Tensor  # the attribute must go within each, and may differ between them

    @classmethod
    def of(
        cls, components: Tensor, attributes: list[Attribute], label: Attribute | None, rng: np.random.Generator
    ) -> "Targets":
        """`components` are the rows' coordinates on their principal axes. A blank label counts as one more."""
        x, cells = components.double().cpu().numpy(), None if label is None else label.ids + 1
        x = x if cells is None else x - cell_means(x, cells)
        given, mixed, weights, ids = zip(
            *(targets_of(x, attribute, cells, rng) for attribute in attributes), strict=True
        )
        weight = np.mean(weights, 0)
        if cells is not None:
            given = tuple(part - cell_means(part, cells) for part in given)
            mixed = tuple(part - cell_means(part, cells, weight) for part in mixed)
        parts = (np.hstack(list(map(unit, given))), np.hstack(list(map(unit, mixed))), weight)
        floats = [torch.from_numpy(part).float() for part in parts]
        stratum = torch.zeros(len(x), dtype=torch.long) if cells is None else torch.from_numpy(cells)
        return cls(floats[0], floats[1], floats[2], torch.from_numpy(np.column_stack(ids)), stratum)

    @classmethod
    def stacked(cls, sides: list["Targets"]) -> "Targets":
        """For the same rows as queries and as documents, say. Each side must lose the attribute by itself."""
        apart = 1 + int(sides[0].strata.max())
        return cls(
            torch.block_diag(*(side.given for side in sides)),
            torch.block_diag(*(side.mixed for side in sides)),
            torch.cat([side.weights for side in sides]),
            torch.cat([side.ids for side in sides]),
            torch.cat([side.strata + place * apart for place, side in enumerate(sides)]),
        )


def cell_means(values: np.ndarray, cells: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row, the mean of its cell, or zero if the cell has no weight."""
    members = csr_array((np.ones(len(cells)) if weights is None else weights, (cells, np.arange(len(cells)))))
    return (members @ values / members.sum(1).clip(1e-12)[:, None])[cells]


def target_features(attribute: Attribute) -> np.ndarray:
    """For the rows that have a value: one-hot classes or, for a number, the first terms of a kernel on its ranks."""
    if attribute.numbers is None:
        ids = attribute.ids[attribute.known]
        return (ids[:, None] == np.unique(ids)).astype(np.float64)
    ranks, orders = rankdata(attribute.numbers[attribute.known]) - 0.5, np.arange(1, RANK_FEATURES + 1)
    return np.cos(np.pi * np.outer(ranks / len(ranks), orders)) / orders**2


def targets_of(
    x: np.ndarray, attribute: Attribute, cells: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    known, true = attribute.known, target_features(attribute)
    taught = teaching_rows(attribute.ids[known], rng)
    rows = np.flatnonzero(known)[taught]
    explained = np.zeros((len(x), true.shape[1]))
    if cells is not None:
        explained[known] = true - true.mean(0)
        explained = cell_means(explained, cells, known.astype(float))
    estimate = held_out_scores(x, rows, true[taught] - explained[rows])
    if attribute.is_numeric:
        weights, estimate = np.ones(len(x)), estimate + explained
        # The first feature falls as the number rises.
        order = np.argsort(-true[:, 0])
        guesses = attribute.ids[known][order][np.searchsorted(-true[order, 0], -estimate[:, 0]).clip(max=len(true) - 1)]
    else:
        scores = (estimate - estimate.mean(0)) / estimate.std(0).clip(1e-9)
        scores = scores if cells is None else np.hstack([scores, unit(explained)])
        calibration = LogisticRegression(class_weight="balanced", max_iter=200).fit(scores[rows], attribute.ids[rows])
        estimate = calibration.predict_proba(scores)
        guesses = calibration.classes_[estimate.argmax(1)]
        # Classes are drawn equally. A blank row counts as its classes do on average.
        shares = true.mean(0)
        weights = 1 / (estimate @ shares)
        weights[known] = 1 / (true @ shares)

    given, mixed = estimate.copy(), estimate.copy()
    given[known] = true
    mixed[known] += (1 - ESTIMATE_SHARE) * (true - estimate[known])
    return given, mixed, weights / weights.mean(), np.where(known, attribute.ids, guesses)


def teaching_rows(ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random sample, with every class in it."""
    return np.union1d(rng.permutation(len(ids))[:MOST_LABELLER_ROWS], np.unique(ids, return_index=True)[1])


def held_out_scores(x: np.ndarray, rows: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Ridge regression's scores for all rows. Each of `rows` is scored by a fit without it."""
    alphas = x.var(0).sum() * np.logspace(-2, 3, 11)
    # With a scorer, `cv_results_` holds the leave-one-out predictions, not their errors.
    ridge = RidgeCV(alphas, scoring="neg_mean_squared_error", store_cv_results=True).fit(x[rows], true)
    scores = ridge.predict(x).reshape(len(x), -1)
    scores[rows] = ridge.cv_results_[:, :, np.abs(alphas - ridge.alpha_).argmin()]
    # Leaving a row out also moves the intercept away from it, which would outweigh a faint attribute.
    scores[rows] += (true - true.mean(0)) / (len(rows) - 1)
    return scores


def unit(features: np.ndarray) -> np.ndarray:
    """Centred, with a mean square of one, so that attributes count equally."""
    centred = features - features.mean(0)
    return centred / np.sqrt(np.square(centred).sum(1).mean()).clip(1e-9)
