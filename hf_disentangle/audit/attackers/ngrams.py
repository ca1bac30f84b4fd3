"""Attackers that read the texts themselves, and the words that give an attribute away."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.utils.extmath import randomized_svd

from ...errors import UsageError
from ..sample import Sample
from ..views import Views
from .rules import rule_scores
from .split import Split

WORDS: dict[str, object] = {"ngram_range": (1, 2), "token_pattern": r"\w+(?:['’]\w+)?|[^\w\s]"}
CHARACTERS: dict[str, object] = {"analyzer": "char_wb", "ngram_range": (1, 4), "lowercase": False}
MOST_NGRAMS, WORDS_SHOWN, FEWEST_USES, TOPICS = 100_000, 10, 3, 32
MOST_SPACINGS = 100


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
    models = (RidgeClassifier().fit(uses[split.fit], y[split.fit], split.weights(y, split.fit)) for split in splits)
    return [by_class(model.decision_function(uses[split.scored])) for model, split in zip(models, splits, strict=True)]


def ngram_attackers(texts: Sequence[str]) -> dict[str, Callable[[Views, np.ndarray, list[Split]], list[np.ndarray]]]:
    kinds = {"word_ngrams": WORDS, "character_ngrams": CHARACTERS}
    ngrams = {name: partial(ngram_scores, counted(texts, settings)[0]) for name, settings in kinds.items()}
    spacing = spacing_of(texts)
    return {**ngrams, "spacing": lambda _, y, splits: rule_scores(spacing, y, splits)}


def spacing_of(texts: Sequence[str]) -> np.ndarray:
    """What n-grams and tokenizers throw away: each kind of white space, where it stands, and the lines' lengths."""
    vectorizer = CountVectorizer(analyzer=gaps_in, max_features=MOST_SPACINGS)
    lines = [[len(line) for line in text.splitlines()] or [0] for text in texts]
    shapes = [(sum(lengths), len(lengths), max(lengths), min(lengths)) for lengths in lines]
    return np.hstack([vectorizer.fit_transform(texts).toarray(), shapes])


def gaps_in(text: str) -> list[str]:
    """Each run of white space alone and after its mark, each unusual blank, and how the text begins and ends."""
    gaps = [f"start{text[: len(text) - len(text.lstrip())]}", f"end{text[len(text.rstrip()) :]}"]
    for mark, run in re.findall(r"([^\w\s]?)(\s+)", text):
        gaps += [run[:8], f"after{mark}{run[:8]}", *(f"has{blank}" for blank in set(run) if run != " ")]
    return gaps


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
        name: [str(words[word]) for word in np.argsort(-class_weights)[:WORDS_SHOWN] if class_weights[word] > 0]
        for name, class_weights in zip(sample.classes, weights.T, strict=True)
    }
