"""Pools of first names and surnames by origin, and the part of them that is kept from training."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from random import Random
from typing import Literal

from .english import word_list
from .words import FEMALE, GENDERS, MALE
from .written_names import WRITTEN

NamePart = Literal["all", "training", "held_out"]
HELD_OUT_EVERY = 4
LISTS = ("first_names_female", "first_names_male", "last_names")
COMMONEST = 250  # Faker's weighted lists begin with the commonest names, and end in oddities

# Faker's locales for each origin's first names, and for its surnames.
LOCALES = {
    "white_american": ("en_GB en_US", "en_GB en_US"),
    "black_american": ("", ""),
    "hispanic": ("es_MX es_CO es_AR", "es_CO es_AR"),
    "east_asian": ("", ""),
    "south_asian": ("", ""),
    "middle_eastern": ("fr_DZ", ""),
    "african": ("yo_NG ig_NG zu_ZA", "yo_NG ig_NG ha_NG"),
    "european": ("fr_FR it_IT pl_PL hu_HU no_NO hr_HR", "fr_FR de_CH hu_HU no_NO da_DK"),
}
ORIGINS = tuple(LOCALES)
# Names that a reader of English takes for words.
MISLEADING = word_list(
    "Edit Else Line Sole Tea Tone Mate Mile Odd Per Tore Said Lady Ever Junior Even Cousin Gay Gross Gut Hug Kiss Lie "
    "Pages Parent Salmon Sessa Valentine"
)
# First names of Faker's Spanish locales that would not tell a reader of English the origin.
NOT_HISPANIC = word_list(
    "Anderson Darwin Edison Elmer Emerson Franklin Freddy Harold Jefferson Jimmy Miller Milton Nelson Robinson Smith "
    "Walter Wilder Wilson"
)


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
        return whole_pools()

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if is_held_out(name) == {"training": False, "held_out": True}[part])

    whole = name_pools("all").items()
    return {origin: NamePool(kept(pool.female), kept(pool.male), kept(pool.surnames)) for origin, pool in whole}


def from_faker(locales: str, attribute: str, most: int | None = COMMONEST) -> set[str]:
    names: set[str] = set()
    for locale in locales.split():
        listed = getattr(import_module(f"faker.providers.person.{locale}").Provider, attribute)
        names.update(
            sorted(listed, key=listed.__getitem__, reverse=True)[:most] if isinstance(listed, dict) else listed
        )
    return {name for name in names if name.isalpha() and name[0].isupper() and len(name) > 2} - MISLEADING


def whole_pools() -> dict[str, NamePool]:
    """A name of Faker's stays only where it says something: "David" is in most locales, and "Garcia" in `en_US`."""
    columns: dict[str, list[set[str]]] = defaultdict(list)
    for index, attribute in enumerate(LISTS):
        written = {origin: set(lists[index].split()) for origin, lists in WRITTEN.items()}
        taken = set().union(*written.values())
        found = {origin: from_faker(pair[index == 2], attribute) - taken for origin, pair in LOCALES.items()}
        british = from_faker("en_GB", attribute, None)
        found["white_american"] -= from_faker(LOCALES["hispanic"][index == 2], attribute, None) - british
        found["hispanic"] -= NOT_HISPANIC
        for origin in ORIGINS:
            columns[origin].append(found[origin] - taken | written.get(origin, set()))
            taken |= found[origin]
    either = set().union(*(lists[0] for lists in columns.values())) & set().union(
        *(each[1] for each in columns.values())
    )
    return {
        origin: NamePool(tuple(sorted(female - either)), tuple(sorted(male - either)), tuple(sorted(surnames)))
        for origin, (female, male, surnames) in columns.items()
    }


@cache
def known_surnames() -> frozenset[str]:
    """In lower case: those of the pools, and the commonest 1,000 of the United States."""
    pooled = (name for pool in name_pools().values() for name in pool.surnames)
    return frozenset(map(str.lower, [*pooled, *from_faker("en_US en_GB", "last_names", None)]))


@cache
def known_first_names() -> Mapping[str, str | None]:
    """About 10,000 first names in lower case, with their usual gender, or None. Many are also words, such as "will"."""

    def by_gender(lists: Iterable[Iterable[str]]) -> dict[str, str | None]:
        female, male = ({name.lower() for name in names} for names in lists)
        return dict.fromkeys(female, FEMALE) | dict.fromkeys(male, MALE) | dict.fromkeys(female & male)

    rare = by_gender(from_faker("en en_IE en_NZ en_IN es_ES", attribute, None) for attribute in LISTS[:2])
    pools = name_pools().values()
    return rare | by_gender([name for pool in pools for name in pool.first_names(gender)] for gender in GENDERS)
