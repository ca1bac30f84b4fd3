"""Attackers that read the texts themselves, and the words that give an attribute away."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.utils.extmath import randomized_svd

from ...errors import UsageError
from ..sample import Sample
from ..views import Views
from .split import Split

WORDS: dict[str, object] = {"ngram_range": (1, 2), "token_pattern": r"\w+(?:['’]\w+)?|[^\w\s]"}
CHARACTERS: dict[str, object] = {"analyzer": "char_wb", "ngram_range": (1, 4), "lowercase": False}
MOST_NGRAMS, WORDS_SHOWN, FEWEST_USES, TOPICS = 100_000, 10, 3, 32


def counted(texts: Sequence[str], settings: dict[str, object]) -> tuple[csr_matrix, np.ndarray]:
    """It uses no label, so all rows may share it."""
    if not any(text.strip() for text in texts):
        raise UsageError("Every text is blank. Name the column with the text in --text_column.")
    vectorizer = TfidfVectorizer(sublinear_tf=True, max_features=MOST_NGRAMS, dtype=np.float32, **settings)
    return vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()


def by_class(margins: np.ndarray) -> np.ndarray:
    """scikit-learn gives one column for two classes."""
    return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


def ngram_scores(uses: csr_matrix, views: Views, y: np.ndarray, splits: list[Split]) -> list[np.ndarray]:
    models = (RidgeClassifier().fit(uses[own.fit], y[own.fit], own.weights(y, own.fit)) for own in splits)
    return [by_class(model.decision_function(uses[own.scored])) for model, own in zip(models, splits, strict=True)]


def ngram_attackers(texts: Sequence[str]) -> dict[str, Callable[[Views, np.ndarray, list[Split]], list[np.ndarray]]]:
    kinds = {"word_ngrams": WORDS, "character_ngrams": CHARACTERS}
    return {name: partial(ngram_scores, counted(texts, settings)[0]) for name, settings in kinds.items()}


def topic_vectors(texts: Sequence[str]) -> np.ndarray:
    """For the other attackers, when there is no encoder."""
    uses = hstack([counted(texts, WORDS)[0], counted(texts, CHARACTERS)[0]])
    return uses @ randomized_svd(uses, min(TOPICS, *uses.shape), random_state=0)[2].T


def telling_words(texts: Sequence[str], sample: Sample) -> dict[str, list[str]]:
    """For each class, the words and pairs that push a linear attacker most towards it."""
    uses, words = counted(texts, WORDS)
    weights = by_class(RidgeClassifier(class_weight="balanced").fit(uses, sample.y).coef_.squeeze().T)
    weights[uses.getnnz(0) < FEWEST_USES] = 0
    return {
        name: [str(words[word]) for word in np.argsort(-own)[:WORDS_SHOWN] if own[word] > 0]
        for name, own in zip(sample.classes, weights.T, strict=True)
    }
