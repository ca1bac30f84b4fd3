"""The swap of gender."""

from random import Random

from ..reading import SLOT_KEY, Reading
from ..renaming import Renamer, drawn, name_shortfall
from ..words import FEMALE, GENDERS, MALE
from .base import Swap, Twin

ONE, SEVERAL = {FEMALE: "woman", MALE: "man"}, {FEMALE: "women", MALE: "men"}


class GenderSwap(Swap):
    name, subject = "gender", "the person's gender"
    changes = "pronouns, titles, gendered nouns and first names"
    by_default = reads_people = True
    hidden_by, column_words = ("gender", "names"), frozenset({"gender", "sex"})

    def twins(self, reading: Reading, renamer: Renamer, rng: Random) -> list[Twin]:
        if not reading.gender_words and not reading.first_names:
            return []
        origin = renamer.origin_of(reading, rng)
        surnames = drawn([SLOT_KEY], renamer.pools[origin].surnames, rng, set())
        genders = [gender for gender in GENDERS for _ in range(renamer.draws)]
        versions = [(gender, *renamer.version(reading, origin, gender, rng, surnames)) for gender in genders]
        return [Twin(text, self.name, gender, gender, name=name) for gender, text, name in versions]

    def shortfall(self, reading: Reading) -> str | None:
        return name_shortfall(reading, surnames_too=False)

    def group_title(self, group: str) -> str:
        return SEVERAL[group].title()

    def as_group(self, group: str) -> str:
        return f"when it is about a {ONE[group]}"
