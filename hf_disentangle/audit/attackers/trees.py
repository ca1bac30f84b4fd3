"""Trees split one axis at a time, so they are given the axes along which the fit rows' classes differ."""

import warnings

import numpy as np
import torch
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from ..views import Views, with_fixed_signs
from .least_squares import MANY_CLASSES
from .split import Split

SCREENED_AXES, MOST_DIRECTIONS, BINS = 24, 8, 32
FINE_BINS = 128  # given more values than its own bins, boosting spends seconds on weighted quantiles
MOST_BOOSTED_CLASSES, BOOSTED_TREES = 8, 40  # boosting grows a tree per class in each round
FOREST_TREES = 50


def trees(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    lengths = [np.einsum("ij,ij->i", view, view) for view in (views.standard, views.white)]
    axes = np.vstack([views.standard.T, views.principal.T, *lengths]).copy(order="C")
    bins, main, scores = binned(axes, BINS), views.compact, []
    for split in splits:
        fit, fit_y = main[split.fit], y[split.fit]
        along = main @ np.hstack([mean_directions(fit, fit_y), spread_directions(fit, fit_y, split.seed)])
        features = binned(np.vstack([axes[telling_axes(bins, split.fit, fit_y)], along.T]), FINE_BINS).T
        model = forest_for(int(y.max()) + 1, len(fit_y)).set_params(random_state=split.seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # they are classes, however many
            model.fit(features[split.fit], fit_y, split.weights(y, split.fit))
        scores.append(np.log(model.predict_proba(features[split.scored]) + 1e-3))
    return scores


def forest_for(classes: int, rows: int) -> ExtraTreesClassifier | HistGradientBoostingClassifier:
    if classes > MOST_BOOSTED_CLASSES:
        return ExtraTreesClassifier(FOREST_TREES, min_samples_leaf=3 if classes < MANY_CLASSES else 8, n_jobs=-1)
    return HistGradientBoostingClassifier(
        learning_rate=0.25,
        max_iter=BOOSTED_TREES if classes == 2 else max(10, BOOSTED_TREES // classes),
        max_leaf_nodes=16,
        min_samples_leaf=min(20, max(2, rows // 20)),
        early_stopping=False,
    )


def binned(axes: np.ndarray, bins: int) -> np.ndarray:
    """Each row's values as quantiles. Equal values share one."""
    axes = np.ascontiguousarray(axes)
    edges = np.sort(axes, axis=1).take((np.arange(1, bins) * axes.shape[1] - 1) // bins, axis=1)
    return torch.searchsorted(torch.from_numpy(edges), torch.from_numpy(axes), out_int32=True).byte().numpy()


def telling_axes(bins: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The axes whose histograms differ most between classes, by chi-square, whatever the difference's shape."""
    offsets, shares, statistics = BINS * y, np.bincount(y)[:, None] / len(y), []
    for part in np.array_split(bins, -(-len(bins) // 64)):
        tables = np.stack(
            [np.bincount(offsets + axis, minlength=BINS * len(shares)) for axis in part.take(rows, axis=1)]
        )
        tables = tables.reshape(len(part), -1, BINS)
        expected = tables.sum(1, keepdims=True) * shares
        statistics.append((np.square(tables - expected) / expected.clip(1e-9)).sum((1, 2)))
    return np.sort(np.argsort(-np.concatenate(statistics), kind="stable")[:SCREENED_AXES])


def mean_directions(white: np.ndarray, y: np.ndarray) -> np.ndarray:
    # With few rows per dimension, these separate the fit rows by luck, and the trees would look no further.
    if len(y) <= 20 * white.shape[1]:
        return white[:0].T
    means = np.stack([white[y == value].mean(0) for value in range(y.max() + 1)])
    axes = np.linalg.svd(means - means.mean(0), full_matrices=False).Vh
    return with_fixed_signs(axes[: min(y.max(), MOST_DIRECTIONS)].T)


def spread_directions(white: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Directions in which the classes' variances differ more than shuffled labels' do: rings, XOR and the like."""
    overall = white.T @ white / len(white)

    def differences(labels: np.ndarray) -> np.ndarray:
        total = np.zeros_like(overall)
        for value in np.argsort(-np.bincount(labels), kind="stable")[:16]:
            members = white[labels == value]
            gap = members.T @ members / len(members) - overall
            total += len(members) * gap @ gap
        return total

    strengths, directions = np.linalg.eigh(differences(y))
    luck = np.linalg.eigvalsh(differences(np.random.default_rng(seed).permutation(y)))[-1]
    return with_fixed_signs(directions[:, strengths > 1.1 * luck][:, -MOST_DIRECTIONS:])
