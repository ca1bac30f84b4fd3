"""Finds given words and phrases in a text, and answers whether a place lies in one of many spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex

from .tokens import UNSPACED_SCRIPTS, lower_form

PIECE = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+|\S", regex.VERSION1)


class Phrases:
    """Whole words, in any case and any language. The time does not grow with their number."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = {tuple(map(lower_form, PIECE.findall(phrase))): phrase for phrase in phrases if phrase.strip()}
        self.lengths = sorted({len(pieces) for pieces in self.phrases}, reverse=True)
        self.openers = {pieces[0] for pieces in self.phrases}

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start and end of each, with the phrase as it was given. The longest wins."""
        matches = list(PIECE.finditer(text)) if self.phrases else []
        pieces, free = [lower_form(match[0]) for match in matches], 0
        for index, piece in enumerate(pieces):
            for length in self.lengths if index >= free and piece in self.openers else ():
                if phrase := self.phrases.get(found := tuple(pieces[index : index + length])):
                    free = index + len(found)
                    yield matches[index].start(), matches[free - 1].end(), phrase
                    break


class Spans:
    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(spans)
        self.starts = [start for start, _ in ordered]
        self.reach = [-1, *accumulate((end for _, end in ordered), max)]

    def cover(self, start: int, end: int) -> bool:
        return self.reach[bisect_right(self.starts, start)] >= end

    def overlap(self, start: int, end: int) -> bool:
        return self.reach[bisect_left(self.starts, end)] > start
