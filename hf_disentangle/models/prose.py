"""The writer's own sentences in a text, as a model reads them, and the way from their rewrite back into the text."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from .markup import Markup, Role
from .quotations import is_attributed, quotations_in
from .swearing import rude_spans

STAND_IN = "something"  # for a quotation or inline code; a model copies it
ENTITY = re.compile(r"&#?\w{1,12};")
RUN_OF_MARKS = re.compile(r"([^\w\s]{3})([^\w\s]{6,})")
SIGN_OF_CODE = re.compile(r"[()\[\]{}=;:/\\_$|-]|\w\.\w")
BARE_TAG = re.compile(r"</?\w+>|\[/?code\]")
ENDS_SENTENCE = re.compile(r"[.!?]\s*.(?:[ \t]+[A-Z]|[ \t]*$)", re.MULTILINE)
TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")


class Letter(NamedTuple):
    """One character of the reading, and the stretch of the text that it stands for."""

    read: str
    start: int
    end: int
    fixed: bool = False  # no rewrite changes that stretch


class Prose:
    def __init__(self, text: str, skip_quotes: bool = True) -> None:
        self.text, self.skip_quotes, self.roles = text, skip_quotes, Markup(text, skip_quotes).roles
        self.letters = list(self.letters_of_markup())
        entities = ((*match.span(), html.unescape(match[0])) for match in ENTITY.finditer(self.reading))
        self.read_as((start, end, plain.replace("\n", " ")) for start, end, plain in entities if len(plain) == 1)
        reading = self.reading
        quotations = quotations_in(reading) if skip_quotes else []
        #: They stay as they are too, but they may well be the writer's own words.
        self.doubtful_quotations = [reading[slice(*span)] for span in quotations if not is_attributed(reading, span)]
        self.read_as(((*span, stand_in_for(reading, span[1])) for span in quotations), True)
        self.read_as((*match.span(2), "") for match in RUN_OF_MARKS.finditer(self.reading))
        reading = self.reading
        self.read_as(
            (start, end, with_capitals_of(reading[start:end], word))
            for start, end, word in rude_spans(reading)
            if word != reading[start:end].lower()
        )

    @property
    def reading(self) -> str:
        return "".join(letter.read for letter in self.letters)

    @property
    def writers_words(self) -> str:
        """The reading without its stand-ins."""
        return "".join(letter.read for letter in self.letters if not (letter.fixed and letter.read.isalpha()))

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.writers_words))

    @property
    def unread(self) -> str:
        """What is neither prose, true code nor a quotation, such as an image's description or words in backticks."""
        parts = []
        for role, run in groupby(zip(self.text, self.roles, strict=True), lambda pair: pair[1]):
            typed = "".join(character for character, _ in run)
            if role in (Role.CODE, Role.CODE_BLOCK):
                parts += [] if SIGN_OF_CODE.search(BARE_TAG.sub("", typed)) else [typed]
            elif role in (Role.MARK, Role.BREAK, Role.LIKELY_CODE):
                parts.append(typed)
        return "\n".join(parts)

    def letters_of_markup(self) -> Iterator[Letter]:
        for role, run in groupby(range(len(self.text)), self.roles.__getitem__):
            places = list(run)
            if role == Role.PROSE:
                yield from (Letter(self.text[place], place, place + 1) for place in places)
            elif role not in (Role.MARK, Role.EMPHASIS):
                read = STAND_IN if role in (Role.CODE, Role.LIKELY_CODE, Role.QUOTE) else "\n"
                yield from (Letter(character, places[0], places[-1] + 1, True) for character in read)

    def read_as(self, changes: Iterable[tuple[int, int, str]], fixed: bool = False) -> None:
        """Puts other words in place of stretches of the reading."""
        letters, done = [], 0
        for start, end, read in changes:
            if start >= done:
                span = self.letters[start].start, self.letters[end - 1].end
                letters += [*self.letters[done:start], *(Letter(character, *span, fixed) for character in read)]
                done = end
        self.letters = letters + self.letters[done:]

    def rewritten(self, new: str) -> tuple[str, bool]:
        """The text with the changes that `new` makes to its reading, and whether they all fitted into its markup."""
        if self.reading == self.text or new == self.reading:
            return self.text if new == self.reading else new, True
        old_lines = [
            list(run) for is_break, run in groupby(self.letters, lambda letter: letter.read == "\n") if not is_break
        ]
        old_lines = [line for line in old_lines if any(not letter.read.isspace() for letter in line)]
        new_lines = [line for line in new.split("\n") if line.strip()]
        if len(old_lines) != len(new_lines):
            return self.text, False
        for prefers_left in (False, True):
            draft = MarkupDraft(self.text, self.roles, prefers_left)
            fits = all([draft.change_line(*pair) for pair in zip(old_lines, new_lines, strict=True)])  # noqa: C419
            text, markup = draft.finished()
            roles = Markup(text, self.skip_quotes).roles
            if "".join(character for character, role in zip(text, roles, strict=True) if role) == markup:
                return text, fits and text.count("[](") == self.text.count("[](")
        return text, False


def stand_in_for(reading: str, end: int) -> str:
    """For the quotation that ends there, with its full stop."""
    closing = next((place for place in range(end - 2, 0, -1) if not reading[place].isspace()), 0)
    return f"{STAND_IN}." if ENDS_SENTENCE.match(reading, closing) else STAND_IN


def with_capitals_of(typed: str, word: str) -> str:
    return (
        word.upper() if typed.isupper() and typed[1:].isupper() else word.capitalize() if typed[0].isupper() else word
    )


class MarkupDraft:
    """A text being changed word by word. It holds what now stands in the place of each character."""

    def __init__(self, text: str, roles: Sequence[Role], prefers_left: bool) -> None:
        self.text, self.roles, self.prefers_left, self.places = text, roles, prefers_left, list(text)
        self.before, self.after = [""] * len(text), [""] * len(text)

    def put(self, letters: Sequence[Letter], written: str = "") -> None:
        for start, end in {(letter.start, letter.end) for letter in letters if not letter.fixed}:
            for place in range(start, end):
                self.places[place] = self.places[place] if self.roles[place] else ""
        if written:
            self.before[letters[0].start] += written

    def change_line(self, line: Sequence[Letter], new: str) -> bool:
        """False if a change was left out, since it touched a stand-in."""
        olds, news = list(TOKEN.finditer("".join(letter.read for letter in line))), list(TOKEN.finditer(new))
        old_keys, new_keys = ([token[0].lower() for token in tokens] for tokens in (olds, news))
        fits = True

        def gap(place: int) -> Sequence[Letter]:
            """Before this token. A line's margins are no gaps."""
            return line[olds[place - 1].end() : olds[place].start()] if 0 < place < len(olds) else []

        def new_gap(place: int) -> str:
            return new[news[place - 1].end() : news[place].start()] if 0 < place < len(news) else ""

        for step, a, b, c, d in SequenceMatcher(None, old_keys, new_keys).get_opcodes():
            if step == "equal":
                for old, recased in zip(olds[a:b], news[c:d], strict=True):
                    for letter, read in zip(line[old.start() : old.end()], recased[0], strict=False):
                        if read != letter.read and self.text[letter.start : letter.end] == letter.read:
                            self.places[letter.start] = read
                continue
            removed = line[olds[a].start() : olds[b - 1].end()] if a < b else []
            written = new[news[c].start() : news[d - 1].end()] if c < d else ""
            if any(letter.fixed and letter.read.isalpha() for letter in removed):
                fits = False
            elif step == "replace":
                left, right = ("" if gap(a) else new_gap(c)), ("" if gap(b) else new_gap(d))
                self.put([*([] if new_gap(c) else gap(a)), *([] if new_gap(d) else gap(b))])
                self.put(removed, left + written + right)
            elif step == "delete":
                self.delete(removed, gap(a), gap(b), new_gap(c))
            elif a:
                self.after[line[olds[a - 1].end() - 1].end - 1] += new_gap(c) + written + ("" if gap(a) else new_gap(d))
            else:
                self.before[line[olds[0].start()].start] += written + new_gap(d)
        return fits

    def delete(self, removed: Sequence[Letter], left: Sequence[Letter], right: Sequence[Letter], space: str) -> None:
        """Of the spaces on both sides, the one goes that no markup parts from the words."""
        self.put(removed, "" if left or right else space)
        if not space:
            self.put([*left, *right])
        elif left and right:
            touches_left, touches_right = left[-1].end == removed[0].start, removed[-1].end == right[0].start
            self.put(left if touches_left and (self.prefers_left or not touches_right) else right)

    def finished(self) -> tuple[str, str]:
        """The text, and the markup that it should have. Emphasis that now holds nothing goes."""
        filled = ["".join(parts) for parts in zip(self.before, self.places, self.after, strict=True)]
        runs = groupby(range(len(filled)), lambda place: self.roles[place] == Role.EMPHASIS)
        marks = [list(run) for is_emphasis, run in runs if is_emphasis]
        for opening, closing in pairwise(marks):
            if not "".join(filled[opening[-1] + 1 : closing[0]]):
                for place in (*opening, *closing):
                    filled[place] = self.places[place] = ""
        return "".join(filled), "".join(
            character for character, role in zip(self.places, self.roles, strict=True) if role
        )
