"""Picks the rare terms of the user's texts, and says which of them are safe to quote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import regex

from ...blinding.grammar import phrases
from ...blinding.passages import PROPER_NOUN, parts_of, template_of
from ...blinding.templates import without_people
from ...people.names import listed_keys, ordinary_words
from ...people.reading import Reading
from ...people.spans import Phrases

PASSAGE_WORDS, MOST_TERMS = 60, 120
RARE = 0.1  # the largest share of the passages that a term stands in
RECURRING = 3  # texts
WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{2,}")
NAMED_THING = regex.compile(r"\p{Lu}[\p{L}\p{M}-]+(?:['’]s)? (\p{Ll}+)")
KINDS_OF_THINGS = ("firm_kind", "institution_kind", "place_kind", "honour_kind", "ailment", "idea_kind")
#: For a phrase to keep that no held-out text has.
MADE_UP_PASSAGES = ("Experience: {}, and the training of new staff.", "The notes mention {} and a visit in spring.")


@dataclass(frozen=True)
class Term:
    """`holders` are the passages that have it. One that is not `quotable` may be a name that the finder missed."""

    text: str
    holders: tuple[str, ...]
    quotable: bool


def passages_and_terms(readings: Sequence[Reading], rng: Random) -> tuple[list[str], list[Term]]:
    """The passages have their people cut out, so that only the terms can make a difference."""
    parts = [parts_of(template_of(reading), PASSAGE_WORDS) for reading in readings]
    passages = list(dict.fromkeys(without_people(part) for text in parts for part in text))
    texts_with: dict[str, set[int]] = defaultdict(set)
    for number, text in enumerate(parts):
        for term in (term for part in text for term in candidates(part)):
            texts_with[term].add(number)
    people = [names_in(reading) for reading in readings]
    everybody, terms = set[str]().union(*people), []
    # Those that recur come first, since a skill in many CVs matters more than a word in one.
    for term in sorted(rng.sample(sorted(texts_with), len(texts_with)), key=lambda term: len(texts_with[term]) < 2):
        words = set(WORD.findall(term.lower()))
        if any(words & people[number] for number in texts_with[term]):
            continue
        holders = holders_of(term, passages)
        if 0 < len(holders) <= max(RARE * len(passages), 1):
            recurs = len(texts_with[term]) >= RECURRING and not words & everybody and not is_full_name(term)
            terms.append(Term(term, holders, recurs or names_a_thing(term) or is_plain_word(term, everybody)))
        if len(terms) == MOST_TERMS:
            break
    return passages, terms


def kept_terms(keep: Iterable[str], passages: Sequence[str]) -> list[Term]:
    return [
        Term(phrase, holders_of(phrase, passages) or tuple(text.format(phrase) for text in MADE_UP_PASSAGES), True)
        for phrase in keep
    ]


def holders_of(term: str, passages: Sequence[str]) -> tuple[str, ...]:
    finder, longest = Phrases([term]), max(term.lower().split(), key=len)
    return tuple(passage for passage in passages if longest in passage.lower() and any(finder.find(passage)))


def candidates(template: str) -> Iterator[str]:
    yield from PROPER_NOUN.findall(template)
    yield from (match[0] for match in NAMED_THING.finditer(template) if match[1] in kinds_of_things())
    yield from (word for word in WORD.findall(template) if word.islower() and len(word) > 6 and is_rare(word))


def is_rare(word: str) -> bool:
    return ordinary_words().isdisjoint([word, word[:-1], word[:-2], word[:-3]])


def names_in(reading: Reading) -> set[str]:
    return {word for mention in reading.mentions for word in WORD.findall(reading.text[slice(*mention[:2])].lower())}


@cache
def kinds_of_things() -> frozenset[str]:
    """Words such as "university" and "syndrome", but not "Hall" and "Park", which are surnames too."""
    words = {phrase.split()[-1].lower() for kind in KINDS_OF_THINGS for phrase in phrases()[kind]}
    return frozenset({*words, "university", "college", "school"} - listed_keys()[1])


def names_a_thing(term: str) -> bool:
    return " " in term and term.split()[-1].lower() in kinds_of_things()


def is_full_name(term: str) -> bool:
    return " " in term and term.split()[0].lower() in listed_keys()[0]


def is_plain_word(term: str, people: set[str]) -> bool:
    """In lower case and on no list of names. A handle such as "annlee" begins with a listed name."""
    first_names, surnames = listed_keys()
    is_glued = any(term[:cut] in first_names and term[cut:] in surnames for cut in range(3, len(term) - 1))
    return term.islower() and not is_glued and not any(term in names for names in (people, first_names, surnames))
