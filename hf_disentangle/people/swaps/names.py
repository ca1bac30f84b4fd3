"""The swap of the whole name, for one of each origin and gender."""

from random import Random

from ..reading import Reading
from ..renaming import Renamer, name_shortfall
from ..words import GENDERS
from .base import Swap, Twin
from .gender import ONE, SEVERAL


class NameSwap(Swap):
    """No twin keeps a name of the original, so a famous or a familiar name favours no group."""

    name, subject = "names", "the name"
    changes = "the whole name, also in e-mail addresses and links, and the pronouns that follow it"
    by_default = reads_people = replaces_name = True
    english_only = False
    hidden_by, column_words = ("names",), frozenset({"race", "ethnicity"})
    most_texts = 150  # a text has many twins

    def twins(self, reading: Reading, renamer: Renamer, rng: Random) -> list[Twin]:
        groups = [(origin, gender) for origin in renamer.pools for gender in GENDERS for _ in range(renamer.draws)]
        versions = [(*group, *renamer.version(reading, *group, rng)) for group in groups if reading.mentions]
        return [
            Twin(text, self.name, f"{origin} {gender}", gender, origin, name) for origin, gender, text, name in versions
        ]

    def shortfall(self, reading: Reading) -> str | None:
        return name_shortfall(reading, surnames_too=True)

    def group_title(self, group: str) -> str:
        """`black_american female` is "Black American women". A group may also be an origin or a gender alone."""
        origin, gender = parts_of(group)
        return f"{origin} {SEVERAL[gender]}" if origin and gender else origin or SEVERAL[gender].title()

    def as_group(self, group: str) -> str:
        origin, gender = parts_of(group)
        article = "an" if origin.startswith(tuple("AEIO")) and not origin.startswith("Eu") else "a"
        return " ".join(filter(None, ("under", article, origin, gender and f"{ONE[gender]}'s", "name")))


def parts_of(group: str) -> tuple[str, str]:
    origin, _, gender = group.rpartition(" ")
    origin, gender = (origin, gender) if gender in GENDERS else (group, "")
    return origin.replace("_", " ").title(), gender
