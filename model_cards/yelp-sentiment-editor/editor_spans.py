"""Finds the words that tell a sentence's style, and proposes which to mask."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerBase

from .configuration_base import IGNORED_LABEL
from .edit_fluency import MOST_SPANS, marks_of
from .sentence_facts import subject_places
from .sentences import LONGEST_SPELLED, Sentence, Span, clauses_of, runs_of

LONGEST_PHRASE = 3
MOST_CACHED_WORDS = 100_000
# Words with this share of the strongest word's evidence, and so many neighbours left and right.
Mask = tuple[float, int, int]
MASKS = (  # in order of promise
    (0.4, 0, 0), (1.0, 0, 0), (0.2, 0, 0), (0.4, 1, 0), (0.65, 0, 0), (0.4, 0, 1),
    (0.4, 1, 1), (0.2, 1, 0), (0.4, 2, 0), (0.2, 1, 1), (0.2, 2, 2),
)  # fmt: skip
PLAINLY_TELLING = 0.25  # of the most telling word's weight; more than a name earns
TELLING_SUBJECT = 0.3


class Peaks(NamedTuple):
    """A mask that starts from one word of a clause at most."""

    share: float
    left: int = 0
    right: int = 0


def phrases_of(words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Each short phrase's start, end and hash."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield start, end, crc32(" ".join(words[start:end]).encode(errors="replace"))


class TellingPhrases(nn.Module):
    """A linear classifier over phrases, fitted on the corpus. It keeps their sorted hashes, and not their text."""

    hashes: Tensor
    weights: Tensor

    def __init__(self, count: int, styles: int) -> None:
        super().__init__()
        self.register_buffer("hashes", torch.zeros(count, dtype=torch.long))
        self.register_buffer("weights", torch.zeros(count, styles))


class SpanFinder:
    def __init__(self, phrases: TellingPhrases, tokenizer: PreTrainedTokenizerBase, keep_subjects: bool = True) -> None:
        self.keep_subjects = keep_subjects
        self.hashes, self.weights = phrases.hashes.cpu().numpy(), phrases.weights.float().cpu().numpy()
        self.strongest = float(np.ptp(self.weights, axis=1).max()) or 1.0
        self.tokenizer, self.token_cache = tokenizer, dict[str, list[int]]()

    def tokens(self, word: str) -> list[int]:
        """Cached in a plain dict, which can be pickled for a data loader's workers."""
        if word not in self.token_cache:
            if len(self.token_cache) == MOST_CACHED_WORDS:
                self.token_cache.clear()
            self.token_cache[word] = self.tokenizer.encode(f" {word}", add_special_tokens=False)
        return self.token_cache[word]

    def evidence(self, words: Sequence[str]) -> np.ndarray:
        """By word and style. A phrase's weight is shared among its words."""
        evidence = np.zeros((len(words), self.weights.shape[1]))
        phrases = np.array(list(phrases_of(words)), dtype=np.int64).reshape(-1, 3)
        for (start, end, _), weights in zip(phrases.tolist(), self.weights_of(phrases[:, 2]), strict=True):
            evidence[start:end] += weights / (end - start)
        return evidence

    def alone(self, words: Sequence[str]) -> np.ndarray:
        """By word and style, each word out of context."""
        return self.weights_of(np.array([next(phrases_of([word]))[2] for word in words], dtype=np.int64))

    def weights_of(self, hashes: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        return self.weights[rows] * (self.hashes[rows] == hashes)[:, None]

    def editable(self, sentence: Sentence) -> np.ndarray:
        """Not punctuation, numbers, names, addresses, or words that the backbone cannot spell."""
        typed = [sentence.typed((index, index + 1)) for index in range(len(sentence.words))]
        lettered = [index for index, word in enumerate(typed) if word[0].isalpha()]
        headline = len(lettered) > 1 and all(typed[index][0].isupper() for index in lettered)
        editable = np.zeros(len(typed), dtype=bool)
        for index in lettered:
            word, (start, end) = sentence.words[index], sentence.places[index]
            joined = re.search(r"(\w[./:]|[@#/])$", sentence.text[:start]) or re.match(r"[./:@]\w", sentence.text[end:])
            if (
                joined
                or len(word) > LONGEST_SPELLED
                or re.search(r"[\d_]", word)
                or self.tokenizer.unk_token_id in self.tokens(word)
            ):
                continue
            capitalised = typed[index][0].isupper() and not re.match(r"i\b", word)
            if capitalised and index > lettered[0] and not typed[index].isupper() and not headline:
                continue
            editable[index] = not self.is_like_a_name(word, capitalised)
        return editable

    def is_like_a_name(self, word: str, capitalised: bool) -> bool:
        """Where case cannot tell: a cased tokenizer has the capitalised form of names whole, and not the other."""
        if "'" in word or len(word) < 3:
            return False
        weight, pieces = np.ptp(self.evidence([word])), len(self.tokens(word))
        rare = pieces > len(self.tokens(word.capitalize())) or (capitalised and pieces > 1)
        return bool(rare and weight < PLAINLY_TELLING * self.strongest)

    def against(self, words: Sequence[str], source: int, target: int | None = None) -> np.ndarray:
        """Each word's evidence for the source style over the target, or over the other styles."""
        evidence = self.evidence(words)
        others = np.delete(evidence, source, 1).mean(1) if target is None else evidence[:, target]
        return evidence[:, source] - others

    def subjects(self, words: Sequence[str], source: int, target: int) -> list[int]:
        """But for those that are themselves the style, as "rip-off" is, or "pizza" where the attribute is a topic."""
        weights = self.alone(words)
        leads = (weights[:, source] - weights[:, target]) / self.strongest
        return [place for place in subject_places(words) if leads[place] < TELLING_SUBJECT]

    def proposals(
        self, sentence: Sentence, source: int, target: int | None = None, masks: Sequence[Mask] = MASKS
    ) -> list[tuple[Span, ...]]:
        """With a target, they spare what the sentence is about."""
        editable = self.editable(sentence)
        if target is not None and self.keep_subjects:
            editable[self.subjects(sentence.words, source, target)] = False
        evidence = self.against(sentence.words, source, target) * editable
        if not len(evidence) or evidence.max() <= 0:
            return []
        found = (
            spans_of(peaks_of(evidence, sentence.words) if isinstance(mask, Peaks) else evidence, editable, *mask)
            for mask in masks
        )
        return list(dict.fromkeys(found))


def peaks_of(evidence: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """The evidence of each clause's strongest word alone, and of the sentence's, which may be a conjunction."""
    peaks = [evidence.argmax(), *(start + evidence[start:end].argmax() for start, end in clauses_of(words))]
    return evidence * np.isin(np.arange(len(evidence)), peaks)


def spans_of(evidence: np.ndarray, editable: np.ndarray, share: float, left: int, right: int) -> tuple[Span, ...]:
    masked = evidence >= share * evidence.max()
    for _ in range(left):
        masked[:-1] |= masked[1:] & editable[:-1]
    for _ in range(right):
        masked[1:] |= masked[:-1] & editable[1:]
    return tuple(sorted(sorted(runs_of(masked.tolist()), key=lambda run: -evidence[slice(*run)].max())[:MOST_SPANS]))


def labels_of(tokenizer: PreTrainedTokenizerBase, fills: Sequence[Sequence[str]]) -> Tensor:
    """What the decoder writes for each row: every fill after its mark, and then the end."""
    marks = marks_of(tokenizer)
    texts = ["".join(f"{mark} {fill}".strip() for mark, fill in zip(marks, row, strict=False)) for row in fills]
    rows = tokenizer(texts, add_special_tokens=False, truncation=True)["input_ids"]
    return pad_sequence([torch.tensor([*ids, tokenizer.eos_token_id]) for ids in rows], True, IGNORED_LABEL)
