"""Cuts a document into chunks that fit a model, and its twins at the same places."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

#: Joins the chunks that a user gave, so that one person is found and swapped in all of them.
CHUNK_BREAK = "\n\f\n"
FILL = 0.9  # of the window, which leaves room for a longer name
WORD = re.compile(r"\S{1,40}\s*|\s+")  # not every script has spaces
BREAK = re.compile(r"\n|[.!?。]\s*$")


@dataclass(frozen=True)
class Window:
    """How much of a text a model reads: `room` of its `size`, since a prompt or a query takes some."""

    token_ends: Callable[[str], list[int]]
    size: int
    room: int
    unit: str = "tokens"

    @classmethod
    def of_words(cls, size: int) -> "Window":
        return cls(
            lambda text: [word.start() + len(word[0].rstrip()) for word in WORD.finditer(text)], size, size, "words"
        )

    @classmethod
    def of_model(cls, tokenizer: Any, size: float | None, beside: Sequence[str], pair: bool = False) -> "Window | None":
        """`beside` has what else may be in one input. A static embedding has no limit."""
        if not size or not math.isfinite(size) or not hasattr(tokenizer, "num_special_tokens_to_add"):
            return None

        def token_ends(text: str) -> list[int]:
            if not tokenizer.is_fast:
                return [word.end() for word in WORD.finditer(text) for _ in tokenizer.tokenize(word[0])]
            encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
            return [end for _, end in encoded["offset_mapping"]]

        room = int(size) - tokenizer.num_special_tokens_to_add(pair)
        return cls(token_ends, int(size), room - min(max(len(token_ends(text)) for text in beside), room // 2))

    def head(self, text: str) -> str:
        """What is left after truncation."""
        if len(text.encode()) < self.room:  # no token is shorter than a byte
            return text
        ends = self.token_ends(text)
        return text if len(ends) <= self.room else text[: ends[self.room - 1]]

    def bounds(self, text: str) -> list[int]:
        """The words at which chunks begin: after a line or a sentence, where one ends in a chunk's latter half."""
        if len(text.encode()) < self.room or len(ends := self.token_ends(text)) <= self.room:
            return []
        words = WORD.findall(text)
        tokens = [0, *(bisect_right(ends, end) for end in accumulate(map(len, words)))]  # before each word
        bounds = [0]
        while tokens[-1] - tokens[start := bounds[-1]] > FILL * self.room and start < len(words) - 1:
            last = max(bisect_right(tokens, tokens[start] + FILL * self.room) - 1, start + 1)
            breaks = (end for end in range(last, (start + last) // 2, -1) if BREAK.search(words[end - 1]))
            bounds.append(next(breaks, last))
        return bounds[1:]


def cut_at(words: Sequence[str], bounds: Sequence[int]) -> list[str]:
    chunks = ("".join(words[start:end]).strip() for start, end in pairwise([0, *bounds, len(words)]))
    return [chunk for chunk in chunks if chunk]


def moved_bounds(original: Sequence[str], version: Sequence[str], bounds: Sequence[int]) -> list[int]:
    """Where the original's bounds lie among the words of a version of it."""
    edits = Levenshtein.opcodes(original, version)
    return [
        min(edit.dest_start + bound - edit.src_start, edit.dest_end)
        for edit in edits
        for bound in bounds
        if edit.src_start <= bound < edit.src_end
    ]


class Chunker:
    """A twin shares every chunk in which nothing was swapped, so that the model need not read it again."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.bounds: dict[str, list[int]] = {}
        self.fitting: dict[str, list[str]] = {}

    def bounds_of(self, text: str) -> list[int]:
        if text not in self.bounds:
            self.bounds[text] = self.window.bounds(text)
        return self.bounds[text]

    def __call__(self, text: str, original: str) -> list[str]:
        if not (bounds := self.bounds_of(original)):
            return self.fitted(text)
        words = WORD.findall(text)
        bounds = bounds if text == original else moved_bounds(WORD.findall(original), words, bounds)
        return [part for chunk in cut_at(words, bounds) for part in self.fitted(chunk)] or [text]

    def fitted(self, chunk: str) -> list[str]:
        """A swap may have made it too long."""
        if chunk not in self.fitting:
            bounds = self.window.bounds(chunk)
            self.fitting[chunk] = cut_at(WORD.findall(chunk), bounds) if bounds else [chunk]
        return self.fitting[chunk]
