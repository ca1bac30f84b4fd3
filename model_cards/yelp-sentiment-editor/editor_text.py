"""Edits are spliced into the user's own string, so all that lies outside them stays as it was typed."""

import re
from collections.abc import Sequence

from .sentences import CLITIC, Sentence, Span, plain, words_of

HOLE = "\0"


class EditedSentence(Sentence):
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
        for span, fill in reversed([self.narrowed(*pair) for pair in zip(spans, fills, strict=True)]):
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

    def narrowed(self, span: Span, fill: str) -> tuple[Span, str]:
        """Without the outer words that the fill only repeats, so that each word keeps its own casing."""
        (start, end), new = span, fill.split()
        while min(end - start, len(new)) > 1:
            old = self.typed((start, end)).lower().split()
            if new[0].lower() == old[0] == self.words[start]:
                start, new = start + 1, new[1:]
            elif new[-1].lower() == old[-1] == self.words[end - 1]:
                end, new = end - 1, new[:-1]
            else:
                break
        return (start, end), " ".join(new)

    def in_its_manner(self, fill: str, replaced: str) -> str:
        """The fill with the replaced words' casing, and the sentence's apostrophes and spacing."""
        if re.search(rf" (?:{CLITIC}|[.,!?](?:\s|$))", self.text):
            fill = re.sub(rf"(?<=\w)(?!['’]t\b)(?={CLITIC})", " ", fill)
        if "’" in self.text:
            fill = fill.replace("'", "’")
        if replaced.isupper() and (len(replaced) > 1 or self.text.isupper()):
            return fill.upper()
        if not self.text.islower():
            fill = re.sub(r"\bi\b", "I", fill)
        starts_sentence = self.text.lstrip(" \"'“(").startswith(replaced)
        capital = replaced[0].isupper() and (starts_sentence or not re.match(r"I\b|[A-Z]{2}", replaced))
        return fill[0].upper() + fill[1:] if capital else fill
