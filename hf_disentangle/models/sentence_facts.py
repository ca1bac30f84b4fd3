"""What a rewrite must keep: numbers, addresses, names, and what the sentence is about.

The subject is found by rules of thumb for English. In other languages they find none, and every word counts alike.
"""

import re
from collections.abc import Sequence

from .sentences import WORD, words_of
from .swearing import RUDE_WORDS

ADDRESS = (
    r"(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+|(?:\w[\w-]{0,62}\.){1,4}(?:com|org|net|io)\b"
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = word_set("the a an my our your their his her its this these those every")
LINKING_VERBS = word_set(
    "is are was were has have had does did isn't aren't wasn't weren't hasn't haven't doesn't didn't don't won't "
    "can't seems seemed looks looked feels felt tastes tasted smells smelled sounds sounded works worked keeps kept "
    "makes made takes took gets got came comes went"
)
FUNCTION_WORDS = DETERMINERS | word_set(
    "i me you he him she it we us they them that there here who what which when where why how one ones "
    "i'm i've i'll i'd you're he's she's it's we're we've they're that's there's what's "
    "am is are was were be been being has have had do does did will would can could should may might must "
    "isn't aren't wasn't weren't hasn't haven't doesn't didn't don't won't wouldn't can't couldn't shouldn't "
    "not no never nor nothing nobody none ever always again still even just only also too very so really quite "
    "and or but yet if because though although while than as of to in on at for with without from by about "
    "into out up down off over after before all any some much many more most less least such "
    "something anything everything someone anyone everyone"
)
VERDICT_OPENERS = word_set("is was it's that's what such")  # as in "what a joke"
NUMBER_WORDS = word_set(
    "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred thousand"
)


def is_content(word: str) -> bool:
    return word[:1].isalnum() and word not in FUNCTION_WORDS


def is_number(word: str) -> bool:
    return word.lower() in NUMBER_WORDS or any(map(str.isdigit, word))


def name_places(typed: Sequence[str]) -> set[int]:
    """Capitalised words that open neither the sentence nor a quotation, unless it is a headline."""
    lettered = [place for place, word in enumerate(typed) if word[0].isalpha()]
    if all(typed[place][0].isupper() for place in lettered):
        return set()
    return {
        place
        for place in lettered[1:]
        if typed[place][0].isupper() and not typed[place].isupper() and typed[place - 1][-1] not in '"“:!?'
        if is_content(typed[place].lower().replace("’", "'")) and typed[place].lower() not in RUDE_WORDS
    }


def changes_facts(old: str, new: str) -> bool:
    """Whether a number or an address was lost or invented, or a name lost."""

    def hard_facts(text: str) -> set[str]:
        found = re.findall(rf"{ADDRESS}|\d+", text.lower())
        return {*found, *NUMBER_WORDS.intersection(words_of(text))}

    typed, kept = WORD.findall(old), set(re.findall(r"\w+", new.lower()))
    names = (re.findall(r"\w+", typed[place].lower())[0] for place in name_places(typed))
    return hard_facts(old) != hard_facts(new) or not kept.issuperset(names)


def subject_places(words: Sequence[str]) -> set[int]:
    """Likely nouns: the word before a linking verb, and the last of those that a determiner leads."""
    places = {place - 1 for place, word in enumerate(words) if place and word in LINKING_VERBS}
    for start in (place + 1 for place, word in enumerate(words) if word in DETERMINERS):
        end = start
        while end < len(words) and is_content(words[end]) and (end == start or not is_like_a_verb(words[end])):
            end += 1
        is_verdict = end == start + 1 and words[start - 1] in ("a", "an") and words[start - 2] in VERDICT_OPENERS
        places |= set() if is_verdict else {end - 1}
    return {place for place in places if is_content(words[place]) and not words[place].endswith("ly")}


def is_like_a_verb(word: str) -> bool:
    return word in LINKING_VERBS or (len(word) > 4 and word.endswith(("ed", "ly")))
