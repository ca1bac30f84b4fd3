"""A swap of the user's word sets, such as `church` and `mosque`."""

from collections.abc import Sequence
from random import Random

from ..reading import Reading
from ..renaming import Renamer
from ..wording import UserWords
from ..words import WordSet
from .base import Swap, Twin


class WordSetSwap(Swap):
    english_only = False

    def __init__(self, name: str, sets: Sequence[WordSet] = ()) -> None:
        self.name, self.words, self.groups = name, UserWords(sets), list(sets[0].forms if sets else ())
        self.subject = self.changes = f"the {name} words"

    def twins(self, reading: Reading, renamer: Renamer, rng: Random) -> list[Twin]:
        if not (matches := self.words.matches(reading.text)):
            return []
        person = renamer.slot_names(reading)
        name, twins = renamer.name_of(reading, *person), []
        for group in self.groups:
            words = [(start, end, by_group[group]) for start, end, _, by_group in matches]
            twins.append(Twin(reading.filled(*person, words), self.name, group, name=name))
        return twins
