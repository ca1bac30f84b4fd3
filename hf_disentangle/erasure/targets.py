"""Turns attributes into the numbers that the erased vectors must not depend on.

An eraser can only match the classes as well as it can estimate them, and what it gets wrong is left for an attacker to
read. A labeller's held-out estimate of a row's attribute varies less than the attribute itself, so the two are mixed.
For a row with a blank, the estimate stands alone.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression, RidgeCV
from torch import Tensor

from ..columns.attribute import Attribute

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

    @classmethod
    def of(cls, components: Tensor, attributes: list[Attribute], rng: np.random.Generator) -> "Targets":
        """`components` are the rows' coordinates on their principal axes."""
        features = components.double().cpu().numpy()
        given, mixed, weights, ids = zip(*(targets_of(features, own, rng) for own in attributes), strict=True)
        floats = [torch.from_numpy(part).float() for part in (np.hstack(given), np.hstack(mixed), np.mean(weights, 0))]
        return cls(floats[0], floats[1], floats[2], torch.from_numpy(np.column_stack(ids)))


def target_features(attribute: Attribute) -> np.ndarray:
    """For the rows that have a value: one-hot classes or, for a number, the first terms of a kernel on its ranks."""
    if attribute.numbers is None:
        ids = attribute.ids[attribute.known]
        return (ids[:, None] == np.unique(ids)).astype(np.float64)
    ranks, orders = rankdata(attribute.numbers[attribute.known]) - 0.5, np.arange(1, RANK_FEATURES + 1)
    return np.cos(np.pi * np.outer(ranks / len(ranks), orders)) / orders**2


def targets_of(
    x: np.ndarray, attribute: Attribute, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    known, true = attribute.known, target_features(attribute)
    taught = teaching_rows(attribute.ids[known], rng)
    rows = np.flatnonzero(known)[taught]
    estimate = held_out_scores(x, rows, true[taught])
    if attribute.is_numeric:
        weights = np.ones(len(x))
        # The first feature falls as the number rises.
        order = np.argsort(-true[:, 0])
        guesses = attribute.ids[known][order][np.searchsorted(-true[order, 0], -estimate[:, 0]).clip(max=len(true) - 1)]
    else:
        scores = (estimate - estimate.mean(0)) / estimate.std(0).clip(1e-9)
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
    return unit(given), unit(mixed), weights / weights.mean(), np.where(known, attribute.ids, guesses)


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
