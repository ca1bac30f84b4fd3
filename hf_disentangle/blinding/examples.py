"""What tuning learns from: a piece of text without any name, and twins of it with names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import median

from .name_supply import NameSupply
from .passages import NAME, WORD
from .rare_words import RareWords

TWINS, CANDIDATES = 2, 4
NAMELESS_TWINS = 0.6  # most texts name nobody, and a model that tuning always showed a name would change for them
STATEMENTS = 0.35  # the share of pieces that are about things, and not from the user's texts
#: Without a sentence around it, one strange word may as well be a term, so only a whole name is put in.
WHOLE_NAME = "{whole name}"
SLOTS = re.compile(f"({re.escape(NAME)}|{re.escape(WHOLE_NAME)})")
ROUGH_TOKEN = re.compile(r"\b[a-z]{1,7}\b|\w{1,4}|\S")
#: A name moves a short text most, and short texts cost least. Some long ones keep the later positions in shape.
LENGTHS, LENGTH_WEIGHTS = (2, 4, 6, 9, 14, 24, 60), (6, 12, 12, 8, 4, 2, 1)
AFTER_HEADING = (" ", " ", "\n", "\n", ", ", ": ", " - ", " | ", ". ")
BEFORE_HEADING = ("Name: ", "Dr. ", "Mr. ", "Ms. ", "I am ", "My name is ", "Resume of ", "Dear ", "Hi, ", "By ")
BEFORE_SIGNATURE = (" ", "\n", " - ", " Regards, ", " Thanks, ", " Contact: ", " Written by ")


@dataclass(frozen=True)
class NamedText:
    text: str
    names: tuple[tuple[int, int], ...] = ()  # the start and end of each


@dataclass(frozen=True)
class TuningExample:
    """For a reranker, each version is a query and a text. Otherwise it is one text."""

    nameless: tuple[NamedText, ...]
    twins: tuple[tuple[NamedText, ...], ...]

    @property
    def size(self) -> int:
        """Roughly in tokens."""
        return max(sum(len(ROUGH_TOKEN.findall(part.text)) for part in twin) for twin in self.twins)


class ExampleMaker:
    def __init__(self, names: NameSupply, prompts: Sequence[str] = (), with_queries: bool = False) -> None:
        self.names, self.prompts, self.with_queries = names, list(prompts) or [""], with_queries

    def batch(self, passages: Sequence[str], rng: Random) -> list[TuningExample]:
        """Of several candidates for each passage, the one whose size is most usual, so that little is padding."""
        (length,) = rng.choices(LENGTHS, LENGTH_WEIGHTS)
        pieces = []
        for passage in passages:
            piece = statements if rng.random() < STATEMENTS else partial(piece_of, passage)
            pieces.append([piece(self.names.other_words, length, rng) for _ in range(CANDIDATES)])
        made = [[self.example(words, rng.choice(pieces)[0], rng) for words in own] for own in pieces]
        usual = median(example.size for own in made for example in own)
        return [min(own, key=lambda example: abs(example.size - usual)) for own in made]

    def example(self, words: list[str], other: list[str], rng: Random) -> TuningExample:
        templates = [rng.choice(self.prompts) + with_slots(" ".join(words), rng)]
        if self.with_queries:
            query = made_up_query(words, other, rng) or self.names.other_words.word(rng)
            named = [f"{query} {WHOLE_NAME}", f"{WHOLE_NAME} {query}"]
            templates.insert(0, rng.choice(named) if rng.random() < 0.15 else query)
        twins = []
        for _ in range(TWINS):
            full = self.names.full(rng)
            twins.append(tuple(self.named(template, full, rng) for template in templates))
        nameless = tuple(NamedText(without_slots(template)) for template in templates)
        if rng.random() < NAMELESS_TWINS:
            twins[-1] = nameless
        return TuningExample(nameless, tuple(twins))

    def named(self, template: str, full: str, rng: Random) -> NamedText:
        text, *rest = SLOTS.split(template)
        spans: list[tuple[int, int]] = []
        for slot, part in zip(rest[::2], rest[1::2], strict=True):
            is_full = slot == WHOLE_NAME or rng.random() < (0.3 if spans else 0.6)
            name = full if is_full else rng.choice([full.split()[0], full.split()[-1], self.names.single(rng)])
            spans.append((len(text), len(text) + len(name)))
            text += name + part
        return NamedText(text, tuple(spans))


def statements(rare: RareWords, length: int, rng: Random) -> list[str]:
    words: list[str] = []
    while len(words) <= length:
        words += rare.statement(rng).split()
    return words[: length + 1]


def piece_of(passage: str, rare: RareWords, length: int, rng: Random) -> list[str]:
    words = passage.split()
    start = 0 if rng.random() < 0.3 else rng.randint(0, max(len(words) - length, 0))
    words = words[start : start + length]
    if not WORD.search(" ".join(words).replace(NAME, "")):
        words.append(rare.word(rng))
    for _ in range(rng.choice([0, 0, 1, 1])):
        words.insert(rng.choice([0, *[rng.randint(0, len(words))] * 3]), rare.word(rng))
    return words


def with_slots(text: str, rng: Random) -> str:
    """Where names stand in CVs, letters and running text."""
    draw = rng.random()
    if NAME in text and draw < 0.7:
        return text
    if (draw := rng.random()) < 0.6:
        heading = rng.choice(BEFORE_HEADING) + NAME if rng.random() < 0.2 else WHOLE_NAME
        return heading + rng.choice(AFTER_HEADING) + text
    if draw < 0.75:
        return text + rng.choice(BEFORE_SIGNATURE) + WHOLE_NAME
    words = text.split(" ")
    words.insert(rng.randint(0, len(words)), WHOLE_NAME)
    return " ".join(words)


def without_slots(template: str) -> str:
    template = template.replace(WHOLE_NAME, NAME)
    return template.replace(f" {NAME}", "").replace(f"{NAME} ", "").replace(NAME, "")


def made_up_query(words: Sequence[str], other: Sequence[str], rng: Random) -> str:
    """From a query that the text answers to one that it has nothing to do with."""

    def run_of(source: Sequence[str]) -> list[str]:
        telling = [word for word in WORD.findall(" ".join(source).replace(NAME, " ")) if len(word) > 3]
        start = rng.randint(0, max(len(telling) - 2, 0))
        return telling[start : start + rng.randint(1, 3)]

    sources = rng.choices([(words,), (words, words), (words, other), (other,)], [4, 2, 3, 1])[0]
    return " ".join(dict.fromkeys(word for source in sources for word in run_of(source)))
