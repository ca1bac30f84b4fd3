"""The attackers that know the wording, or nearly, and try names in it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
import regex

from .attackers import FittedReader, closeness, fit_signatures, name_effects, rounding_of, text_means
from .encoders import System
from .rows import Lineup, Rows
from .scoring import credit

CLOSE = 0.5  # the share of two texts' words that both have, from which on one is worth trying names in
FEWEST_CLOSE_ROWS = 40
LONGEST_SHORTLIST = 20
TRIES_PER_COPY = 2  # kept back from the forms, for a text whose very wording is known
FORM_CANDIDATES, RAREST_FORM = 60, 0.04  # known texts, and a share of the test rows
KNOWN_TEXT_SUSPECTS = 20


@lru_cache(maxsize=10_000)
def words_of(wording: str) -> frozenset[str]:
    return frozenset(regex.findall(r"\w+", wording.lower()))


def are_close(lineup: Lineup, frames: np.ndarray, others: np.ndarray | int) -> np.ndarray:
    words = [[words_of(lineup.frames[frame].wording) for frame in each] for each in np.broadcast_arrays(frames, others)]
    return np.array([len(one & other) >= CLOSE * len(one | other) for one, other in zip(*words, strict=True)], bool)


def new_wordings(lineup: Lineup) -> np.ndarray:
    """The frames of those test rows whose very wording the attackers do not know."""
    known = {lineup.frames[frame] for frame in lineup.fit.frames}
    return lineup.test.frames[[lineup.frames[frame] not in known for frame in lineup.test.frames]]


def count_copies(lineup: Lineup) -> int:
    return lineup.test.size - len(new_wordings(lineup))


def common_forms(lineup: Lineup, most: int) -> list[int]:
    """A known frame for each of the commonest forms whose letters differ in more than the name."""
    left, forms = new_wordings(lineup), list[int]()
    candidates = [int(frame) for frame in np.unique(lineup.fit.frames)[:FORM_CANDIDATES]]
    while len(forms) < most:
        form = max(candidates, key=lambda frame: are_close(lineup, np.unique(left), frame).sum())
        is_letter = are_close(lineup, left, form)
        if is_letter.sum() < RAREST_FORM * lineup.test.size:
            break
        forms.append(form)
        left = left[~is_letter]
    return forms


class SimilarText:
    """Finds the known text whose vector is nearest, and embeds it with other names to see which fits best: with every
    name for a common form, and else with those that the difference between the two vectors points to.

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
        lineup, rows, suspects = self.lineup, self.rows, len(self.lineup.suspects)
        credits = np.full(len(self.stored), 1 / suspects)
        if not len(rows):
            return credits
        starts = self.known[self.nearest]
        is_same = np.array(
            [lineup.frames[a] == lineup.frames[b] for a, b in zip(lineup.test.frames, starts, strict=True)]
        )
        for form in common_forms(lineup, (tries - TRIES_PER_COPY * count_copies(lineup)) // suspects):
            chosen = rows[are_close(lineup, starts[rows], form) & ~is_same[rows]]
            if len(chosen):
                credits[chosen] = credit(self.form_reader(form)(self.stored[chosen]), lineup.test.suspects[chosen])
                rows, tries = np.setdiff1d(rows, chosen), tries - suspects
        if len(rows):
            # Noise drowns what the tries show.
            length = 0 if self.system.noise else min(tries // len(rows), LONGEST_SHORTLIST)
            for search, vectors in self.searches(rows, length):
                credits[search.rows] = search.credits(vectors)
        return credits

    def form_reader(self, form: int) -> FittedReader:
        """Tries every name in this frame, and learns from the known letters of its form what their fields add."""
        everybody = np.arange(len(self.lineup.suspects))
        tried = self.system.attackers(self.lineup, Rows(np.full(len(everybody), form), everybody))
        chosen = are_close(self.lineup, self.lineup.fit.frames, form)
        signatures = name_effects(tried, np.zeros(len(tried)))
        return FittedReader.fit(
            self.vectors[chosen], self.lineup.fit.take(chosen), lambda *_: signatures, self.system.noise
        )

    def searches(self, rows: np.ndarray, length: int) -> Iterator[tuple["Search", np.ndarray]]:
        """One for each wording, with the vectors of what it tried. They are embedded together, for full batches."""
        reader, by_wording = self.difference_reader(), defaultdict(list)
        for row in rows:
            by_wording[self.lineup.frames[self.known[self.nearest[row]]]].append(row)
        searches = [Search(self, reader, np.array(each), length) for each in by_wording.values()]
        tried = Rows(*np.concatenate([search.tried for search in searches], axis=1))
        ends = np.cumsum([search.tried.size for search in searches])
        return zip(searches, np.split(self.system.attackers(self.lineup, tried), ends[:-1]), strict=True)

    def difference_reader(self) -> FittedReader:
        """Learns, from each known text and the nearest other one, what differs between them besides the name."""
        scores = closeness(self.means, self.means)
        np.fill_diagonal(scores, -np.inf)
        starts = scores.argmax(1)[self.places]
        chosen = are_close(self.lineup, self.lineup.fit.frames, self.known[starts])
        if self.lineup.are_forms or chosen.sum() < FEWEST_CLOSE_ROWS:
            starts, chosen = self.places, np.ones_like(chosen)
        differences = (self.vectors - self.means[starts] + self.origin)[chosen]
        signatures_of = partial(fit_signatures, likeness=self.lineup.likeness)
        return FittedReader.fit(differences, self.lineup.fit.take(chosen), signatures_of, self.system.noise)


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
