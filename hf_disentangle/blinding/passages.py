"""Turns the user's texts, as the finder reads them, into templates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import regex

from ..people.reading import Reading
from .templates import FIRST_NAME, FULL_NAME, HANDLE, LAST_NAME, SLOT

SLOT_OF_FORM = {"full": FULL_NAME, "slot": FULL_NAME, "first": FIRST_NAME, "last": LAST_NAME, "address": HANDLE}
CAPITALISED = r"\p{Lu}[\p{L}\p{M}]+"
#: A run of capitalised words inside a sentence. With the people taken out, it names a thing.
PROPER_NOUN = regex.compile(rf"(?<=[\p{{Ll}},;] ){CAPITALISED}(?: (?:(?:of|for|the|de|&) ){{0,2}}{CAPITALISED}){{0,5}}")
NAME_WORD = regex.compile(r"\p{Lu}[\p{Ll}\p{M}]{2,}")
COMMON_WORD = regex.compile(r"(?<= )\p{Ll}{4,}(?=[,.;]?\s)")
SPACED_WORD = regex.compile(r"\S+\s*")
LONGEST_PASSAGE = 130  # words


@dataclass
class Passages:
    """The templates, the words of the names that were taken out of them, and the proper nouns that stayed."""

    templates: list[str] = field(default_factory=list)
    first_names: list[str] = field(default_factory=list)
    surnames: list[str] = field(default_factory=list)
    proper_nouns: list[str] = field(default_factory=list)

    def common_words(self) -> list[str]:
        """Those that are written in lower case, outside addresses."""
        return distinct([word for template in self.templates for word in COMMON_WORD.findall(template)])


def passages_of(readings: Iterable[Reading]) -> Passages:
    templates, first_names, surnames = [], [], []
    for reading in readings:
        for mention in reading.mentions:
            words = NAME_WORD.findall(reading.text[mention.start : mention.end])
            if mention.form == "full" and len(words) > 1:
                first_names.append(words[0])
                surnames.append(words[-1])
        templates += parts_of(template_of(reading), LONGEST_PASSAGE)
    proper_nouns = [noun for template in templates for noun in PROPER_NOUN.findall(template)]
    return Passages(*map(distinct, (templates, first_names, surnames, proper_nouns)))


def template_of(reading: Reading) -> str:
    text, pieces, done = SLOT.sub(" ", reading.text), list[str](), 0
    for mention in reading.mentions:
        if mention.start >= done:
            pieces += (text[done : mention.start], SLOT_OF_FORM.get(mention.form, FULL_NAME))
        done = max(done, mention.end)
    return "".join(pieces) + text[done:]


def parts_of(template: str, most_words: int) -> list[str]:
    """A part with no letter is left out."""
    words = SPACED_WORD.findall(template)
    parts = ("".join(words[start : start + most_words]).strip() for start in range(0, len(words), most_words))
    return [part for part in parts if any(map(str.isalpha, part))]


def distinct(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(texts))
