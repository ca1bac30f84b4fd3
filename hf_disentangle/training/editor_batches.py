"""What the editor learns from: sentences with their telling spans masked, and no pairs."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..errors import UsageError
from ..models.edit_fluency import marks_of
from ..models.editor_spans import SpanFinder, labels_of, phrases_of
from ..models.editor_text import EditedSentence
from ..models.sentences import Span, plain, sentences_of, words_of

MOST_WEIGHTS = 160_000
FEWEST_TEXTS = 10  # anyone can look a phrase up in a saved table, so it holds none that few texts have
JUDGED_SHARE = 0.3  # of a batch also trains the judge of style, and as many other rows the judge of fluency
RANDOM_SPAN_SHARE, EMPTY_SPAN_SHARE = 0.12, 0.08


def fit_phrases(texts: Sequence[str], style_ids: np.ndarray, styles: int) -> tuple[Tensor, Tensor]:
    """The commonest phrases' sorted hashes, and their weights for each style."""
    vectorizer = CountVectorizer(
        analyzer=lambda text: [hashed for *_, hashed in phrases_of(words_of(text))], binary=True
    )
    uses = vectorizer.fit_transform(texts)
    distinct = {tuple(filter(str.isalpha, words_of(text))): row for row, text in enumerate(texts)}
    counts = np.asarray(uses[list(distinct.values())].sum(0))[0]  # copies count once, whatever their numbers and marks
    common = np.argsort(-counts, kind="stable")[: MOST_WEIGHTS // styles]  # `max_features` breaks ties by processor
    kept = np.sort(common[counts[common] >= FEWEST_TEXTS])
    if not len(kept):
        raise UsageError(f"An editor learns from words that {FEWEST_TEXTS} different texts share. Give more rows.")
    hashes = vectorizer.get_feature_names_out()[kept].tolist()
    fitted = LogisticRegression(class_weight="balanced", max_iter=1000).fit(uses[:, kept].astype(float), style_ids)
    weights = np.zeros((len(hashes), styles), dtype=np.float32)
    weights[:, fitted.classes_] = fitted.coef_.T * ([-0.5, 0.5] if len(fitted.classes_) == 2 else 1)
    return torch.tensor(hashes), torch.from_numpy(weights)


def sentence_rows(batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A row for each sentence, with its text's style."""
    pairs = zip(batch["text"], batch["attribute"], strict=True)
    rows = [(part.strip(), style) for text, style in pairs for part in sentences_of(text) if part.strip()]
    return {
        "text": [text for text, _ in rows],
        "style_ids": [style for _, style in rows],
        "length": [len(text) for text, _ in rows],
    }


class EditorCollator:
    """Its random choices depend on the batch's texts alone, so they differ by epoch and need no checkpoint."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, seed: int) -> None:
        self.finder, self.marks = SpanFinder(model.phrases, tokenizer), marks_of(tokenizer)
        self.tokenizer, self.lowercase, self.seed = tokenizer, model.config.lowercase, seed

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        texts, style_ids = [row["text"] for row in rows], torch.tensor([row["style_ids"] for row in rows])
        rng = np.random.default_rng([self.seed, crc32("".join(texts).encode())])
        templates, fills = [], []
        for sentence, style in zip(map(EditedSentence.of, texts), style_ids.tolist(), strict=True):
            spans = self.draw_spans(sentence, style, rng)
            templates.append(sentence.template(spans, self.marks, self.lowercase))
            fills.append([sentence.typed(span) if span[1] > span[0] else "" for span in spans])
        order, count = rng.permutation(len(rows)).tolist(), max(1, round(JUDGED_SHARE * len(rows)))
        judged, spelled = order[:count], order[-count:]
        unmasked = {
            **self.inputs([plain(texts[row], self.lowercase) for row in judged]),
            "style_ids": style_ids[judged],
            "labels": self.labels([[texts[row]] for row in spelled]),
            "label_style_ids": style_ids[spelled],
        }
        return {**self.inputs(templates), "labels": self.labels(fills), "style_ids": style_ids, "unmasked": unmasked}

    def draw_spans(self, sentence: EditedSentence, style: int, rng: np.random.Generator) -> list[Span]:
        proposals, count = self.finder.proposals(sentence, style), len(sentence.words)
        if proposals and rng.random() > RANDOM_SPAN_SHARE:
            spans = list(proposals[int(len(proposals) * rng.random() ** 2)])  # the first are tried most
        else:
            start = int(rng.integers(count))
            spans = [(start, min(count, start + int(rng.integers(1, 3))))]
        gap = int(rng.integers(count))
        if rng.random() < EMPTY_SPAN_SHARE and not any(start <= gap <= end for start, end in spans):
            spans.append((gap, gap))  # teaches that a word may simply go
        return sorted(spans)

    def inputs(self, texts: list[str]) -> dict[str, Tensor]:
        return dict(self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt"))

    def labels(self, fills: list[list[str]]) -> Tensor:
        return labels_of(self.tokenizer, [[plain(fill, self.lowercase) for fill in row] for row in fills])
