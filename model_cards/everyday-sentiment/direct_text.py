"""A sentence as the direct rewriter's backbone reads it, with the user's own string kept beside it."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from transformers import PreTrainedTokenizerBase

from .sentence_facts import ADDRESS
from .sentences import BLOB, CLITIC, LONGEST_SPELLED, NEEDLESS_SPACE

HANDLE, NUMBER = r"(?<!\w)[@#]\w+", r"\d+(?:[.,:/-]\d+)+\w*"
WORD_WITH_CLITIC = rf"[\w\u0300-\u036f]+(?: {CLITIC}|[-'’]\w+|\*+\w+)*"
UNIT = re.compile(
    rf"(?P<address>{ADDRESS})|(?P<unspelled>{BLOB})|(?P<handle>{HANDLE})|{NUMBER}|{WORD_WITH_CLITIC}|\S", re.IGNORECASE
)
#: A backbone garbles long strings, so it reads a plain word in their place, which it copies.
STAND_INS = {"address": "link", "handle": "someone", "unspelled": "something"}
SYMBOL_CATEGORIES = ("So", "Sk", "Mn", "Me", "Cc", "Cf", "Cs", "Co", "Cn")  # emoji, their joiners, and the like
STRAIGHT_QUOTES = str.maketrans("’\u2018“”", "''\"\"")


class Unit(NamedTuple):
    """A word, an address or a mark."""

    gap: str  # the spacing before it
    typed: str
    read: str  # by the backbone; empty for what it does not see, such as an emoji
    stands_in: bool = False

    @property
    def is_word(self) -> bool:
        return self.read[:1].isalnum()


class Change(NamedTuple):
    """Places among the units that were read: those taken out of the old sentence, and those put in from the new."""

    removed: range
    added: range


@dataclass
class ReadSentence:
    units: list[Unit]
    ending: str  # the spacing after the last unit
    keep_casing: bool
    opens_with_name: bool

    @property
    def seen(self) -> list[Unit]:
        return [unit for unit in self.units if unit.read]

    @property
    def keys(self) -> list[str]:
        """What decides whether a unit stayed."""
        return [unit.read.lower() if self.keep_casing else unit.read for unit in self.seen]

    def reading(self) -> tuple[str, list[int]]:
        """The backbone's input, and where in it each unit that it sees ends."""
        text, ends, spaced = "", [], False
        for unit in self.units:
            spaced = spaced or bool(unit.gap) or not unit.read
            if unit.read:
                joint = f"{text[-1:]} {unit.read}"
                needless = NEEDLESS_SPACE.match(joint, 1)
                text += (" " if text and spaced and not needless else "") + unit.read
                ends.append(len(text))
                spaced = False
        return text, ends

    def changes_to(self, new: "ReadSentence") -> list[Change]:
        steps = SequenceMatcher(None, self.keys, new.keys, autojunk=False).get_opcodes()
        return [Change(range(a, b), range(c, d)) for step, a, b, c, d in steps if step != "equal"]


class SentenceReader:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, lowercase: bool, keep_casing: bool) -> None:
        self.tokenizer, self.lowercase, self.keep_casing = tokenizer, lowercase, keep_casing

    def __call__(self, text: str) -> ReadSentence:
        lower = self.keep_casing and (self.lowercase or text.isupper())
        units, end = [], 0
        for match in UNIT.finditer(text):
            read, kind = match[0].replace(" ", "").translate(STRAIGHT_QUOTES), match.lastgroup
            read = read.lower() if lower else read
            if not (kind or self.can_spell(read)):
                read, kind = "", "unspelled" if read[0].isalnum() else None
            units.append(Unit(text[end : match.start()], match[0], STAND_INS[kind] if kind else read, bool(kind)))
            end = match.end()
        first = next((unit.typed for unit in units if unit.is_word and not unit.stands_in), "")
        return ReadSentence(units, text[end:], self.keep_casing, first.istitle() and is_name(self.tokenizer, first))

    def can_spell(self, unit: str) -> bool:
        """Without `<`, no text can pass for a special token."""
        if unit == "<" or len(unit) > LONGEST_SPELLED or unicodedata.category(unit[0]) in SYMBOL_CATEGORIES:
            return False
        return (unit.isascii() and unit.isalnum()) or is_in_vocabulary(self.tokenizer, unit)


@lru_cache(10_000)
def is_in_vocabulary(tokenizer: PreTrainedTokenizerBase, unit: str) -> bool:
    ids = tokenizer.encode(unit, add_special_tokens=False)
    return bool(ids) and tokenizer.unk_token_id not in ids


@lru_cache(10_000)
def is_name(tokenizer: PreTrainedTokenizerBase, word: str) -> bool:
    """A tokenizer has the commoner spelling in fewer pieces, or earlier in its vocabulary."""
    typed, lower = (tokenizer.encode(f" {form}", add_special_tokens=False) for form in (word, word.lower()))
    return (len(typed), typed) < (len(lower), lower)
