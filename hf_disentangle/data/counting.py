from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer


def counts_by_label(
    vectorizer: CountVectorizer, documents: Iterable[object], label_ids: np.ndarray, labels: int
) -> np.ndarray:
    """A row for each label, and a column for each of the vectoriser's features. It is fitted on the documents."""
    counts = vectorizer.fit_transform(documents)
    return np.stack([np.asarray(counts[label_ids == label].sum(0))[0] for label in range(labels)])
