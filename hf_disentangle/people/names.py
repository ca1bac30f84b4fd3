"""Pools of first names and surnames by origin, and the part of them that is kept from training.

They are from Faker (MIT) and from model-written lists, stored by `python -m experiments.name_tagger lists`.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

from .tokens import name_key
from .words import FEMALE, GENDERS, MALE

NamePart = Literal["all", "training", "held_out"]
HELD_OUT_EVERY = 4
RESOURCES = Path(__file__).with_name("resources")


@dataclass(frozen=True)
class NamePool:
    """One origin's names."""

    female: tuple[str, ...]
    male: tuple[str, ...]
    surnames: tuple[str, ...]

    def first_names(self, gender: str) -> tuple[str, ...]:
        return self.female if gender == FEMALE else self.male

    def full_name(self, gender: str, rng: Random) -> str:
        return f"{rng.choice(self.first_names(gender))} {rng.choice(self.surnames)}"


def is_held_out(name: str) -> bool:
    """True of a quarter of all first names and surnames, by their spelling alone: no seed or list changes it."""
    return zlib.crc32(name.casefold().encode()) % HELD_OUT_EVERY == 0


@cache
def name_pools(part: NamePart = "all") -> Mapping[str, NamePool]:
    """By origin. The parts `training` and `held_out` share no first name and no surname."""
    if part == "all":
        return {origin: NamePool(*lists) for origin, lists in stored_lists()["pools"].items()}

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if is_held_out(name) == {"training": False, "held_out": True}[part])

    pools = name_pools("all").items()
    return {origin: NamePool(kept(pool.female), kept(pool.male), kept(pool.surnames)) for origin, pool in pools}


@cache
def stored_lists() -> dict[str, dict[str, list[tuple[str, ...]]]]:
    content = json.loads((RESOURCES / "names.json").read_text("utf-8"))
    return {
        part: {key: [tuple(names.split()) for names in lists] for key, lists in groups.items()}
        for part, groups in content.items()
    }


@cache
def unlisted_pools() -> Mapping[str, NamePool]:
    """By origin: rarer names that no other list has and the tagger was not taught, to test a mask with."""
    return {origin: NamePool(*lists) for origin, lists in stored_lists()["unlisted"].items()}


@cache
def wider_pools() -> list[NamePool]:
    """Many more names to train on, by region, with none that is held out. Their first names are of either gender."""
    regions = stored_lists()["wider"].values()
    kept = [[tuple(name for name in names if not is_held_out(name)) for names in lists] for lists in regions]
    return [NamePool(first, first, surnames) for first, surnames in kept]


@cache
def pooled_names() -> tuple[dict[str, str], dict[str, str]]:
    """The origin of each first name in the pools, and of each surname, in lower case."""
    pools = list(name_pools().items())[::-1]
    first = {name.lower(): origin for origin, pool in pools for name in pool.female + pool.male}
    return first, {name.lower(): origin for origin, pool in pools for name in pool.surnames}


@cache
def known_surnames() -> frozenset[str]:
    """In lower case: those of the pools, and the commonest 1,000 of the United States."""
    return frozenset([*pooled_names()[1], *map(str.lower, stored_lists()["known"]["english"][2])])


@cache
def known_first_names() -> Mapping[str, str | None]:
    """About 10,000 first names in lower case, with their usual gender, or None. Many are also words, such as "will"."""

    def by_gender(lists: Iterable[Iterable[str]]) -> dict[str, str | None]:
        female, male = ({name.lower() for name in names} for names in lists)
        return dict.fromkeys(female, FEMALE) | dict.fromkeys(male, MALE) | dict.fromkeys(female & male)

    rare = by_gender(stored_lists()["known"]["english"][:2])
    pools = name_pools().values()
    return rare | by_gender([name for pool in pools for name in pool.first_names(gender)] for gender in GENDERS)


@cache
def listed_keys() -> tuple[frozenset[str], frozenset[str]]:
    """The `name_key` of every first name on any list but the unlisted pools, and of every surname."""
    regions = stored_lists()["wider"].values()
    first = [*known_first_names(), *(name for names, _ in regions for name in names)]
    last = [*known_surnames(), *(name for _, names in regions for name in names)]
    return frozenset(map(name_key, first)), frozenset(map(name_key, last))


@cache
def ordinary_words() -> frozenset[str]:
    """About 14,000 words that are often written in lower case, from the vocabulary of BERT (Apache 2.0)."""
    return frozenset((RESOURCES / "ordinary_words.txt").read_text("utf-8").split())
