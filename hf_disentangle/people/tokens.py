"""A text as words and marks with their places, for the rules that look at a word's neighbours."""

import unicodedata
from functools import cached_property, lru_cache

import regex
from anyascii import anyascii

# A clitic such as 's is a token of its own, and O'Brien is one word.
CLITIC = r"['’\x92](?i:s|ll|d|re|ve|m)\b"
TOKEN = regex.compile(rf"{CLITIC}|[\p{{L}}\p{{M}}\d_]+(?:(?!{CLITIC})['’*][\p{{L}}\p{{M}}]+)*|\n|\S")
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
NOT_IN_KEY = regex.compile(r"\W")
BETWEEN_LABEL_AND_VALUE = frozenset(",:=\"'-\n()s>")  # as in: Given name(s): "
SENTENCE_ENDS = frozenset(".!?:|\n•")
OPENING_MARKS = frozenset("\"'`“\u2018(-*–—#")
ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "mt", "rev", "jr", "sr"})


class Tokens:
    """An index past either end gives the empty word, so that no rule has to check."""

    def __init__(self, text: str) -> None:
        self.text = text
        matches = list(TOKEN.finditer(text))
        self.words, self.spans = [match[0] for match in matches], [match.span() for match in matches]
        self.lowered = list(map(lower_form, self.words))
        # "i saw john", "I saw john" and "I SAW JOHN" alike: capitals tell nothing there.
        titled = [index for index, word in enumerate(self.words) if word[0].isupper() and not word.isupper()]
        self.caseless = not titled if text.isupper() else all(map(self.opens_sentence, titled))
        self.uncased = not titled

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(name_key, self.words))

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def low(self, index: int) -> str:
        return self.lowered[index] if 0 <= index < len(self.words) else ""

    def characters(self, tokens: range) -> tuple[int, int]:
        """Where these tokens start and end in the text."""
        return self.spans[tokens[0]][0], self.spans[tokens[-1]][1]

    def capital(self, index: int) -> bool:
        return self.word(index)[:1].isupper()

    def touches(self, index: int) -> bool:
        """Whether no space parts this token from the next."""
        return 0 <= index < len(self.words) - 1 and self.spans[index][1] == self.spans[index + 1][0]

    def hyphen(self, index: int) -> bool:
        return self.word(index) == "-" and self.touches(index - 1) and self.touches(index)

    def word_before(self, index: int) -> str:
        """In lower case, across the marks between a label and its value, or between a greeting and a name."""
        for back in range(1, 6):
            if self.word(index - back) not in BETWEEN_LABEL_AND_VALUE:
                return self.low(index - back)
        return ""

    def after_stop(self, index: int) -> int:
        """The index of the word that follows an abbreviation."""
        return index + 1 + (self.word(index + 1) == ".")

    def ends_sentence(self, index: int) -> bool:
        before = self.low(index - 1)
        abbreviated = self.word(index) == "." and (before in ABBREVIATIONS or (len(before) == 1 and before.isalpha()))
        return not self.word(index) or (self.word(index) in SENTENCE_ENDS and not abbreviated)

    def opens_sentence(self, index: int) -> bool:
        for _ in range(8):
            if self.word(index - 1) not in OPENING_MARKS:
                break
            index -= 1
        return self.ends_sentence(index - 1)

    def sentence(self, index: int, reach: int = 40) -> range:
        start = end = index
        while index - start < reach and not self.ends_sentence(start - 1):
            start -= 1
        while end - index < reach and not self.ends_sentence(end):
            end += 1
        return range(start, end)

    def in_headline(self, index: int) -> bool:
        """Whether The Sentence Is Written Like This."""
        long = [word for word in map(self.word, self.sentence(index)) if len(word) > 3 and word.isalpha()]
        return len(long) >= 2 and sum(word[0].isupper() for word in long) >= 0.8 * len(long)


@lru_cache(2**16)
def lower_form(word: str) -> str:
    """One spelling of a word, however its accents and apostrophes were stored."""
    return unicodedata.normalize("NFC", word).lower().replace("’", "'").replace("\x92", "'")


@lru_cache(2**16)
def name_key(word: str) -> str:
    """As an e-mail address spells it: O'Néill is oneill. Digits and underscores stay, and a mark gives nothing."""
    if not any(map(str.isalnum, word)):
        return ""
    return NOT_IN_KEY.sub("", anyascii(unicodedata.normalize("NFC", word)).lower()) or lower_form(word)


def cased_like(model: str, word: str) -> str:
    """`word` in the capitals of `model`. A name's inner capital, as in DeShawn, is kept."""
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word.lower()
