import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..views import Views
from .split import Split


def linear(views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    scores = []
    for split in splits:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(C=0.1).fit(views.white[split.fit], y[split.fit], split.weights(y, split.fit))
        scores.append(np.log(model.predict_proba(views.white[split.scored]).clip(1e-9)))
    return scores
