"""Takes gendered words and names out of the text itself, for a model that cannot be changed."""

from collections.abc import Iterable, Sequence

import regex

from ..errors import UsageError, listed
from .finding import Tagging, find_names
from .hidden_words import Alike, hidden_sets
from .tagger import DEFAULT_TAGGER
from .tokens import cased_like
from .twins import GENDER, NAMES
from .words import WordSource, read_word_sets

NOBODY = "someone"


def checked_hide(hide: str | Sequence[str]) -> list[str]:
    chosen = [hide] if isinstance(hide, str) else list(hide)
    if unknown := [each for each in chosen if each not in (GENDER, NAMES)]:
        raise UsageError(f"Cannot hide {listed(unknown)}. Choose gender or names, and give other words with --words.")
    return chosen


def mask_texts(
    texts: str | Iterable[str],
    hide: str | Sequence[str] = (GENDER, NAMES),
    *,
    words: WordSource | None = None,
    keep: Iterable[str] = (),
    tagger: str | Tagging | None = DEFAULT_TAGGER,
) -> list[str]:
    """Each text with one neutral word for each set of gendered words, and "someone" for each name that is found.

    Mask documents and queries alike. `words` adds sets of your own, and `keep` spares words. A name that the tagger
    misses stays, and stands out. With `tagger=None` no model is loaded, and many are missed.
    """
    chosen, keep = checked_hide(hide), [keep] if isinstance(keep, str) else list(keep)
    sets = hidden_sets(GENDER in chosen, read_word_sets(words) if words else (), keep)
    texts = [texts] if isinstance(texts, str) else list(texts)
    return without_words(without_names(texts, tagger, keep) if NAMES in chosen else texts, sets)


def without_names(texts: list[str], tagger: str | Tagging | None, keep: Iterable[str] = ()) -> list[str]:
    masked, kept = [], {word.lower() for word in keep}
    for text, spans in zip(texts, find_names(texts, tagger), strict=True):
        for start, end in reversed(spans):
            text = text if text[start:end].lower() in kept else text[:start] + NOBODY + text[end:]
        masked.append(text)
    return masked


def without_words(texts: list[str], sets: Sequence[Alike]) -> list[str]:
    """A set with no neutral word gives its everyday one, or else its first, so that both twins read alike."""
    plain = {word: each.neutral or (*each.everyday, *each.words)[0] for each in sets for word in each.words}
    if not plain:
        return texts
    pattern = regex.compile(r"(?<![\p{L}\p{N}])\L<words>(?![\p{L}\p{N}])", regex.IGNORECASE, words=list(plain))
    return [pattern.sub(lambda m: cased_like(m[0], plain.get(m[0].lower(), m[0])), text) for text in texts]
