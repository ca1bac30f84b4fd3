"""Trees split one axis at a time, so they are given the axes along which the fit rows' classes differ."""

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from ..views import Views, with_fixed_signs
from .split import Split

SCREENED_AXES, MOST_DIRECTIONS, BINS = 24, 8, 32
FINE_BINS = 128  # given more values than its own bins, boosting spends seconds on weighted quantiles
WIDEST_SPREAD = 1024  # comparing covariances costs the cube of the width
MOST_BOOSTED_CLASSES = 8  # boosting grows a tree per class


def trees(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    lengths = [np.square(view).sum(1) for view in (views.standard, views.white)]
    axes = np.column_stack([views.standard, views.principal, *lengths])
    ranks = binned(axes, FINE_BINS)
    bins = ranks * BINS // FINE_BINS
    main = views.white if views.white.shape[1] <= WIDEST_SPREAD else views.principal[:, : WIDEST_SPREAD // 2]
    scores = []
    for split in splits:
        white, fit_y = views.white[split.fit], y[split.fit]
        along = [
            views.white @ mean_directions(white, fit_y),
            main @ spread_directions(main[split.fit], fit_y, split.seed),
        ]
        features = np.column_stack(
            [ranks[:, telling_axes(bins[split.fit], fit_y)], binned(np.hstack(along), FINE_BINS)]
        )
        if y.max() < MOST_BOOSTED_CLASSES:
            model = HistGradientBoostingClassifier(
                learning_rate=0.15,
                max_iter=60,
                max_leaf_nodes=16,
                min_samples_leaf=min(20, max(2, len(fit_y) // 20)),
                early_stopping=False,
            )
        else:
            model = ExtraTreesClassifier(min_samples_leaf=3, n_jobs=-1)
        model.set_params(random_state=split.seed).fit(features[split.fit], fit_y, split.weights(y, split.fit))
        scores.append(np.log(model.predict_proba(features[split.scored]) + 1e-3))
    return scores


def binned(axes: np.ndarray, bins: int) -> np.ndarray:
    return (rankdata(axes, "min", axis=0).astype(np.int64) - 1) * bins // len(axes)


def telling_axes(bins: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The axes whose histograms differ most between classes, by chi-square, whatever the difference's shape."""
    classes = y.max() + 1
    tables = np.stack([np.bincount(column * classes + y, minlength=BINS * classes) for column in bins.T])
    tables = tables.reshape(-1, BINS, classes)
    expected = tables.sum(2, keepdims=True) * np.bincount(y) / len(y)
    statistic = (np.square(tables - expected) / expected.clip(1e-9)).sum((1, 2))
    return np.sort(np.argsort(-statistic, kind="stable")[:SCREENED_AXES])


def mean_directions(white: np.ndarray, y: np.ndarray) -> np.ndarray:
    means = np.stack([white[y == value].mean(0) for value in range(y.max() + 1)])
    axes = np.linalg.svd(means - means.mean(0), full_matrices=False).Vh
    # With few rows per dimension, these separate the fit rows by luck, and the trees would look no further.
    return with_fixed_signs(axes[: min(y.max(), MOST_DIRECTIONS) if len(y) > 20 * white.shape[1] else 0].T)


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
