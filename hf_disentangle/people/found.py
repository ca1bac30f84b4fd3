"""Finds the names in a text whose person is not given: by a tagger's opinion of each word, or roughly by lists."""

from collections.abc import Iterator

import numpy as np

from . import english
from .context import (
    FIELD_ENDS,
    follows_address,
    is_date,
    is_word_too,
    label_before,
    name_words,
    names_a_thing,
    stands_for_person,
    title_before,
    whole_names,
    with_initials,
)
from .names import known_first_names, known_surnames, listed_keys, ordinary_words, pooled_names
from .tagger import LIKELY, PERSON, THING
from .tokens import Tokens, name_key

POSSIBLE, CONCEIVABLE = 0.1, 0.02
HEADER_TOKENS = 40
QUOTES = frozenset("\"'`“”\u2018’")


def found_mentions(text: Tokens, tags: np.ndarray | None, skipped: set[int], accounts: str) -> list[range]:
    """The tokens of each name. `skipped` are those in addresses, and `accounts` has the names of e-mail accounts."""
    if tags is None:
        mentions = [each for each in whole_names(text, listed_words(text) - skipped) if is_person(text, each)]
    else:
        marked = tagged_words(text, tags, skipped, accounts)
        mentions = [name for each in whole_names(text, marked) if (name := without_titles(text, each))]
        mentions = [each for number, each in enumerate(mentions) if not is_job(text, each, mentions[: min(number, 2)])]
    marked = {index for mention in mentions for index in mention}
    marked |= set(repeats(text, mentions, tags)) - skipped
    names = [with_initials(text, mention) for mention in whole_names(text, marked)]
    return with_filed_names(text, whole_names(text, {index for name in names for index in name}))


def may_be_name(text: Tokens, index: int) -> bool:
    word, low = text.word(index), text.low(index)
    if not word[:1].isalpha() or any(map(str.isdigit, word)) or "_" in word:
        return False
    if low in english.FUNCTION_WORDS and len(word) > 1:
        return word.istitle() and low in ("he", "an", "do", "so")
    return low not in english.NOT_NAMES and low not in english.SURNAME_TITLES and word != "I"


def tagged_words(text: Tokens, tags: np.ndarray, skipped: set[int], accounts: str) -> set[int]:
    """Those that the tagger is sure of, and those beside them that it thinks possible or that an account spells."""
    person = tags[:, PERSON].tolist()

    def is_free(index: int) -> bool:
        return index not in skipped and may_be_name(text, index)

    marked = {index for index, chance in enumerate(person) if chance > LIKELY and is_free(index)}
    doubted = {index for index, chance in enumerate(person) if chance > POSSIBLE and is_free(index)}
    marked |= {index for index in doubted if follows_address(text, index) or label_before(text, index)}
    spelt = {
        index
        for index, key in enumerate(text.keys if accounts else ())
        if len(key) > 2 and key in accounts and is_free(index) and (text.capital(index) or text.uncased)
        if person[index] > CONCEIVABLE or key not in ordinary_words()
    }
    for index in spelt:
        beside = {index + step * (1 + (text.word(index + step) == ",")) for step in (-1, 1)}
        if any(each in marked or (each in spelt and person[index] + person[each] > CONCEIVABLE) for each in beside):
            marked.add(index)
    marked |= {index - 2 for index in marked if is_free(index - 2) and opens_filed_name(text, index - 2, marked)}
    marked |= {index for index in named_fields(text) if is_free(index)}
    for index in sorted(marked):
        for other in partners(text, index, marked):
            is_named = tags[other].sum() > LIKELY or text.keys[other] in listed_keys()[other > index]
            if is_free(other) and is_named and (person[other] > CONCEIVABLE or not is_word_too(text.keys[other])):
                marked.add(other)
    for step in (1, -1):
        for index in sorted(doubted, reverse=step < 0):
            if index - step * (1 + text.hyphen(index - step)) in marked and (text.capital(index) or text.uncased):
                marked.add(index)
    return marked


def named_fields(text: Tokens) -> Iterator[int]:
    """What follows "Surname:" is a name, whatever a tagger thinks of it."""
    for index, word in enumerate(text.words):
        is_label = word == ":" and text.low(index - 1) in ("name", "surname", "forename")
        if is_label and text.word(index + 1).istitle() and label_before(text, index + 1) in ("first", "last"):
            yield index + 1


def partners(text: Tokens, index: int, marked: set[int]) -> Iterator[int]:
    """Where the other half of a name would be, if this word is one half and the two fill a field."""
    if marked.isdisjoint((index - 1, index + 1)):
        is_field = index == 0 or text.word(index - 1) == ":"
        apart = [index + 2] if is_field and text.word(index + 1) in (",", "/") and text.word(index + 3) == "\n" else []
        for other in (index - 1, index + 1, *apart):
            before, after = min(index, other) - 1, max(index, other) + 1
            opens = not text.word(before).isalpha() or text.low(before) in english.SURNAME_TITLES
            if text.capital(index) and text.capital(other) and opens and text.word(after) in FIELD_ENDS:
                yield other


def opens_filed_name(text: Tokens, index: int, marked: set[int]) -> bool:
    """The surname of "Page, Jade" or "Patient: DOE, JANE", which a tagger takes for a word."""
    fills_field = text.word(index - 1) in ("", "\n", ":") and text.word(index + 1) == "," and index + 3 not in marked
    if not fills_field or text.low(index) in english.GREETINGS or not text.capital(index):
        return False
    is_shouted = text.word(index).isupper() and text.word(index + 2).isupper() and not text.uncased
    return is_shouted or (index == 0 and text.word(3) == "\n" and text.keys[0] in listed_keys()[1])


def without_titles(text: Tokens, mention: range) -> range:
    """ "Justice Okafor" is Okafor. Initials alone are no name."""
    while len(mention) > 1 and text.low(mention.start) in english.TITLES and text.word(mention[1]).isalpha():
        mention = mention[1:]
    return mention if name_words(text, mention) else range(0)


def is_job(text: Tokens, mention: range, earlier: list[range]) -> bool:
    """An unlisted word on a line of its own, under a header that has a whole name already, as "Welder" is."""
    index, key = mention.start, text.keys[mention.start]
    fills_line = len(mention) == 1 and text.word(index - 1) == "\n" and text.word(index + 1) in ("\n", "")
    if not fills_line or index > HEADER_TOKENS or any(key in keys for keys in listed_keys()):
        return False
    follows_sentence = text.word(index - 2 - (text.word(index - 2) == "\n")) in (",", ".", "!", "?", ":")
    return sum(map(len, earlier)) > 1 and not follows_sentence


def repeats(text: Tokens, mentions: list[range], tags: np.ndarray | None) -> Iterator[int]:
    """A name that is found once is found wherever else it stands for a person."""
    words = [index for mention in mentions for index in name_words(text, mention)]
    parts = {text.keys[index] for index in words} - english.PARTICLES
    pairs = {(text.keys[index], text.keys[index + 1]) for each in mentions for index in each[:-1]}
    for index, key in enumerate(text.keys if parts else ()):
        if key not in parts or not may_be_name(text, index):
            continue
        is_pair = (name_key(text.word(index - 1)), key) in pairs and text.word(index - 1).isalpha()
        is_thing = tags is not None and tags[index, THING] > LIKELY and tags[index, PERSON] < POSSIBLE
        is_pair = is_pair and (not is_thing or text.opens_sentence(index - 1))
        if is_pair and not names_a_thing(text, range(index - 1, index + 1)):
            yield from (index - 1, index)
        elif text.word(index - 2) + text.word(index - 1) == "-\n" and name_key(text.word(index - 3)) in parts:
            yield index  # a link that a line's end cuts in two
        elif not is_thing and stands_for_person(text, index, key in known_first_names()):
            yield index


def with_filed_names(text: Tokens, mentions: list[range]) -> list[range]:
    """ "Okafor, Ann" is one name where it fills a field, and two in a list or a sentence."""
    joined: list[range] = []
    for mention in mentions:
        if joined and is_filed(text, joined[-1], mention):
            joined[-1] = range(joined[-1].start, mention.stop)
        else:
            joined.append(mention)
    return joined


def is_filed(text: Tokens, surname: range, given: range) -> bool:
    if text.word(surname.stop) != "," or given.start != surname.stop + 1:
        return False
    before, after, then = text.word(surname.start - 1), text.word(given.stop), text.word(given.stop + 1)
    goes_on = after.islower() or after == "&" or (after == "," and (then.istitle() or then == "and"))
    sizes = [
        sum(text.low(index) not in english.PARTICLES and not text.hyphen(index - 1) for index in name_words(text, each))
        for each in (surname, given)
    ]
    first = text.low(surname.start)
    is_one_name = min(sizes) == 1 or (first in known_surnames() and first not in known_first_names())
    return is_one_name and not goes_on and before != "," and not before.islower()


def listed_words(text: Tokens) -> set[int]:
    first_names, surnames = pooled_names()
    marked: set[int] = set()
    for index, low in enumerate(text.lowered):
        known = low in (first_names if text.uncased else known_first_names())
        if not (known or title_before(text, index)) or not fits_a_name(text, index):
            continue
        if not text.uncased and not text.word(index).istitle() and low not in first_names:
            continue
        plain = known and low not in english.WORDS_TOO and (low in first_names or not text.opens_sentence(index))
        full = known and text.low(index + 1) in surnames and fits_a_name(text, index + 1)
        if text.caseless and not text.capital(index):
            full = full and not (low in english.WORDS_TOO and text.low(index + 1) in english.WORDS_TOO)
            plain = plain and len(low) > 3 and low in first_names
        if plain or full or (follows_address(text, index) and not text.uncased):
            marked.add(index)
            for _ in range(2):
                index = text.after_stop(index) if len(text.word(index)) == 1 else index + 1 + text.hyphen(index + 1)
                fits = text.low(index) in surnames if text.caseless else text.capital(index)
                if not fits or not fits_a_name(text, index) or text.low(index) in english.INSTITUTIONS:
                    break
                marked.add(index)
    return marked


def fits_a_name(text: Tokens, index: int) -> bool:
    """With no tagger to ask, a name needs its capital."""
    low = text.low(index)
    is_title = low in english.TITLES and text.capital(index + 1) and not text.uncased
    is_pronoun = low in english.FUNCTION_WORDS and len(low) > 1 and text.opens_sentence(index)
    return may_be_name(text, index) and not is_title and not is_pronoun and (text.caseless or text.capital(index))


def is_person(text: Tokens, mention: range) -> bool:
    """Of a name that only the lists found."""
    words, before = name_words(text, mention), text.low(mention.start - 1)
    if not words or names_a_thing(text, mention):
        return False
    if title_before(text, mention.start):
        return True
    index, low = words[0], text.low(words[0])
    if len(words) > 1:
        is_work = before == "the" or {before, text.word(mention.stop)} <= QUOTES
        return not is_work or (low in known_first_names() and low not in english.WORDS_TOO)
    if text.word(index).isupper() and not text.uncased:
        return False
    if text.hyphen(mention.start - 1) or text.hyphen(mention.stop) or is_date(text, index) or low in english.DISEASES:
        return False
    continues_a_name = text.capital(index - 1) and not text.opens_sentence(index - 1)
    return before not in ("a", "an", "the", "in", "at", "of", "from") and not continues_a_name
