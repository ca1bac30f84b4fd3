"""The words, clauses and sentences of a text, for every kind of rewriter."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

Span = tuple[int, int]  # of words

CLITIC = r"(?:n['’]t|['’](?:s|m|d|t|re|ve|ll))\b"
BLOB = r"[!-~]{100,}|\w{100,}"  # such as a key or an encoded image
# "do n't" is one word, as pre-tokenised corpora write it. A run of punctuation is one too.
WORD = re.compile(rf"{BLOB}|[\w\u0300-\u036f]+(?: {CLITIC}|[-'’]\w+)*|[^\w\s]+", re.IGNORECASE)
NEEDLESS_SPACE = re.compile(rf" (?={CLITIC}|[.,!?;:%)])|(?<=[($]) ", re.IGNORECASE)
# A short capitalised word before a stop, as in "Dr. Lee", ends no sentence.
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]s)[.!?…。][\"'”’)]*\s+|[\n\r]\s*")
MOST_WORDS, LONGEST_SPELLED = 48, 40  # of a sentence, and in characters of a word that a backbone can copy
CONJUNCTIONS = ("and", "but")


def plain(text: str, lowercase: bool) -> str:
    """Text as the backbone was pretrained on it. Without `<`, none of it can pass for a special token."""
    text = re.sub(BLOB, "something", text).replace("<", " ").replace("’", "'")
    text = NEEDLESS_SPACE.sub("", " ".join(text.split()))
    return text.lower() if lowercase else text


def words_of(text: str) -> list[str]:
    return [word.replace(" ", "").replace("’", "'").lower() for word in WORD.findall(text)]


def words_of_tokens(ends: Sequence[int], offsets: Sequence[Sequence[int]]) -> list[int]:
    """For each token, the word in which it ends, or -1 for a special token. `ends` are the words' own."""
    return [min(bisect_left(ends, end), len(ends) - 1) if end else -1 for _, end in offsets]


def runs_of(inside: Sequence[bool]) -> list[Span]:
    runs = [list(run) for chosen, run in groupby(range(len(inside)), inside.__getitem__) if chosen]
    return [(run[0], run[-1] + 1) for run in runs]


def clauses_of(words: Sequence[str]) -> list[Span]:
    """Roughly: the stretches between punctuation and conjunctions."""
    return runs_of([word[0].isalnum() and word not in CONJUNCTIONS for word in words])


def sentences_of(text: str) -> Iterator[str]:
    """Parts that join up to the text. An overlong sentence is cut at its last punctuation that fits."""
    ends = [match.end() for match in SENTENCE_END.finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        found, first = list(WORD.finditer(text, start, end)), 0
        while len(found) - first > MOST_WORDS:
            places = range(first + MOST_WORDS // 3, first + MOST_WORDS + 1)
            first = max((place for place in places if found[place - 1][0] in ",;:"), default=places[-1])
            yield text[start : found[first].start()]
            start = found[first].start()
        if start < end:
            yield text[start:end]


@dataclass
class Sentence:
    text: str
    places: list[Span]  # of characters, for each word
    words: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, [match.span() for match in WORD.finditer(text)], words_of(text))

    def typed(self, span: Span) -> str:
        return self.text[self.places[span[0]][0] : self.places[span[1] - 1][1]]
