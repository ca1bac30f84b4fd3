"""Makes up texts in which the same names stand for people, and for firms, tools, places and diseases."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from random import Random

from .name_supply import NameSupply
from .rare_words import RareWords, acronym
from .templates import FIRST_NAME, FULL_NAME, HANDLE, LAST_NAME

KIND = re.compile(r"\{(\w+)\}")
PEOPLE = {"name": FULL_NAME, "first_name": FIRST_NAME, "last_name": LAST_NAME, "handle": HANDLE}
THINGS, KEPT_SHARE = ("employer", "named_tool", "tool", "disease", "proper"), 0.15


@cache
def phrases() -> dict[str, list[str]]:
    choices: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("resources", "grammar.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            current = choices[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            current += line.replace("\\n", "\n").split(" / ")
    return choices


class Grammar:
    """`proper_nouns` are the names of things in the user's texts. The phrases to `keep` often stand for one."""

    def __init__(
        self, names: NameSupply, rare_words: RareWords, proper_nouns: Sequence[str] = (), keep: Sequence[str] = ()
    ) -> None:
        self.keep = keep
        self.fillers: dict[str, Callable[[Random], str]] = {
            "S": names.surname_of_thing,
            "F": names.first_name_of_thing,
            "term": rare_words.word,
            "word": lambda rng: rng.choice(rare_words.known),
            "agent": rare_words.agent_noun,
            "acronym": acronym,
            "proper": lambda rng: rng.choice(proper_nouns) if proper_nouns else self.template("firm", rng),
            "year": lambda rng: str(rng.randint(1985, 2026)),
            "n": lambda rng: str(rng.randint(2, rng.choice([9, 30, 90]))),
            "digits": lambda rng: str(rng.randint(100, 999)),
        }

    def template(self, kind: str, rng: Random) -> str:
        if kind in PEOPLE:
            return PEOPLE[kind]
        if self.keep and kind in THINGS and rng.random() < KEPT_SHARE:
            return rng.choice(self.keep)
        if kind in self.fillers:
            return self.fillers[kind](rng)
        return KIND.sub(lambda inner: self.template(inner[1], rng), rng.choice(phrases()[kind]))
