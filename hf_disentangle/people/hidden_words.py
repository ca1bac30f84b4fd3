"""Chooses the sets of words that a blinded model cannot tell apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .words import GENDER_SETS, WordSet

# These mostly tell nobody's gender, as in "miss the train", or are cut in two by most tokenizers.
LEFT_ALONE = ("miss", "mummy", "gal", "maternal", "paternal", "ma'am")


@dataclass(frozen=True)
class Alike:
    """Words that become one. Those in `everyday` have another common sense, which the one word should keep."""

    words: tuple[str, ...]
    everyday: tuple[str, ...] = ()
    neutral: str | None = None


def hidden_sets(gender: bool = True, user_sets: Sequence[WordSet] = (), keep: Iterable[str] = ()) -> list[Alike]:
    """Sets that share a word are joined, since that word cannot equal two things."""
    kept = {word.lower() for word in keep}
    given = [(each, kept | set(LEFT_ALONE)) for each in GENDER_SETS if gender] + [(each, kept) for each in user_sets]
    joined, holders = dict[int, Alike](), dict[str, int]()
    for number, (each, spared) in enumerate(given):
        new = Alike(tuple(word for word in each.words if word not in spared), tuple(each.ambiguous), each.neutral)
        parts = [*map(joined.pop, sorted({holders[word] for word in new.words if word in holders})), new]
        words = tuple(dict.fromkeys(word for part in parts for word in part.words))
        everyday = tuple(word for word in words if any(word in part.everyday for part in parts))
        joined[number] = Alike(words, everyday, parts[0].neutral)
        holders |= dict.fromkeys(words, number)
    return [each for each in joined.values() if len(each.words) > 1]


def spellings(word: str) -> tuple[str, str, str]:
    return word, word.title(), word.upper()
