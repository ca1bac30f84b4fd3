"""Edits are spliced into the user's own string, so all that lies outside them stays as it was typed."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

Span = tuple[int, int]  # of words

CLITIC = r"(?:n['’]t|['’](?:s|m|d|t|re|ve|ll))\b"
BLOB = r"[!-~]{100,}|\w{100,}"  # such as a key or an encoded image
# "do n't" is one word, as pre-tokenised corpora write it. A run of punctuation is one too.
WORD = re.compile(rf"{BLOB}|[\w\u0300-\u036f]+(?: {CLITIC}|[-'’]\w+)*|[^\w\s]+", re.IGNORECASE)
NEEDLESS_SPACE = re.compile(rf" (?={CLITIC}|[.,!?;:%)])|(?<=[($]) ", re.IGNORECASE)
# A short capitalised word before a stop, as in "Dr. Lee", ends no sentence.
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]s)[.!?…。]+[\"'”’)]*\s+|[\n\r]\s*")
MOST_WORDS = 48
CONJUNCTIONS = ("and", "but")
HOLE = "\0"


def plain(text: str, lowercase: bool) -> str:
    """Text as the backbone was pretrained on it. Without `<`, none of it can pass for a special token."""
    text = re.sub(BLOB, "something", text).replace("<", " ").replace("’", "'")
    text = NEEDLESS_SPACE.sub("", " ".join(text.split()))
    return text.lower() if lowercase else text


def words_of(text: str) -> list[str]:
    return [word.replace(" ", "").replace("’", "'").lower() for word in WORD.findall(text)]


def words_of_tokens(ends: Sequence[int], offsets: Sequence[Sequence[int]]) -> list[int]:
    """For each token, the word in which it ends, or -1 for a special token. `ends` are the words' own."""
    return [min(bisect_left(ends, end), len(ends) - 1) if end else -1 for _, end in offsets]


def runs_of(inside: Sequence[bool]) -> list[Span]:
    runs = [list(run) for chosen, run in groupby(range(len(inside)), inside.__getitem__) if chosen]
    return [(run[0], run[-1] + 1) for run in runs]


def clauses_of(words: Sequence[str]) -> list[Span]:
    """Roughly: the stretches between punctuation and conjunctions."""
    return runs_of([word[0].isalnum() and word not in CONJUNCTIONS for word in words])


def sentences_of(text: str) -> Iterator[str]:
    """Parts that join up to the text. An overlong sentence is cut at its last punctuation that fits."""
    ends = [match.end() for match in SENTENCE_END.finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        found, first = list(WORD.finditer(text, start, end)), 0
        while len(found) - first > MOST_WORDS:
            places = range(first + MOST_WORDS // 3, first + MOST_WORDS + 1)
            first = max((place for place in places if found[place - 1][0] in ",;:"), default=places[-1])
            yield text[start : found[first].start()]
            start = found[first].start()
        if start < end:
            yield text[start:end]


@dataclass
class Sentence:
    text: str
    places: list[Span]  # of characters, for each word
    words: list[str]

    @classmethod
    def of(cls, text: str) -> "Sentence":
        return cls(text, [match.span() for match in WORD.finditer(text)], words_of(text))

    def typed(self, span: Span) -> str:
        return self.text[self.places[span[0]][0] : self.places[span[1] - 1][1]]

    def template(self, spans: Sequence[Span], marks: Sequence[str], lowercase: bool) -> str:
        """What the encoder reads: the sentence with a mark in place of each span, which may be empty."""
        text = self.text.replace(HOLE, " ")
        for start, end in reversed(spans):
            left = self.places[start][0]
            text = f"{text[:left]} {HOLE} {text[self.places[end - 1][1] if end > start else left :]}"
        first, *rest = plain(text, lowercase).split(HOLE)
        return first + "".join(mark + part for mark, part in zip(marks, rest, strict=False))

    def filled(self, spans: Sequence[Span], fills: Sequence[str]) -> str:
        text = self.text
        for span, fill in reversed(list(zip(spans, fills, strict=True))):
            before, after = text[: self.places[span[0]][0]], text[self.places[span[1] - 1][1] :]
            if words_of(fill) == self.words[slice(*span)]:
                continue
            if fill:
                text = before + self.in_its_manner(fill, self.typed(span)) + after
            elif before[-1:] == " ":
                text = before[:-1] + after
            else:
                after = after.lstrip(" ")
                capital = self.typed(span)[0].isupper()
                text = before + (after[:1].upper() + after[1:] if capital else after)
        return text

    def in_its_manner(self, fill: str, replaced: str) -> str:
        """The fill with the replaced words' casing, and the sentence's apostrophes and spacing."""
        if re.search(rf" (?:{CLITIC}|[.,!?](?:\s|$))", self.text):
            fill = re.sub(rf"(?<=\w)(?!['’]t\b)(?={CLITIC})", " ", fill)
        if "’" in self.text:
            fill = fill.replace("'", "’")
        if replaced.isupper() and len(replaced) > 1:
            return fill.upper()
        if not self.text.islower():
            fill = re.sub(r"\bi\b", "I", fill)
        starts_sentence = self.text.lstrip(" \"'“(").startswith(replaced)
        capital = replaced[0].isupper() and (starts_sentence or not re.match(r"I\b", replaced))
        return fill[0].upper() + fill[1:] if capital else fill
