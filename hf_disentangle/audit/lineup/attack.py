"""All of the attackers, on one line-up and one system."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...data.matrices import unit_length
from .attackers import FittedReader, NameMatcher, fit_signatures, name_effects
from .encoders import ATTACKER, QUERY, System
from .rows import Lineup
from .scoring import Share, credit, share, strongest
from .similar_text import KNOWN_TEXT_SUSPECTS, SimilarText, known_text_credits

NAME, READER, PLAIN_READER, SIMILAR_TEXT, COMBINED = "name", "reader", "plain_reader", "similar_text", "combined"


@dataclass(frozen=True)
class Recovery:
    """How often the right one of `suspects` came first.

    `credits` has each attacker's for every test row, and `frames` the rows' texts. `has_copy` marks the rows of which
    the attacker knew a near copy. `known_text` is for someone who has the text itself, and fewer suspects.
    """

    best: Share
    suspects: int
    credits: dict[str, np.ndarray]
    frames: np.ndarray
    has_copy: np.ndarray
    known_text: Share | None
    is_unmoved: bool

    @property
    def chance(self) -> float:
        return 100 / self.suspects

    @property
    def known_text_suspects(self) -> int:
        return min(self.suspects, KNOWN_TEXT_SUSPECTS)

    @property
    def is_leak(self) -> bool:
        return self.best.low > self.chance

    @property
    def attackers(self) -> dict[str, Share]:
        return {name: share(credits, self.frames) for name, credits in self.credits.items()}

    @property
    def strongest_attacker(self) -> str:
        return max(self.attackers.items(), key=lambda pair: pair[1].value)[0]

    def among(self, rows: np.ndarray) -> Share | None:
        """The strongest attacker's reading on some of the test rows, which need not be the strongest on all."""
        credits = {name: each[rows] for name, each in self.credits.items()}
        return strongest(credits, self.frames[rows]) if rows.any() else None

    def to_json(self) -> dict[str, Any]:
        known_chance, on_copies = 100 / self.known_text_suspects, self.among(self.has_copy)
        return {
            **self.best.to_json(),
            "chance": self.chance,
            "suspects": self.suspects,
            "rows": len(self.frames),
            "strongest_attacker": self.strongest_attacker,
            "attackers": {name: each.to_json() for name, each in self.attackers.items()},
            "near_copies": on_copies and {"share": 100 * float(self.has_copy.mean()), **on_copies.to_json()},
            "known_text": self.known_text and {**self.known_text.to_json(), "chance": known_chance},
        }


def fit_reader(lineup: Lineup, system: System) -> FittedReader:
    names = name_vectors(lineup, system)[-1]
    names = unit_length(names - names.mean(0))
    vectors = system.attackers(lineup, lineup.fit)
    snippets = system.encoder(lineup.snippets, ATTACKER) if lineup.snippets else None
    signatures_of = partial(fit_signatures, likeness=(lineup.likeness + 2 * names @ names.T) / 3)
    return FittedReader.fit(vectors, lineup.fit, signatures_of, system.noise, snippets)


def name_vectors(lineup: Lineup, system: System) -> list[np.ndarray]:
    names = [suspect.name for suspect in lineup.suspects]
    return [system.encoder(names, use) for use in (ATTACKER, QUERY)]


def attack(
    lineup: Lineup,
    system: System,
    tries: int,
    known_texts: int,
    reader: FittedReader | None = None,
    plain_reader: FittedReader | None = None,
) -> Recovery:
    """`reader` is fitted here unless it is given. `plain_reader` was fitted to the model alone, on plain names, and
    is the stronger where a mask seldom misses a name, so that few of the masked rows teach anything.
    """
    stored, vectors, truth = system.stored(lineup), system.attackers(lineup, lineup.fit), lineup.test.suspects
    reader = reader or fit_reader(lineup, system)
    matcher = NameMatcher(name_vectors(lineup, system), vectors, lineup.fit)
    credits = {NAME: credit(matcher(stored), truth), READER: credit(reader(stored), truth)}
    if plain_reader:
        credits[PLAIN_READER] = credit(plain_reader(stored), truth)
    similar = SimilarText(lineup, system, stored, reader)
    credits[SIMILAR_TEXT], has_copy = similar.credits(tries), np.isin(np.arange(len(stored)), similar.rows)
    if has_copy.any() and not has_copy.all():
        credits[COMBINED] = np.where(has_copy, credits[SIMILAR_TEXT], credits[PLAIN_READER if plain_reader else READER])

    frames = np.arange(len(stored)) if lineup.are_forms else lineup.test.frames  # forms are all there, not a sample
    known = known_text_credits(lineup, system, stored, known_texts) if known_texts else None
    # Where no name moved any vector, the attackers' own texts show that nothing leaks as well as the others do.
    is_unmoved = not (name_effects(vectors, lineup.fit.frames).any() or name_effects(stored, lineup.test.frames).any())
    trials = len(np.union1d(lineup.fit.frames, frames)) if is_unmoved and not lineup.are_forms else None
    known_text = None if known is None else share(known, frames[: len(known)])
    best = strongest(credits, frames, trials)
    return Recovery(best, len(lineup.suspects), credits, frames, has_copy, known_text, is_unmoved)
