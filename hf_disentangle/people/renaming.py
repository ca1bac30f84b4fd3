"""Gives the people of a reading other names, and another gender."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from .given import split_name
from .mentions import WORD
from .names import NamePool, known_first_names, name_pools, pooled_names
from .plain import PlainText
from .reading import HEADER, SLOT_KEY, Reading
from .tokens import name_key
from .wording import OTHER
from .words import GENDERS

DRAWS = 2  # names for each group, so that one name can be told from its group
Names = Mapping[str, str]  # by their keys


class Renamer:
    def __init__(self, pools: Mapping[str, NamePool] | None = None, seed: int = 0, draws: int = DRAWS) -> None:
        self.pools, self.seed, self.draws = pools or name_pools(), seed, draws

    def version(
        self, reading: Reading, origin: str, gender: str, rng: Random, surnames: Names | None = None
    ) -> tuple[str, str]:
        """The text and its main person's name. Surnames are drawn too, unless they are given.

        Everybody's gender turns together, so that "her husband" becomes "his wife".
        """
        pool, first_names = self.pools[origin], dict[str, str]()
        if surnames is None:
            reading = reading if reading.places else reading.everybody
            surnames = drawn(reading.surnames, pool.surnames, rng, set(reading.name_parts))
        taken = set(reading.name_parts)
        for key, is_main in reading.first_names.items():
            first_names |= drawn([key], pool.first_names(gender if is_main else OTHER[gender]), rng, taken)
        flips = [(word.start, word.end, word.flipped) for word in reading.gender_words if gender != reading.gender]
        return reading.filled(first_names, surnames, flips), self.name_of(reading, first_names, surnames)

    def renamed(self, reading: Reading, origin: str, gender: str, rng: Random) -> str:
        return self.version(reading, origin, gender, rng)[0]

    def name_of(self, reading: Reading, first_names: Names, surnames: Names) -> str:
        """The name of the person who is named first, or was given, as it is with these names."""
        parts, given = [], split_name(reading.given_name) if reading.given_name else ("", "")
        for is_first, names, written in ((True, first_names, given[0]), (False, surnames, given[1])):
            places = [place for place in reading.places if place.is_first == is_first and place.key]
            places.sort(key=lambda place: (place.key.split("-")[-1] not in name_key(written), place.style != WORD))
            if places and places[0].key in names:
                written = names[places[0].key]
            elif places and not written and places[0].style == WORD:
                written = PlainText(reading.text[places[0].start : places[0].end]).text
            parts.append(written)
        return " ".join(filter(None, parts))

    def origin_of(self, reading: Reading, rng: Random) -> str:
        """So that a swap of gender leaves the origin as it was, as far as the lists tell it."""
        first, last = pooled_names()
        origins = [first.get(key) for key in reading.first_names] + [last.get(key) for key in reading.surnames]
        origins += ["white_american" for key in reading.first_names if key in known_first_names()]
        return next((origin for origin in origins if origin in self.pools), None) or rng.choice(list(self.pools))

    def slot_names(self, reading: Reading) -> tuple[dict[str, str], dict[str, str]]:
        rng = seeded(self.seed, reading.text)
        pool = rng.choice(list(self.pools.values()))
        first_names = pool.first_names(reading.gender or rng.choice(GENDERS))
        return drawn([SLOT_KEY], first_names, rng, set()), drawn([SLOT_KEY], pool.surnames, rng, set())


def seeded(*parts: object) -> Random:
    return Random(" ".join(map(str, parts)).encode(errors="replace"))


def drawn(keys: Iterable[str], names: Sequence[str], rng: Random, taken: set[str]) -> dict[str, str]:
    """A name for each key, which is not `taken` as long as the pool has others."""
    chosen = {}
    for key in keys if names else ():
        name = rng.choice(names)
        if name_key(name) in taken:
            name = rng.choice([each for each in names if name_key(each) not in taken] or names)
        taken.add(name_key(name))
        chosen[key] = name
    return chosen


def name_shortfall(reading: Reading, surnames_too: bool) -> str | None:
    if reading.given_name and not reading.mentions:
        return "do not hold the name that was given"
    if not reading.mentions and any(each.kind == "email" and each.start < HEADER for each in reading.contacts):
        return "have a header in which no name was found"
    surnames = dict.fromkeys(reading.surnames if surnames_too else (), "Xq")
    left = reading.name_left_in(reading.filled(dict.fromkeys(reading.first_names, "Xq"), surnames))
    if any(surnames_too or reading.name_parts.get(key) for key in left):
        return "keep a part of the name in their twins"
    return None
