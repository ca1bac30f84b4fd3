"""Takes the person out of the text itself, for a model that cannot be changed."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from ..errors import UsageError, listed
from ..options import as_list
from .hidden_words import Alike, hidden_sets
from .inputs import texts_and_names
from .reader import Reader
from .reading import OPEN_QUOTE, Edit, Reading
from .spans import Phrases, Spans
from .swaps import GENDER, NAMES
from .tagger import DEFAULT_TAGGER, Tagging
from .tokens import cased_like
from .words import WordSource, read_word_sets

NOBODY = "someone"
# Each is valid where it stands, in a link or in JSON, and reaches nobody.
PLACEHOLDERS = {"email": "someone@example.com", "link": "example.com", "handle": NOBODY, "phone": "5550100"}
ENDS_IN_SUFFIX = regex.compile(r"(?i)(?<=\b[js]r)\.(?! *(?:$|\n|(?-i:\p{Lu})))")
AT_ONCE = 2000  # texts, so that memory does not grow with their number


def checked_hide(hide: str | Sequence[str]) -> list[str]:
    chosen = list(as_list(hide))
    if unknown := [each for each in chosen if each not in (GENDER, NAMES)]:
        raise UsageError(f"Cannot hide {listed(unknown)}. Choose gender or names, and give other words with --words.")
    return chosen


class Masker:
    """`mask_texts` with its settings fixed, and its tagger loaded once."""

    def __init__(
        self,
        hide: str | Sequence[str] = (GENDER, NAMES),
        *,
        words: WordSource | None = None,
        keep: Iterable[str] = (),
        tagger: str | Tagging | None = DEFAULT_TAGGER,
    ) -> None:
        self.hide, keep = checked_hide(hide), list(as_list(keep))
        self.reader = Reader(tagger if NAMES in self.hide else None, keep, english=GENDER in self.hide)
        self.plain_words = plain_words(hidden_sets(False, read_word_sets(words) if words else (), keep))
        self.user_words = Phrases(self.plain_words)

    def __call__(self, texts: str | Iterable[str], names: str | Iterable[str | None] | None = None) -> list[str]:
        return list(map(self.masked, self.read(texts, names)))

    def read(self, texts: str | Iterable[str], names: str | Iterable[str | None] | None = None) -> Iterator[Reading]:
        texts, names = texts_and_names(texts, names)
        for start in range(0, len(texts), AT_ONCE):
            yield from self.reader.read(texts[start : start + AT_ONCE], names[start : start + AT_ONCE])

    def masked(self, reading: Reading) -> str:
        text, edits = reading.text, list(name_edits(reading) if NAMES in self.hide else ())
        if self.plain_words:
            kept = Spans(each[:2] for each in self.reader.kept.find(text))
            for start, end, phrase in self.user_words.find(text):
                if not kept.cover(start, end):
                    edits += reading.with_article(start, end, cased_like(text[start:end], self.plain_words[phrase]))
        for word in reading.gender_words:
            # "Mr." has a full stop, and "Miss" has none.
            has_stop = word.neutral.lower() == "mx" and word.personal and text.startswith(".", word.end)
            edits += reading.with_article(word.start, word.end + has_stop, word.neutral)
        return reading.edited(edits)


def name_edits(reading: Reading) -> Iterator[Edit]:
    text, contacts = reading.text, Spans(contact[:2] for contact in reading.contacts)
    yield from ((start, end, PLACEHOLDERS[kind]) for start, end, kind in reading.contacts)
    for start, end, *_ in reading.mentions:
        if contacts.overlap(start, end):
            continue
        owns = text[end - 1] in "sSzx" and text[end : end + 2] in ("' ", "’ ")
        if owns and not OPEN_QUOTE.search(text, max(0, start - 80), start + 1):  # "Jones' work", as "Lee's work"
            yield start, end + 1, f"{NOBODY}{text[end]}s"
        else:
            yield start, end + bool(ENDS_IN_SUFFIX.match(text, end)), NOBODY


def plain_words(sets: Sequence[Alike]) -> dict[str, str]:
    """A set with no neutral word gives its everyday one, or else its first, so that both twins read alike."""
    return {word: each.neutral or (*each.everyday, *each.words)[0] for each in sets for word in each.words}


def mask_texts(
    texts: str | Iterable[str],
    hide: str | Sequence[str] = (GENDER, NAMES),
    *,
    names: str | Iterable[str | None] | None = None,
    words: WordSource | None = None,
    keep: Iterable[str] = (),
    tagger: str | Tagging | None = DEFAULT_TAGGER,
) -> list[str]:
    """Replaces names, contact details and gendered words with neutral ones. It is not anonymisation.

    Mask documents, and leave the names in queries alone.

    Args:
        texts: One text, or several. A blank cell gives the empty text.
        hide: `gender`, `names` or both. `names` also hides e-mail addresses, personal links, handles and phone numbers.
        names: The name of each text's person, or None where it is not known. A text with a name needs no model, and
            other people's names stay in it.
        words: Further word sets to make alike: a file, or mappings such as `{"christian": "church", ...}`.
        keep: Words and phrases to spare.
        tagger: What finds the names that are not given: ours, or a token classifier's Hub id or folder. None loads no
            model, and misses many names.

    Returns:
        The masked texts, in order.

    Example:
        >>> mask_texts(["Ms Ann Lee (alee@uni.edu) lost her key."], names=["Ann Lee"])
        ['Mx someone (someone@example.com) lost their key.']
    """
    return Masker(hide, words=words, keep=keep, tagger=tagger)(texts, names)


def without_words(texts: list[str], sets: Sequence[Alike]) -> list[str]:
    """Wherever they stand, as a blinded model reads them."""
    plain = plain_words(sets)
    phrases = Phrases(plain)
    return [
        Reading(text).edited(
            (start, end, cased_like(text[start:end], plain[word])) for start, end, word in phrases.find(text)
        )
        for text in texts
    ]
