import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..views import Views
from .least_squares import MANY_CLASSES, class_scores, conjugate_gradients, problems_of
from .split import Split

RIDGE = 0.02  # of a direction's variance


def linear(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """A logistic regression or, where that would be slow, least squares."""
    if views.compact is not views.white or y.max() >= MANY_CLASSES:
        return class_scores(ridge_fit(views.white, *problems_of(y, splits)), splits)
    scores = []
    for split in splits:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(C=0.1).fit(views.white[split.fit], y[split.fit], split.weights(y, split.fit))
        scores.append(np.log(model.predict_proba(views.white[split.scored]).clip(1e-9)))
    return scores


def probe(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    """For a task, as its users would fit it. Whitened, a few hundred wide vectors would tell it almost nothing."""
    return linear(Views(*[views.standard] * 3), y, splits)


def ridge_fit(white: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    """For each row of `weights` and each row of `targets`, a prediction for every vector."""
    points, shares = torch.from_numpy(white), torch.from_numpy(weights / len(white)).float()[:, None]
    wanted = (shares * torch.from_numpy(targets).float()) @ points
    solution = conjugate_gradients(lambda x: (x @ points.T).mul_(shares) @ points + ridge * x, wanted)
    return (solution @ points.T).numpy()
