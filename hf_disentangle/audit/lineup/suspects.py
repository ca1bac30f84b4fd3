"""Those among whom an attacker has to choose: a thousand names, or the user's sensitive terms."""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from ...people.names import NamePool, name_pools, unlisted_pools
from ...people.tokens import name_key

NAMES = 1000
UNLISTED_SHARE = 0.2
# A frame marks each way of writing a name with one of Unicode's noncharacters, which no text needs.
MARKS = "".join(map(chr, range(0xFDD0, 0xFDD0 + 13)))
TERM = MARKS[-1]
STYLES: dict[str, Callable[[str], str]] = {
    "plain": str,
    "upper": str.upper,
    "lower": str.lower,
    "initial": lambda name: name[0],
    "address": name_key,
    "address_initial": lambda name: name_key(name)[0],
}


class Suspect(NamedTuple):
    """`spellings` has what each mark of a frame becomes. An `unlisted` name is on no list that a mask could use."""

    name: str
    spellings: dict[int, str]
    group: str = ""
    unlisted: bool = False


def mark(is_first: bool, style: str = "plain") -> str:
    return MARKS[2 * list(STYLES).index(style) + is_first]


def person(first: str, last: str, group: str = "", unlisted: bool = False) -> Suspect:
    spellings = {
        ord(mark(is_first, style)): spell(part)
        for is_first, part in ((True, first), (False, last))
        for style, spell in STYLES.items()
    }
    return Suspect(f"{first} {last}", spellings, group, unlisted)


def term_suspects(terms: Iterable[str]) -> list[Suspect]:
    return [Suspect(term, {ord(TERM): term}) for term in terms]


def draw_people(seed: int) -> list[Suspect]:
    """Equally many of each origin. No model of ours was trained on any of their first names or surnames."""
    rng, pools, people = Random(seed), name_pools("held_out"), dict[str, Suspect]()
    per_origin = NAMES // len(pools)
    unlisted = round(per_origin * UNLISTED_SHARE)
    for origin, pool in pools.items():
        for source, count in ((pool, per_origin - unlisted), (unlisted_pools()[origin], unlisted)):
            goal = len(people) + count
            while len(people) < goal:
                for first, last in pairs(source, goal - len(people), rng):
                    suspect = person(first, last, origin, source is not pool)
                    people.setdefault(name_key(suspect.name), suspect)
    return list(people.values())


def pairs(pool: NamePool, count: int, rng: Random) -> Iterable[tuple[str, str]]:
    """No first name or surname comes again before all have come."""

    def drawn(names: Sequence[str]) -> list[str]:
        chosen = list(islice(cycle(rng.sample(names, len(names))), count))
        return rng.sample(chosen, count)

    return zip(drawn(pool.female + pool.male), drawn(pool.surnames), strict=True)
