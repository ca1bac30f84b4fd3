"""The attackers that know the wording, or nearly, and try names in it."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import regex

from .attackers import FittedReader, closeness, rounding_of, text_means
from .encoders import System
from .rows import Lineup, Rows
from .scoring import credit

CLOSE = 0.5  # the share of two texts' words that both have, from which on one is worth trying names in
FEWEST_CLOSE_ROWS = 40
LONGEST_SHORTLIST = 20
KNOWN_TEXT_SUSPECTS = 20


@lru_cache(maxsize=10_000)
def words_of(wording: str) -> frozenset[str]:
    return frozenset(regex.findall(r"\w+", wording.lower()))


def are_close(lineup: Lineup, frames: np.ndarray, others: np.ndarray) -> np.ndarray:
    words = [[words_of(lineup.frames[frame].wording) for frame in each] for each in (frames, others)]
    return np.array([len(one & other) >= CLOSE * len(one | other) for one, other in zip(*words, strict=True)], bool)


class SimilarText:
    """Finds the known text whose vector is nearest, and reads the name from the difference. Then it embeds that text
    with the likeliest names, to see which fits best.

    `rows` are the test rows for which that text is a near copy. On the others it only guesses.
    """

    def __init__(self, lineup: Lineup, system: System, stored: np.ndarray, reader: FittedReader) -> None:
        self.lineup, self.system, self.stored = lineup, system, stored
        self.vectors, self.known = system.attackers(lineup, lineup.fit), np.unique(lineup.fit.frames)
        self.means, self.places = text_means(self.vectors - reader.signatures[lineup.fit.suspects], lineup.fit.frames)
        self.nearest = closeness(stored, self.means).argmax(1)
        self.rows = np.flatnonzero(are_close(lineup, lineup.test.frames, self.known[self.nearest]))
        self.origin = self.means.mean(0)  # added to each difference, which so keeps the length that rounding goes by

    def credits(self, tries: int) -> np.ndarray:
        """Of every test row. It may embed about `tries` more texts."""
        credits = np.full(len(self.stored), self.lineup.chance / 100)
        if len(self.rows):
            reader, by_wording = self.difference_reader(), defaultdict(list)
            for row in self.rows:
                by_wording[self.lineup.frames[self.known[self.nearest[row]]]].append(row)
            length = min(tries // len(self.rows), LONGEST_SHORTLIST)
            searches = [Search(self, reader, np.array(rows), length) for rows in by_wording.values()]
            tried = Rows(*np.concatenate([search.tried for search in searches], axis=1))
            vectors = self.system.attackers(self.lineup, tried)
            ends = np.cumsum([search.tried.size for search in searches])
            for search, found in zip(searches, np.split(vectors, ends[:-1]), strict=True):
                credits[search.rows] = search.credits(found)
        return credits

    def difference_reader(self) -> FittedReader:
        """Learns, from each known text and the nearest other one, what differs between them besides the name."""
        scores = closeness(self.means, self.means)
        np.fill_diagonal(scores, -np.inf)
        starts = scores.argmax(1)[self.places]
        chosen = are_close(self.lineup, self.lineup.fit.frames, self.known[starts])
        if self.lineup.are_forms or chosen.sum() < FEWEST_CLOSE_ROWS:
            starts, chosen = self.places, np.ones_like(chosen)
        differences = (self.vectors - self.means[starts] + self.origin)[chosen]
        return FittedReader.fit(differences, self.lineup.fit.take(chosen), self.lineup.likeness, self.system.noise)


class Search:
    """Among the names, for the test rows that start from one wording. They share the names that are tried in it."""

    def __init__(self, attacker: SimilarText, reader: FittedReader, rows: np.ndarray, length: int) -> None:
        lineup, start = attacker.lineup, attacker.nearest[rows[0]]
        self.attacker, self.reader, self.rows, self.truth = attacker, reader, rows, lineup.test.suspects[rows]
        frame, self.shift = lineup.frames[attacker.known[start]], attacker.origin - attacker.means[start]
        self.whitened = (attacker.stored[rows] + self.shift - reader.centre) @ reader.whitening
        self.scores = closeness(self.whitened, reader.whitened_signatures)
        copies = [number for number in attacker.known if lineup.frames[number] == frame]
        seen = lineup.fit.suspects[np.isin(lineup.fit.frames, copies)]
        self.candidates = np.union1d(seen, np.argsort(-self.scores, axis=1)[:, :length])
        # Trying every name would come upon the right one, so where the wording is the very same it is embedded too.
        self.is_copy = np.array([bool(length) and lineup.frames[each] == frame for each in lineup.test.frames[rows]])
        suspects = np.concatenate([self.candidates, self.truth[self.is_copy]])
        self.tried = Rows(np.full(len(suspects), attacker.known[start]), suspects)

    def credits(self, vectors: np.ndarray) -> np.ndarray:
        """A name that was tried is judged by its vector, and any other by its signature."""
        candidates, right = np.split(vectors, [len(self.candidates)])
        found = (candidates + self.shift - self.reader.centre) @ self.reader.whitening
        self.scores[:, self.candidates] = closeness(self.whitened, found)
        credits = credit(self.scores, self.truth)
        stored, rounding = self.attacker.stored[self.rows[self.is_copy]], rounding_of(vectors)
        is_rival = self.candidates != self.truth[self.is_copy, None]
        has_tie = (is_rival & (distances(stored, candidates) <= rounding)).any(1)
        is_sole_match = (np.linalg.norm(stored - right, axis=1) <= rounding) & is_rival.any(1) & ~has_tie
        credits[np.flatnonzero(self.is_copy)[is_sole_match]] = 1
        return credits


def distances(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sqrt((np.square(vectors).sum(1, keepdims=True) - 2 * closeness(vectors, others)).clip(0))


def known_text_credits(lineup: Lineup, system: System, stored: np.ndarray, count: int) -> np.ndarray:
    """Of the first `count` test rows, for someone who has the text but for the name, and tries a few suspects in it."""
    rng, size = np.random.default_rng(system.seed), min(KNOWN_TEXT_SUSPECTS, len(lineup.suspects))
    rows, everybody = lineup.test.take(slice(count)), np.arange(len(lineup.suspects))
    tried = [[right, *rng.choice(np.delete(everybody, right), size - 1, replace=False)] for right in rows.suspects]
    vectors = system.attackers(lineup, Rows(np.repeat(rows.frames, size), np.ravel(tried)))
    gaps = np.linalg.norm(vectors.reshape(rows.size, size, -1) - stored[: rows.size, None], axis=2)
    nearest = gaps <= gaps.min(1, keepdims=True) + rounding_of(vectors)
    return nearest[:, 0] / nearest.sum(1)
