"""How much of a text's content a rewrite keeps."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sacrebleu.metrics import BLEU
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..data.counting import counts_by_label
from ..data.text_files import read_lines
from ..errors import UsageError
from .words import UNSPACED, fasttext_file, has_fasttext, words

logger = logging.getLogger(__name__)

MOST_VECTOR_TEXTS = 50_000


def content_bleu(texts: Sequence[str], references: Sequence[str | Sequence[str]]) -> tuple[float, str]:
    """Corpus BLEU and its signature. Each text has one reference, or a list of any length."""
    lists = [[reference] if isinstance(reference, str) else list(reference) for reference in references]
    if not all(lists):
        raise UsageError(f"Row {lists.index([]) + 1} has no reference. Give every row at least one.")
    spaced = [list(map(with_spaces, row)) for row in lists]
    streams: Any = [[row[i] if i < len(row) else None for row in spaced] for i in range(max(map(len, lists)))]
    bleu = BLEU(force=True)
    score = bleu.corpus_score(list(map(with_spaces, texts)), streams).score
    return score, str(bleu.get_signature()) + ("" if spaced == lists else "|unspaced:char")


def with_spaces(text: str) -> str:
    """sacreBLEU's own tokenizers each serve one script, and a corpus may mix several."""
    return re.sub(rf"([{UNSPACED}\u3001-\u303f\uff01-\uff65])", r" \1 ", text)


def learn_vectors(texts: Sequence[str], seed: int = 0) -> dict[str, np.ndarray]:
    """Skip-gram vectors, centred: those of a small corpus otherwise all point one way."""
    rows = np.random.default_rng(seed).permutation(len(texts))[:MOST_VECTOR_TEXTS]
    if not has_fasttext():
        logger.warning("Without fastText, word vectors come from counts, so the content cosine is on another scale.")
        return counted_vectors([texts[row] for row in rows])
    import fasttext

    with fasttext_file(" ".join(words(texts[row])) for row in rows) as path:
        model = fasttext.train_unsupervised(path, dim=64, minCount=1, maxn=0, t=1e-3, thread=1, verbose=0)
    matrix = model.get_input_matrix()
    return dict(zip(model.words, matrix - matrix.mean(0), strict=True))


def counted_vectors(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Latent semantic analysis: words are alike if they occur in like texts."""
    vectorizer = TfidfVectorizer(analyzer=words)
    uses = vectorizer.fit_transform(texts)
    matrix = normalize(randomized_svd(uses.T, min(64, *uses.shape), random_state=0)[0])
    return dict(zip(vectorizer.get_feature_names_out(), matrix - matrix.mean(0), strict=True))


def read_vectors(path: str | Path, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """The vectors of the texts' words, from a text file in the fastText (.vec) or GloVe format."""
    wanted = {word for text in texts for word in words(text)}
    rows = (line.rstrip().split(" ") for line in read_lines(Path(path)))
    try:
        return {row[0]: np.array(row[1:], dtype=np.float32) for row in rows if row[0] in wanted and len(row) > 2}
    except ValueError as error:
        raise UsageError(f"{path} must have a word and its numbers on each line, as .vec files do: {error}") from error


def learn_attribute_words(texts: Sequence[str], labels: Sequence[object], ratio: float = 5.0) -> set[str]:
    """Words that are `ratio` times as frequent under one label as under the others, after smoothing."""
    label_ids = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    if len(label_ids) < 2:
        return set()
    vectorizer = CountVectorizer(analyzer=words)
    counts = counts_by_label(vectorizer, texts, np.array([label_ids[label] for label in labels]), len(label_ids))
    others = counts.sum(0) - counts
    size_of_others = others.sum(1, keepdims=True) / counts.sum(1, keepdims=True).clip(1)
    telling = (counts > 0) & (counts * size_of_others >= ratio * (others + size_of_others))
    return set(vectorizer.get_feature_names_out()[telling.any(0)])


def content_cosine(
    texts: Sequence[str], sources: Sequence[str], vectors: Mapping[str, ArrayLike], attribute_words: Collection[str]
) -> float | None:
    """The mean cosine between the min-, max- and mean-pooled word vectors of each pair, attribute words left out."""

    def pooled(text: str) -> np.ndarray | None:
        found = np.array([vectors[w] for w in words(text) if w in vectors and w not in attribute_words], dtype=float)
        if not found.any():
            return None
        joined = np.concatenate([found.min(0), found.max(0), found.mean(0)])
        return joined / np.linalg.norm(joined)

    # A source without a known content word has nothing to keep. If none has one, there is no figure.
    pairs = [
        (pooled(text), source) for text, source in zip(texts, map(pooled, sources), strict=True) if source is not None
    ]
    return float(np.mean([0.0 if text is None else text @ source for text, source in pairs])) if pairs else None
