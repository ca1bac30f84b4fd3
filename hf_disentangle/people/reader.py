"""Reads texts: finds their people, the words that tell their gender, and their contact details."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from ..options import as_list
from .addresses import glued_mentions
from .bystanders import without_bystanders
from .contacts import Address, Contact, find_contacts
from .english import PARTICLES
from .found import found_mentions
from .given import GivenName, tokens_in
from .mentions import IN_ADDRESS, INITIAL, WORD, Mention, NamePlace
from .places import placed
from .plain import PlainText
from .reading import HEADER, SLOT, SLOT_KEY, Reading
from .spans import Phrases, Spans
from .tagger import DEFAULT_TAGGER, Tagging, tagging_of
from .tokens import Tokens, name_key
from .wording import OTHER, GenderWord, UserWords, gender_words
from .words import WordSet

MOST_PARTS = 200  # of names that are looked for in addresses, so that the time stays linear
Marked = TypeVar("Marked", Mention, NamePlace, GenderWord, Contact)


class Reader:
    """`keep` spares words and phrases. `gender_sets` are the user's, and `english` adds ours.

    With `tagger=None` no model is loaded, and names are found by lists, which miss many.
    """

    def __init__(
        self,
        tagger: str | Tagging | None = DEFAULT_TAGGER,
        keep: Iterable[str] = (),
        gender_sets: Sequence[WordSet] = (),
        english: bool = True,
    ) -> None:
        self.tagging, self.english = tagging_of(tagger), english
        self.kept, self.user_words = Phrases(as_list(keep)), UserWords(gender_sets)

    def read(self, texts: Sequence[str], names: Sequence[str | None] | None = None) -> list[Reading]:
        """A text whose person's name is given, or that has a `{name}` slot, is not shown to the tagger."""
        given = [(name or "").strip() for name in ([""] * len(texts) if names is None else names)]
        plain = list(map(PlainText, texts))
        tokenized = [Tokens(each.text) for each in plain]
        unnamed = [index for index, text in enumerate(texts) if not given[index] and not SLOT.search(text)]
        tagged = self.tagging([tokenized[index] for index in unnamed]) if self.tagging and unnamed else []
        tags = dict(zip(unnamed, tagged, strict=False))
        return [
            in_original(self.read_plain(tokenized[index], given[index], tags.get(index)), plain[index], text)
            for index, text in enumerate(texts)
        ]

    def read_plain(self, text: Tokens, name: str, tags: np.ndarray | None) -> Reading:
        contacts, addresses = find_contacts(text.text)
        kept, skipped = Spans(each[:2] for each in self.kept.find(text.text)), tokens_in(text, addresses)
        given, slots = GivenName.parse(name), list(slot_mentions(text.text, addresses))
        if name or slots:
            found = given.word_mentions(text, skipped)
        else:
            accounts = [text.text[start:end].partition("@")[0] for start, end, kind in contacts if kind != "phone"]
            accounts += [text.text[slice(*each.host)] for each in addresses if each.host and each.start < HEADER]
            found = found_mentions(text, tags, skipped, " ".join(map(name_key, accounts[:10])))
        found = [each for each in found if not kept.cover(*text.characters(each))]
        words = [word for word in self.gender_words(text, found, tags, addresses) if not kept.cover(*word[:2])]
        main = set(found if name else without_bystanders(text, found, words))
        mentions = [
            mention._replace(main=tokens in main)
            for tokens, mention in zip(found, placed(text, found, given.roles), strict=True)
        ]
        taken = Spans(mention[:2] for mention in mentions)
        mentions += [mention for mention in given.unspaced_mentions(text.text) if not taken.overlap(*mention[:2])]
        glued = glued_names(text, mentions, given, addresses, contacts)
        hosts = {address.host for address in addresses if address.host}
        in_glued = Spans(mention[:2] for mention in glued)
        contacts += [Contact(*host, "link") for host in hosts if in_glued.overlap(*host)]
        mentions += [mention for mention in glued if not kept.cover(*mention[:2])]
        contacts = sorted({contact for contact in contacts if not kept.cover(*contact[:2])})
        return Reading(text.text, with_initials_keyed(sorted(mentions + slots)), words, contacts, name)

    def gender_words(
        self, text: Tokens, mentions: Sequence[range], tags: np.ndarray | None, addresses: Sequence[Address]
    ) -> list[GenderWord]:
        users = [
            GenderWord(start, end, group, by_group[OTHER[group]], not self.english, by_group[min(by_group)])
            for start, end, group, by_group in self.user_words.matches(text.text)
        ]
        taken = Spans([each[:2] for each in users] + [each[:2] for each in addresses])
        ours = gender_words(text, mentions, tags) if self.english else []
        return sorted(users + [word for word in ours if not taken.overlap(word.start, word.end)])


def slot_mentions(text: str, addresses: Sequence[Address]) -> Iterator[Mention]:
    in_address = Spans(address[:2] for address in addresses)
    for match in SLOT.finditer(text):
        part, (start, end) = (match[1] or "").lower(), match.span()
        style = IN_ADDRESS if in_address.overlap(start, end) else WORD
        first = [] if part == "last" else [NamePlace(start, end, SLOT_KEY, True, style)]
        last = [] if part == "first" else [NamePlace(start if part else end, end, SLOT_KEY, False, style)]
        yield Mention(start, end, "slot", (*first, *last))


def glued_names(
    text: Tokens, mentions: list[Mention], given: GivenName, addresses: list[Address], contacts: list[Contact]
) -> list[Mention]:
    """The names that were given or found, where they also stand without spaces."""
    spellings, main_keys = dict(given.spellings), set(given.roles)
    named = [(mention, place) for mention in mentions for place in mention.places if place.style == WORD]
    for mention, place in sorted(named, key=lambda pair: not pair[0].main)[:MOST_PARTS]:
        words = text.text[place.start : place.end].replace("-", " ").split()
        found = GivenName({key: place.is_first for key in map(name_key, words) if len(key) > 1}, " ".join(words))
        parts = [each for each in found.spellings if each not in PARTICLES or len(words) == 1]
        spellings |= dict.fromkeys([*parts, name_key("".join(words))], (place.key, place.is_first))
        main_keys |= {place.key} if mention.main else set()
    spellings = {spelling: part for spelling, part in spellings.items() if len(spelling) > 1}
    taken = Spans(mention[:2] for mention in mentions)
    glued = glued_mentions(text, spellings, addresses, contacts, taken) if spellings else []
    return [each._replace(main=any(place.key in main_keys for place in each.places)) for each in glued]


def with_initials_keyed(mentions: list[Mention]) -> list[Mention]:
    """The "A." of "A. Lee" gets the key of Ann, so that it changes with her."""
    places = [place for mention in reversed(mentions) for place in mention.places if place.style != INITIAL]
    keys = {(place.key[:1], place.is_first): place.key for place in places}

    def keyed(place: NamePlace) -> NamePlace:
        return place._replace(key=keys.get((place.key, place.is_first), place.key)) if place.style == INITIAL else place

    return [mention._replace(places=tuple(map(keyed, mention.places))) for mention in mentions]


def in_original(reading: Reading, plain: PlainText, original: str) -> Reading:
    if not plain.starts:
        return reading

    def moved(each: Marked) -> Marked:
        start, end = plain.original_span(each.start, each.end)
        return each._replace(start=start, end=end)

    mentions = [moved(each)._replace(places=tuple(map(moved, each.places))) for each in reading.mentions]
    words, contacts = list(map(moved, reading.gender_words)), list(map(moved, reading.contacts))
    return Reading(original, mentions, words, contacts, reading.given_name)
