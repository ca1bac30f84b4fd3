"""Finds a name that the user gave, in whatever form the text has it. No model is needed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import regex

from . import english
from .addresses import Spellings, glued_mentions
from .contacts import Address, find_contacts
from .context import (
    is_initial,
    is_word_too,
    name_words,
    opens_another_name,
    stands_for_person,
    whole_names,
    with_initials,
)
from .mentions import Mention, NamePlace
from .names import known_first_names, ordinary_words
from .plain import PlainText
from .spans import Spans
from .tokens import UNSPACED_SCRIPTS, Tokens, lower_form, name_key

UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{Hangul}}]")
NAME_WORD = regex.compile(r"[\p{L}\p{M}\d]+(?:['’][\p{L}\p{M}]+)*")
ASIDE = regex.compile(r"\(?\b(?:she|he|they)/\w+(?:/\w+)?\)?|<[^<>]*@[^<>]*>", regex.IGNORECASE)


def split_name(name: str) -> tuple[str, str]:
    """The first name and the rest, of "Dr. Ann Lee", "Bob Ray, Jr." or "van Doornik, Pieter". Either may be empty."""
    sides = [side.split() for side in ASIDE.sub("", PlainText(name).text).split(",")]
    sides = [side for place, side in enumerate(sides) if not (place and all(map(is_suffix, side)))]
    for side in sides:
        while len(side) > 1 and name_key(side[0]) in english.SURNAME_TITLES | {"sir", "dame"}:
            del side[0]
        while len(side) > 1 and is_suffix(side[-1]):
            del side[-1]
    if len(sides) > 1:
        return " ".join(word for side in sides[1:] for word in side), " ".join(sides[0])
    words = sides[0]
    if len(words) > 1 and words[0].isupper() and len(name_key(words[0])) > 2 and not words[-1].isupper():
        return " ".join(words[1:]), words[0]  # "OKAFOR Ann"
    return " ".join(words[:1]), " ".join(words[1:])


def is_suffix(word: str) -> bool:
    return name_key(word) in english.GENERATIONS | english.DEGREES


@dataclass(frozen=True)
class GivenName:
    """`roles` says of each word's key whether it is a first name. `written` is the name as the user gave it."""

    roles: Mapping[str, bool]
    written: str = ""

    @classmethod
    def parse(cls, name: str) -> "GivenName":
        first, rest = map(NAME_WORD.findall, split_name(name))
        roles = dict.fromkeys(map(name_key, first), True)
        for place, word in enumerate(rest, 1):
            key = name_key(word)
            if place == len(rest) or key not in english.PARTICLES:
                is_middle = place == 1 < len(rest) and "," not in name and "-" not in name
                roles.setdefault(key, is_middle and key in known_first_names())
        roles = {key: role for key, role in roles.items() if len(key) > 1 and not key.isdigit()}
        return cls(roles, PlainText(name).text)

    @cached_property
    def spellings(self) -> Spellings:
        """Müller is also Mueller, O'Neill also Neill, and van Doornik also vandoornik."""
        spellings = {key: (key, is_first) for key, is_first in self.roles.items()}
        particles = ""
        for word in map(lower_form, NAME_WORD.findall(self.written)):
            if (key := name_key(word)) in self.roles:
                others = (word.translate(UMLAUTS), regex.sub(r"^\w'", "", word), particles + word)
                spellings = {name_key(other): spellings[key] for other in others if len(other) > 2} | spellings
            particles = particles + word if key in english.PARTICLES and key not in self.roles else ""
        return spellings

    def word_mentions(self, text: Tokens, skipped: set[int]) -> list[range]:
        """The whole name is always one. A part of it is judged where it stands."""
        marked = set(self.marked_words(text)) - skipped
        is_cased = not text.uncased and any(map(text.capital, marked))
        lowered = {index for index in marked if is_cased and text.word(index) in ordinary_words()}
        lowered -= {index for index in lowered if text.hyphen(index - 1) and index - 2 in marked}  # Jae-sung
        runs = whole_names(text, lowered)
        in_full = {index for run in runs if len(run) > 1 and not text.word(run.stop).isalpha() for index in run}
        runs = self.bridged(text, whole_names(text, marked - (lowered - in_full)))
        found, is_named_in_full = set[int](), any(len(name_words(text, run)) > 1 for run in runs)
        for run in runs:
            mention = self.widened(text, run)
            glued = any(name_key(text.word(run.stop)).startswith(each) for each in self.spellings if len(each) > 2)
            is_first_line = run.start == 0 and text.word(run.stop) in ("", "\n")
            is_first = bool(self.is_first(text, run.start))
            if is_named_in_full and len(mention) == 1 and opens_another_name(text, run.start, is_first):
                continue
            if len(mention) > 1 or glued or is_first_line or stands_for_person(text, run.start, is_first):
                found.update(mention)
        return merged(found)

    def marked_words(self, text: Tokens) -> Iterator[int]:
        keys, spellings = text.keys, self.spellings
        for index, key in enumerate(keys):
            if key in spellings:
                yield index
            elif not key and text.hyphen(index) and keys[index - 1] + keys[index + 1] in spellings:  # Min-jun
                yield from (index - 1, index + 1)

    def is_first(self, text: Tokens, index: int) -> bool | None:
        return self.spellings.get(text.keys[index], ("", None))[1]

    def bridged(self, text: Tokens, runs: list[range]) -> list[range]:
        """Across the comma of "Lee, Ann", and across middle names that the user did not give."""
        joined: list[range] = []
        for run in runs:
            between = range(joined[-1].stop if joined else -9, run.start)
            if len(between) <= 3:
                roles = [self.is_first(text, index) for index in (between.start - 1, run.start)]
                words = [text.word(index) for index in between]
                is_filed = words == [","] and roles == [False, True]
                is_filed = is_filed and not any(self.is_first(text, each) for each in joined[-1])
                is_middle = all(word[0].isupper() or word.lower() in english.PARTICLES or word == "-" for word in words)
                if is_filed or (is_middle and roles == [True, False]):
                    joined[-1] = range(joined[-1].start, run.stop)
                    continue
            joined.append(run)
        return joined

    def widened(self, text: Tokens, run: range) -> range:
        """With its particles, its initials, the other half of a double name, and a nickname before the surname."""
        start, stop = run.start, run.stop
        written = set(map(name_key, NAME_WORD.findall(self.written)))
        while text.low(start - 1) in english.PARTICLES & written and run.start - start < 3:
            start -= 1
        is_surname = self.is_first(text, run.start) is False
        before = text.low(start - 1)
        if is_surname and text.capital(start) and text.capital(start - 1) and len(run) == 1:
            is_word = before in ordinary_words() or before in english.TITLES
            is_nickname = before in known_first_names() and not is_word
            start -= is_nickname or (is_initial(text, start - 1) and any(key[0] == before for key in self.roles))
        if len(name_words(text, run)) > 1:
            if text.hyphen(stop) and text.word(stop + 1).istitle() and text.low(stop + 1) not in ordinary_words():
                stop += 2
            suffix = stop + (text.word(stop) == ",")
            stop = suffix + 1 if text.low(suffix) in english.GENERATIONS & written else stop
        elif is_word_too(text.keys[run.start]) and text.word(stop + 1) != ".":
            return range(with_initials(text, range(start, stop)).start, stop)  # "Ruby C" may be two skills
        return with_initials(text, range(start, stop))

    def unspaced_mentions(self, text: str) -> Iterator[Mention]:
        """In a script that puts no space around a name, it is looked for letter by letter."""
        if UNSPACED.search(self.written):
            words = self.written.replace(",", " ").split()
            forms = {" ".join(words), "".join(words), "".join(words[::-1]), *(word for word in words if len(word) > 1)}
            for match in regex.finditer("|".join(map(regex.escape, sorted(forms, key=len, reverse=True))), text):
                start, end = match.span()
                yield Mention(start, end, "full", (NamePlace(start, end, name_key(words[0]), True),))

    def left_in(self, text: str) -> list[str]:
        """The keys of those parts that `text` has as a person's name."""
        tokens = Tokens(PlainText(text).text)
        contacts, addresses = find_contacts(tokens.text)
        words = [index for each in self.word_mentions(tokens, tokens_in(tokens, addresses)) for index in each]
        glued = glued_mentions(tokens, self.spellings, addresses, contacts, Spans(()))
        left = [self.spellings[tokens.keys[index]][0] for index in words if tokens.keys[index] in self.spellings]
        left += [place.key for mention in (*glued, *self.unspaced_mentions(tokens.text)) for place in mention.places]
        return list(dict.fromkeys(left))


def merged(indices: set[int]) -> list[range]:
    starts, stops = (sorted(index for index in indices if index + step not in indices) for step in (-1, 1))
    return [range(start, stop + 1) for start, stop in zip(starts, stops, strict=True)]


def tokens_in(text: Tokens, addresses: list[Address]) -> set[int]:
    spans = Spans(address[:2] for address in addresses)
    return {index for index, span in enumerate(text.spans if addresses else ()) if spans.overlap(*span)}


def name_left(text: str, name: str) -> list[str]:
    """The parts of `name` that `text` has as a person's name, in lower case and without accents."""
    return GivenName.parse(name).left_in(text)
