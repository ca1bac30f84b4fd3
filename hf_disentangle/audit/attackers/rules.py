"""A few thresholds on a few figures, as one line of numpy would set them."""

import numpy as np
from scipy.stats import chi2
from sklearn.tree import DecisionTreeClassifier

from ..views import Views
from .split import Split

LEVELS, MOST_RULES = 255, 16
LUCKY_RULES = 1e-5  # the chance that one threshold on noise is taken


def traces(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    return rule_scores(views.traces, y, splits)


def rule_scores(figures: np.ndarray, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """A small tree that splits only on clear evidence. Without any it abstains, and adds no noise to the others."""
    # As ranks, since the tree's float32 would round a difference in the last digits away.
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in figures.T])
    levels, scores = (ranks * LEVELS // ranks.max(0).clip(LEVELS)).astype(np.float32), []
    for split in splits:
        weights = split.weights(y, split.fit)
        rows = weights.sum() ** 2 / (weights @ weights)
        least_gain = chi2.isf(LUCKY_RULES, y.max()) / (2 * rows * np.log(2))  # a G-test, in bits
        tree = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=MOST_RULES, min_impurity_decrease=least_gain, random_state=0
        ).fit(levels[split.fit], y[split.fit], weights)
        shares = tree.predict_proba(levels[split.scored])
        scores.append(np.log(shares + 1e-3) if tree.get_n_leaves() > 1 else np.zeros_like(shares))
    return scores
