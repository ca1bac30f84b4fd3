"""Turns the user's texts into passages with a slot where a name stood.

No tagger is needed, and none could be afforded. A word that may or may not be a name is left out, since tuning would
learn to keep a name that stayed, and to ignore a term that became a slot.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import regex

from ..people.english import WORDS_TOO
from ..people.names import known_first_names, known_surnames
from ..people.templates import SLOT
from .name_supply import LIKE_A_NAME, NO_NAME, training_names

NAME = "{name}"
WORD = regex.compile(r"\{name\}|[\p{L}\p{M}]+")
SEVERAL_SLOTS = regex.compile(r"\{name\}(?:(?:[ -]| \p{Lu}\.? )\{name\})+")
LONGEST_PASSAGE = 120  # words
FAMILIAR_FROM = 8  # texts


def passages_of(texts: Sequence[str], likeness: Mapping[str, float], keep: Collection[str] = ()) -> list[str]:
    """`likeness` is how much each word of the vocabulary looks like a name."""
    texts = [SLOT.sub(NAME, text) for text in texts]
    counts = Counter(word for text in texts for word in set(WORD.findall(text)))
    listed = (training_names() | known_first_names().keys() | known_surnames()) - WORDS_TOO

    def in_its_place(word: str) -> str:
        low = word.lower()
        chance, is_capital = likeness.get(low), word[0].isupper()
        if word == NAME or low in keep or len(word) < 3 or (chance is not None and chance < NO_NAME):
            return word
        is_name = low in listed if chance is None else chance > LIKE_A_NAME
        if is_name and (is_capital or low in listed):
            return NAME
        # Such as a skill that many CVs have.
        return word if not is_capital or counts[low] or (chance is None and counts[word] >= FAMILIAR_FROM) else ""

    places = {word: in_its_place(word) for word in counts}
    passages = []
    for text in texts:
        words = SEVERAL_SLOTS.sub(NAME, " ".join(WORD.sub(lambda match: places[match[0]], text).split())).split()
        starts = range(0, len(words), LONGEST_PASSAGE)
        passages += [" ".join(words[start : start + LONGEST_PASSAGE]) for start in starts]
    return [passage for passage in passages if WORD.search(passage.replace(NAME, ""))]
