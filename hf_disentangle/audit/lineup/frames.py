"""A frame is one of the user's texts with the name taken out, so that any other can be put in."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex

from ...people.masking import NOBODY
from ...people.mentions import IN_ADDRESS, INITIAL, Mention, NamePlace
from ...people.reading import SLOT, Edit, Reading
from ...people.spans import Phrases
from .suspects import MARKS, TERM, Suspect, mark

FULL_NAME = f"{mark(True)} {mark(False)}"
ACCOUNT = f"{mark(True, 'address')}.{mark(False, 'address')}"
ADDRESS = f"{ACCOUNT}@example.com"
TERM_SLOT = regex.compile(r"\{(?i:term|word)\}")
ANY_MARK = regex.compile(f"[{MARKS}]")


class Frame(NamedTuple):
    """`person` is the name that a mask can be told, in a frame whose suspects are not people."""

    wording: str
    person: str | None = None

    def filled(self, suspect: Suspect) -> str:
        return self.wording.translate(suspect.spellings)


def without_marks(text: str) -> str:
    return ANY_MARK.sub("", text)


def name_frame(reading: Reading) -> Frame:
    """The person is named in full at least once. Words such as "she" stay, so that only the name tells who it is."""
    mentions = mentions_of_person(reading)
    edits = [(each.start, each.end, written(each, reading.text)) for each in mentions]
    in_words = [index for index, each in enumerate(mentions) if not is_in_address(each)]
    if in_words and not any(is_full_name(edits[index][2]) for index in in_words):
        edits[in_words[0]] = (*edits[in_words[0]][:2], FULL_NAME)
    return Frame(reading.edited(edits + without_others(reading, mentions)))


def address_frame(reading: Reading) -> Frame:
    """With the person's name in an e-mail address, and nowhere else but in the addresses that the text had."""
    mentions, replacements = mentions_of_person(reading), iter([ADDRESS])
    edits = without_others(reading, mentions)
    for each in mentions:
        new = written(each, reading.text) if is_in_address(each) else next(replacements, NOBODY)
        edits.append((each.start, each.end, new))
    return Frame(reading.edited(edits))


def without_others(reading: Reading, mentions: list[Mention]) -> list[Edit]:
    """An attacker who was drawn to another name in the text would count as wrong, though it had read a name."""
    return [(each.start, each.end, NOBODY) for each in reading.mentions if each not in mentions]


def term_frame(text: str, terms: Phrases, person: str | None) -> Frame | None:
    """Of a text with a `{term}` slot or with one of the terms. Of several terms, the first is the one to tell."""
    if TERM_SLOT.search(text):
        return Frame(TERM_SLOT.sub(TERM, text), person)
    if found := list(terms.find(text)):
        return Frame(Reading(text).edited((*each[:2], TERM) for each in found if each[2] == found[0][2]), person)
    return None


def mentions_of_person(reading: Reading) -> list[Mention]:
    """The slots, or else each mention of the person who is named most often."""
    if slots := [each for each in reading.mentions if each.form == "slot"]:
        return slots
    mentions = [each for each in reading.mentions if each.main and each.places]
    mentions = mentions or [each for each in reading.mentions if each.places]
    if reading.given_name:
        return mentions
    counts = Counter(place.key for each in mentions for place in each.places)
    fullest = max(mentions, key=lambda each: (max(counts[place.key] for place in each.places), each.form == "full"))
    keys = {place.key for place in fullest.places}
    return [each for each in mentions if all(place.key in keys for place in each.places)]


def has_person(reading: Reading) -> bool:
    return any(each.places for each in reading.mentions)


def is_in_address(mention: Mention) -> bool:
    return any(place.style == IN_ADDRESS for place in mention.places)


def is_full_name(wording: str) -> bool:
    return all(any(mark(part, style) in wording for style in ("plain", "upper", "lower")) for part in (True, False))


def written(mention: Mention, text: str) -> str:
    """The mention in marks, in its own order and capitals. Middle names are left out."""
    places = mention.places
    if mention.form == "slot":
        style = "address" if is_in_address(mention) else "plain"
        return ("." if is_in_address(mention) else " ").join(mark(place.is_first, style) for place in places)
    if len({place.is_first for place in places}) < len(places) and not is_in_address(mention):
        return FULL_NAME
    return "".join(pieces_of(mention, text))


def pieces_of(mention: Mention, text: str) -> Iterator[str]:
    done = mention.start if is_in_address(mention) else mention.places[0].start
    for place in sorted(mention.places):
        yield text[done : place.start] + mark(place.is_first, style_of(place, text, is_in_address(mention)))
        done = place.end
    if is_in_address(mention):
        yield text[done : mention.end]


def style_of(place: NamePlace, text: str, in_address: bool) -> str:
    old = text[place.start : place.end]
    if in_address:
        return "address" if len(old) > 1 else "address_initial"
    if place.style == INITIAL:
        return "initial"
    return "upper" if old.isupper() else "lower" if old.islower() else "plain"


def with_somebody(text: str, suspect: Suspect) -> str:
    """With this person at any slot."""
    parts = {"first": mark(True), "last": mark(False), "": FULL_NAME}
    return Frame(SLOT.sub(lambda match: parts[(match[1] or "").lower()], text)).filled(suspect)
