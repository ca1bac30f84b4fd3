"""Finds people's names in a text: by a tagger, by the name that the user gives, or quickly by lists."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from . import english
from .names import known_first_names, known_surnames, name_pools
from .tagger import DEFAULT_TAGGER, PERSON, THING, NameTagger
from .tokens import Tokens

Tagging = Callable[[Sequence[Tokens]], list[np.ndarray]]
LIKELY, POSSIBLE, SURE = 0.5, 0.1, 0.9
QUOTES = frozenset("\"'`“”\u2018’")
NO_NOUNS = english.FUNCTION_WORDS | {"'s", "called", "phoned", "wrote", "came"}


def find_names(texts: Iterable[str], tagger: str | Tagging | None = DEFAULT_TAGGER) -> list[list[tuple[int, int]]]:
    """The start and end of each name in each text, without its title.

    `tagger=None` needs no model, and finds only names that follow a title or begin with a listed first name.
    """
    tokenized = list(map(Tokens, texts))
    tagging = NameTagger(tagger) if isinstance(tagger, str) else tagger
    tags = tagging(tokenized) if tagging else [None] * len(tokenized)
    return [
        [(text.spans[mention[0]][0], text.spans[mention[-1]][1]) for mention in found_mentions(text, own)]
        for text, own in zip(tokenized, tags, strict=True)
    ]


@cache
def pooled_names() -> tuple[dict[str, str], dict[str, str]]:
    """The origin of each first name in the pools, and of each surname, in lower case."""
    pools = list(name_pools().items())[::-1]
    first = {name.lower(): origin for origin, pool in pools for name in pool.female + pool.male}
    return first, {name.lower(): origin for origin, pool in pools for name in pool.surnames}


def title_before(text: Tokens, index: int) -> str:
    title = (
        text.low(index - 2) if text.word(index - 1) == "." and len(text.low(index - 2)) <= 4 else text.low(index - 1)
    )
    abbreviated = text.word(index - 1) != "." or title in english.SURNAME_TITLES
    return title if title in english.TITLES and abbreviated else ""


def follows_address(text: Tokens, index: int) -> bool:
    """After "Dr." or "Ms", but not after the degree MS, the verb "miss", or the Dr that ends a street's name."""
    title = title_before(text, index)
    place = index - 1 - (text.word(index - 1) == ".")
    if title not in english.SURNAME_TITLES or any(
        text.word(place - back).isdigit() for back in (2, 3) if title == "dr" and text.capital(place - 1)
    ):
        return False
    if text.uncased:
        return title in ("mr", "mrs", "dr") and text.low(place - 1) not in english.DETERMINERS
    return text.word(place).istitle() and title != "professor" and text.capital(index)


def may_be_name(text: Tokens, index: int) -> bool:
    word, low = text.word(index), text.low(index)
    if not word[:1].isalpha() or any(map(str.isdigit, word)) or "_" in word or low in english.NOT_NAMES:
        return False
    if len(word) > 1 and not word.strip("IVX") and not text.uncased:
        return False
    if low in english.FUNCTION_WORDS and text.word(index + 1) != "." * (len(word) == 1):
        return word.istitle() and len(word) > 1 and not text.opens_sentence(index) and low in ("he", "an", "do", "so")
    if low in english.SURNAME_TITLES or (low in english.TITLES and text.capital(index + 1) and not text.uncased):
        return False
    return text.caseless or not word[0].islower()


def found_mentions(text: Tokens, tags: np.ndarray | None) -> list[range]:
    """The tokens of each name. A name that is found once is found wherever else it stands."""
    marked = listed_words(text) if tags is None else tagged_words(text, tags)
    mentions = [each for each in whole_names(text, marked) if is_person(text, each, tags)]
    return with_repeats(text, mentions, {text.low(index) for mention in mentions for index in mention})


def given_mentions(text: Tokens, name: str) -> list[range]:
    """Where the text has this name or a part of it."""
    parts = {word for word in Tokens(name).lowered if word[0].isalpha()} - english.SURNAME_TITLES - english.NOT_NAMES
    marked = {index for index, low in enumerate(text.lowered) if low in parts}
    whole = [each for each in whole_names(text, marked) if len(name_words(text, each)) >= min(2, len(parts))]
    return with_repeats(
        text, [each for each in whole if len(each) > 1 or text.caseless or text.capital(each[0])], parts
    )


def name_words(text: Tokens, mention: range) -> list[int]:
    return [index for index in mention if len(text.word(index)) > 1]


def tagged_words(text: Tokens, tags: np.ndarray) -> set[int]:
    first_names, surnames = pooled_names()
    person, thing = tags[:, PERSON].tolist(), tags[:, THING].tolist()
    able = {index for index in range(len(text)) if may_be_name(text, index)}
    marked = {index for index in able if person[index] > LIKELY}
    for index in able - marked:
        low, named = text.low(index), person[index] + thing[index] > LIKELY
        # A tagger takes unfamiliar names for firms and places, and those of some origins more often.
        full = low in known_first_names() and index + 1 in able and text.low(index + 1) in surnames
        if follows_address(text, index) and (named or not text.uncased):
            marked.add(index)
        elif index + 1 in able and (heads_text(text, index, named or full) or (named and is_mistaken(text, index))):
            marked.update((index, index + 1))
        elif low in first_names and low not in english.WORDS_TOO and person[index] > POSSIBLE:
            marked.add(index)
    for index in list(marked):  # the surname after an initial
        last = text.after_stop(index + 1)
        if is_initial(text, index + 1) and last in able and not text.caseless and tags[last].sum() > LIKELY:
            marked.add(last)
    for step, indices in ((1, sorted(able)), (-1, sorted(able, reverse=True))):
        for index in indices:
            beside = index - step * (1 + text.hyphen(index - step))
            if beside in marked and text.low(index) not in english.INSTITUTIONS:
                low = text.low(index)
                known = low in surnames if step == 1 else low in first_names
                lone = beside - step not in marked and not text.caseless and low not in english.WORDS_TOO
                named = person[index] + thing[index] > LIKELY
                completes = step == 1 and lone and named and not text.capital(index + 1)
                if (person[index] > POSSIBLE and not text.caseless) or (known and (lone or named)) or completes:
                    marked.add(index)
    for index in list(marked):  # the second half of Min-jun
        if text.hyphen(index + 1) and person[index + 2] > LIKELY and text.word(index + 2).isalpha():
            marked.add(index + 2)
    return marked


def is_mistaken(text: Tokens, index: int) -> bool:
    """Whether two words that the tagger takes for a firm or a place are a person's name.

    Not where the first name is one that taggers know well, as in Morgan Stanley: there they are more often right.
    """
    first, surname = text.low(index), text.low(index + 1)
    origin = pooled_names()[0].get(first)
    unfamiliar = origin != "white_american" if origin else first.endswith(english.COINED_NAME_ENDINGS)
    if not unfamiliar or first in english.WORDS_TOO or surname in english.INSTITUTIONS:
        return False
    if text.low(index - 1) in ("at", "in", "near", "the", "a", "an") or text.low(index - 1) in english.PLACE_PREFIXES:
        return False
    longer = text.capital(index + 2) or (text.capital(index - 1) and not text.opens_sentence(index - 1))
    return not longer and (text.capital(index + 1) or surname in known_surnames() or surname in english.WORDS_TOO)


def heads_text(text: Tokens, index: int, named: bool) -> bool:
    """Whether two words stand where a CV has its name."""
    if text.word(index - 1) == ":" and text.low(index - 2) in ("name", "candidate", "applicant"):
        return text.low(index - 3) in ("", "\n", "full", ".", "|", "-", "*")
    known = text.low(index) in known_first_names() or text.low(index + 1) in pooled_names()[1]
    opens = not any(word.isalpha() and word not in english.NOT_NAMES for word in text.lowered[: min(index, 9)])
    return opens and index < 9 and named and known and text.word(index + 2) in ("", "\n", "|", ",", "-", "–", "—")


def listed_words(text: Tokens) -> set[int]:
    first_names, surnames = pooled_names()
    marked: set[int] = set()
    for index, low in enumerate(text.lowered):
        known = low in (first_names if text.uncased else known_first_names())
        if not (known or title_before(text, index)) or not may_be_name(text, index):
            continue
        if not text.uncased and not text.word(index).istitle() and low not in first_names:
            continue
        plain = known and low not in english.WORDS_TOO and (low in first_names or not text.opens_sentence(index))
        full = known and text.low(index + 1) in surnames and may_be_name(text, index + 1)
        if text.caseless and not text.capital(index):
            full = full and not (low in english.WORDS_TOO and text.low(index + 1) in english.WORDS_TOO)
            plain = plain and len(low) > 3 and low in first_names
        if plain or full or (follows_address(text, index) and not text.uncased):
            marked.add(index)
            for _ in range(2):
                index = text.after_stop(index) if len(text.word(index)) == 1 else index + 1 + text.hyphen(index + 1)
                fits = text.low(index) in surnames if text.caseless else text.capital(index)
                if not fits or not may_be_name(text, index) or text.low(index) in english.INSTITUTIONS:
                    break
                marked.add(index)
    return marked


def whole_names(text: Tokens, marked: set[int]) -> list[range]:
    """Neighbouring words make one name, also across a hyphen, an initial, or a particle such as "van der"."""
    mentions: list[range] = []
    for index in sorted(marked):
        last = mentions[-1].stop if mentions else -9
        between = range(last, index)
        if len(between) <= 4 and all(is_link(text, each) for each in between):
            mentions[-1] = range(mentions[-1].start, index + 1)
        else:
            mentions.append(range(index, index + 1))
    return mentions


def is_initial(text: Tokens, index: int) -> bool:
    word = text.word(index)
    return len(word) == 1 and word.isalpha() and (text.word(index + 1) == "." or (word.isupper() and word != "I"))


def is_link(text: Tokens, index: int) -> bool:
    stop = text.word(index) == "." and is_initial(text, index - 1)
    return stop or is_initial(text, index) or text.hyphen(index) or text.low(index) in english.PARTICLES


def names_a_thing(text: Tokens, mention: range) -> bool:
    """Parkinson's disease, St. Mary's, the Florence Nightingale Award."""
    start, after = mention.start, mention.stop
    if title_before(text, start) in english.SURNAME_TITLES:
        return False
    if text.low(start - 1 - (text.word(start - 1) == ".")) in english.PLACE_PREFIXES:
        return True
    if len(mention) == 1 and text.low(start) in english.DISEASES:
        return True
    if text.word(after).isdigit() and text.word(after + 1) == ":" and text.touches(after + 1) and len(mention) == 1:
        return text.low(start) in english.SCRIPTURES
    if text.word(start - 3) == "The" and text.low(start - 1) == "of" and not text.opens_sentence(start - 3):
        return True  # The Adventures of Robin Hood
    owned = text.low(after) in ("'s", "'")
    if text.low(start - 1) in ("a", "an") and text.word(after).islower() and text.low(after) not in NO_NOUNS:
        return True  # a Tommy Hilfiger shirt
    after += owned
    if text.low(after) in (english.OWNED_EPONYMS if owned else english.EPONYM_HEADS):
        return True
    if text.uncased:
        return not owned and text.low(after) in english.INSTITUTIONS - {"high", "show", "act", "trust", "health"}
    if text.low(start - 1) == "the" and text.low(after) in ("professor", "chair", "distinguished"):
        return True
    heads = [place for place in (after, after + 1) if all(map(text.capital, range(after, place + 1)))]
    return not owned and any(
        text.low(place) in english.INSTITUTIONS for place in heads[: 1 + (text.low(start - 1) == "the")]
    )


def is_person(text: Tokens, mention: range, tags: np.ndarray | None) -> bool:
    words = name_words(text, mention)
    if not words or names_a_thing(text, mention):
        return False
    if title_before(text, mention.start):
        return True
    lows = [text.low(index) for index in words]
    known = any(low in known_first_names() or low in pooled_names()[1] for low in lows)
    if len(words) > 1:
        plain_first_name = lows[0] in known_first_names() and lows[0] not in english.WORDS_TOO
        if is_title_of_work(text, mention) and not plain_first_name:
            return False
        return known or not text.caseless or tags is None or tags[words, PERSON].min() > SURE
    (index,), (low,) = words, lows
    if text.word(index).isupper() and not text.uncased:
        return is_filed_name(text, index) or is_filed_name(text, index - 2)
    if text.low(mention.start - 1) in ("a", "an", "the") or (not known and opens_title(text, index)):
        return False
    if text.hyphen(mention.start - 1) or text.hyphen(mention.stop) or is_date(text, index):
        return False
    if text.low(index - 1) == "of" and text.capital(index - 2) and not text.opens_sentence(index - 2):
        return False  # Margaret of Bavaria
    if tags is None:
        return text.low(index - 1) not in ("in", "at", "of", "from") and not (
            text.capital(index - 1) and not text.opens_sentence(index - 1)
        )
    if low in english.WORDS_TOO:
        return tags[index, PERSON] > SURE and not in_list(text, index)
    if known:
        return True
    # An unknown word that is alone, with no capital to mark it, is more often a drug, a dish or a misspelling.
    marked_out = text.capital(index) and not text.uncased and not text.opens_sentence(index)
    personal = not english.PRONOUNS.isdisjoint(text.lowered)
    paired = any(text.low(index + step) == "and" and is_sure(tags, index + 2 * step) for step in (-1, 1))
    return personal or ((marked_out or paired) and tags[index, PERSON] > SURE and not in_list(text, index))


def is_sure(tags: np.ndarray, index: int) -> bool:
    return 0 <= index < len(tags) and tags[index, PERSON] > SURE


def is_title_of_work(text: Tokens, mention: range) -> bool:
    """As in: The Black Knight, or the song "Too Young"."""
    after = mention.stop + (text.low(mention.stop) == "'s")
    quoted = {text.word(mention.start - 1), text.word(after)} <= QUOTES
    return quoted or text.low(mention.start - 1) == "the"


def opens_title(text: Tokens, index: int) -> bool:
    """As in: nicknamed "Flea on a Drum"."""
    if text.word(index - 1) not in QUOTES or not text.touches(index - 1):
        return False
    end = next((place for place in range(index + 2, index + 7) if text.word(place) in QUOTES), index)
    rest = range(index + 1, end)
    return bool(rest) and all(text.capital(place) or text.low(place) in english.FUNCTION_WORDS for place in rest)


def is_filed_name(text: Tokens, index: int) -> bool:
    """As in "Tenant: SMITH, JOHN". Any other word in capitals is more often an abbreviation."""
    in_capitals = text.word(index).isupper() and text.word(index + 2).isupper() and len(text.word(index + 2)) > 2
    return in_capitals and text.word(index + 1) == "," and text.low(index + 2) in known_first_names()


def is_date(text: Tokens, index: int) -> bool:
    month = text.low(index) in ("jan", "march", "april", "may", "june", "jun", "july", "august")
    near = text.word(text.after_stop(index)).isdigit() or text.word(index - 1).isdigit()
    return month and (near or text.low(index - 1) in ("in", "since", "until", "last", "next"))


def in_list(text: Tokens, index: int) -> bool:
    """As in "Skills: Java, Ruby, Jenkins"."""
    before, after = text.low(index - 1), text.low(index + 1)
    return before in (",", ":", "/", ";", "•") and after in (",", "/", ";", ".", "\n", "", "and")


def with_repeats(text: Tokens, mentions: list[range], parts: set[str]) -> list[range]:
    marked = {index for mention in mentions for index in mention}
    others = set()
    for index, low in enumerate(text.lowered):
        if low not in parts or index in marked or len(low) < 2 or low in english.PARTICLES:
            continue
        if not may_be_name(text, index) or is_date(text, index):
            continue
        if low in english.WORDS_TOO and not title_before(text, index):
            # "Will you come?", "Rose Garden" and "green" are not Will, Rose and Green.
            following = text.low(index + 1)
            asks = following in english.FUNCTION_WORDS - english.AUXILIARIES - english.CONJUNCTIONS
            if (
                not text.capital(index)
                or text.uncased
                or text.capital(index + 1)
                or (asks and text.opens_sentence(index))
            ):
                continue
        others.add(index)
    things = {index for each in whole_names(text, others) if names_a_thing(text, each) for index in each}
    return whole_names(text, marked | others - things)
