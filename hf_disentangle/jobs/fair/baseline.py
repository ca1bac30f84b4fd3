"""What a run has to beat: a logistic regression on the same encoder, in which every group counts equally."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from ...audit.weights import equal_group_weights
from ...metrics.swaps.decisions import Classifier
from .fitting import FairFitter


def linear_baseline(fitter: FairFitter) -> Classifier:
    """On the backbone's features before any tuning, or on words where there is no backbone."""
    data, rows = fitter.data, fitter.regression_rows
    texts, labels = [data.texts[row] for row in rows], data.labels.ids[rows]
    if len(np.unique(labels)) < 2:
        return lambda texts: np.full(len(texts), labels[0])
    words = None if fitter.args.backbone else TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True).fit(texts)

    def inputs(texts: list[str]) -> Any:
        return words.transform(texts) if words else normalize(fitter.features_of_texts(texts).numpy())

    weights = equal_group_weights(labels, [attribute.ids[rows] for attribute in data.attributes])
    regression = LogisticRegression(max_iter=1000).fit(inputs(texts), labels, weights)
    return lambda texts: regression.predict(inputs(texts))
