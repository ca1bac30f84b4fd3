"""Which suspect goes into which text, for the attackers to learn from and to be tested on.

A test row's suspect is drawn at random, apart from its text and from every row that the attackers see. So recognising
a text, or knowing who stood in it before, is worth nothing: only the name's own trace in the vector beats chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from .frames import Frame, without_marks
from .suspects import Suspect

FEWEST_TO_SPLIT = 50  # texts. Fewer are taken for form letters, each of which is sent to many people
SNIPPET_WORDS, SNIPPETS_PER_TEXT = 12, 8
NAMES_PER_TEXT = 4  # in the attackers' rows, so that they can tell a text's part of a vector from a name's


class Rows(NamedTuple):
    """The number of each row's frame, and of its suspect."""

    frames: np.ndarray
    suspects: np.ndarray

    @property
    def size(self) -> int:
        return len(self.frames)

    def take(self, chosen: np.ndarray | slice) -> "Rows":
        return Rows(self.frames[chosen], self.suspects[chosen])


def snippets_of(frame: Frame) -> list[str]:
    words = without_marks(frame.wording).split()
    starts = range(0, len(words) - SNIPPET_WORDS // 2, SNIPPET_WORDS)[:SNIPPETS_PER_TEXT]
    return [" ".join(words[start : start + SNIPPET_WORDS]) for start in starts]


@dataclass(frozen=True)
class Lineup:
    """With `are_forms`, the attackers know every frame. Otherwise no frame of `test` is in `fit`, but for a copy.

    `snippets` are short pieces of the frames that they know.
    """

    suspects: Sequence[Suspect]
    frames: Sequence[Frame]
    fit: Rows
    test: Rows
    are_forms: bool
    snippets: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        suspects: Sequence[Suspect],
        frames: Sequence[Frame],
        fit_rows: int,
        test_rows: int,
        seed: int,
        snippets: int = 0,
    ) -> "Lineup":
        """`frames` are in a random order. There are more rows than asked for where a frame would have none."""
        rng, numbers, are_forms = np.random.default_rng(seed), np.arange(len(frames)), len(frames) < FEWEST_TO_SPLIT
        known, tested = (numbers, numbers) if are_forms else (numbers[1::2], numbers[::2])

        def rows(places: np.ndarray) -> Rows:
            rounds = [rng.permutation(len(suspects)) for _ in range(-(-len(places) // len(suspects)))]
            return Rows(places, np.concatenate(rounds)[: len(places)])

        fit = rows(np.resize(np.repeat(known, NAMES_PER_TEXT), max(fit_rows, NAMES_PER_TEXT * len(known))))
        test = rows(np.resize(tested, max(test_rows, len(tested))))
        pieces = dict.fromkeys(piece for number in known for piece in snippets_of(frames[number]))
        return cls(suspects, frames, fit, test, are_forms, list(pieces)[:snippets])

    def smaller(self, fit_rows: int, test_rows: int) -> "Lineup":
        return replace(self, fit=self.fit.take(slice(fit_rows)), test=self.test.take(slice(test_rows)))

    def texts(self, rows: Rows) -> list[str]:
        return [self.frames[frame].filled(self.suspects[suspect]) for frame, suspect in zip(*rows, strict=True)]

    def people(self, rows: Rows) -> list[str | None]:
        """Each row's person, for a mask that is told the names."""
        return [
            self.suspects[suspect].name if self.suspects[suspect].group else self.frames[frame].person
            for frame, suspect in zip(*rows, strict=True)
        ]

    @cached_property
    def likeness(self) -> np.ndarray:
        """Of each two suspects, by the words and letters that they share."""
        names = [suspect.name for suspect in self.suspects]
        words = TfidfVectorizer(analyzer=str.split, use_idf=False).fit_transform(names)
        letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit_transform(names)
        return (words @ words.T + letters @ letters.T).toarray() / 2
