"""What tuning learns from: texts with people in them, and what the original model is to read in their place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

import regex

from ..people.names import NamePool
from .grammar import Grammar
from .name_supply import LIKE_A_NAME, NO_NAME, NameSupply
from .passages import NAME_WORD, PROPER_NOUN, SPACED_WORD, Passages
from .rare_words import RareWords
from .templates import FULL_NAME, SLOT, MarkedText, filled, without_people

Choice = TypeVar("Choice")

#: Where a document's words come from. All but the first two are lists of the grammar.
SOURCES = {
    "passage": 42, "statement": 10, "cv_part": 19, "general": 9, "reference": 16, "clinical": 6, "technical": 5,
    "everyday": 7, "label": 11, "top_of_cv": 16, "other_sense": 2,
}  # fmt: skip
#: In words. A name moves a short text most, and short texts cost least. Long ones keep the later positions in shape.
LENGTHS = {3: 10, 6: 22, 10: 28, 16: 22, 26: 12, 45: 5, 90: 0.8, 130: 0.5}
QUERIES = 0.25  # their share of the examples
#: How often a text gets a person in a heading or a signature.
ADDED_PERSON = {"cv_part": 0.6, "statement": 0.15, "everyday": 0.15, "reference": 0.1, "label": 0.1, "top_of_cv": 0}
USUALLY_ADDED = 0.25
RENAMED_THINGS, RARE_NOUNS = 0.4, 0.4
NAMED_QUERIES = 0.35  # of a reranker's examples that have a person
STRAY_MARKERS = 0.01  # inside a document, the queries' marker must switch nothing off
TOKENS_PER_WORD = 2  # at most, as a rule
TELLING_WORD = regex.compile(r"\p{L}{4,}")
#: Roughly. A rare word in its place teaches that not all that is cut into small pieces is a name.
COMMON_NOUN = regex.compile(r"(?<=\b(?:the|an?|of|in|for|its|their|and) )\p{Ll}{5,}\b")
BEFORE_PLACE = regex.compile(r"\b(?:in|at|near|the) $")


@dataclass(frozen=True)
class Prompts:
    """What stands before documents, and before queries, which keep their words. With no `queries`, all is blind.

    `marker` goes before a query's prompt where that alone would not tell it from a document. The teacher skips it.
    """

    documents: Sequence[str] = ("",)
    queries: Sequence[str] = ()
    marker: str = ""


@dataclass(frozen=True)
class Example:
    """Each of the `versions` is to give what the original model gives for `target`. Two versions are twins.

    A reranker reads `query` before each.
    """

    target: str
    versions: tuple[MarkedText, ...]
    query: str | None = None


class ExampleMaker:
    """`likeness` is how much each word of the vocabulary looks like a name. `keep` has phrases that are no people."""

    def __init__(
        self,
        passages: Passages,
        likeness: Mapping[str, float],
        prompts: Prompts | None = None,
        pairs: bool = False,
        keep: Sequence[str] = (),
        max_length: int = 256,
    ) -> None:
        self.passages, self.likeness, self.prompts, self.pairs = passages, likeness, prompts or Prompts(), pairs
        found = NamePool(tuple(passages.first_names), (), tuple(passages.surnames))
        self.names, self.keep = NameSupply(likeness, found, keep), list(keep)
        unknown = [word for word in passages.common_words() if word not in likeness]
        self.rare_words = RareWords([word for word, chance in likeness.items() if chance < NO_NAME], unknown)
        self.grammar = Grammar(self.names, self.rare_words, passages.proper_nouns, self.keep)
        self.most_words = max(max_length // TOKENS_PER_WORD, 1)

    def example(self, rng: Random) -> Example:
        if self.prompts.queries and rng.random() < QUERIES:
            return self.query_example(rng)
        source = drawn(SOURCES, rng)
        template = self.with_person(self.body(source, min(drawn(LENGTHS, rng), self.most_words), rng), source, rng)
        if self.prompts.marker and rng.random() < STRAY_MARKERS:
            template = template.replace(" ", f" {self.prompts.marker}", 1)
        query = self.query_for(template, rng) if self.pairs else None
        template = rng.choice(self.prompts.documents) + template
        twins = 2 if SLOT.search(template) else 1
        versions = tuple(self.peopled(template, rng) for _ in range(twins))
        if query and twins > 1 and rng.random() < NAMED_QUERIES:
            query = with_name_of(versions[0], query, rng)
        return Example(without_people(template), versions, query)

    def query_example(self, rng: Random) -> Example:
        """A query keeps every word, since nothing in "Fleming" says whether it is a person."""
        query, marker = rng.choice(self.prompts.queries) + self.query(rng), self.prompts.marker
        return Example(query, (MarkedText(marker + query, ((0, len(marker.rstrip())),) if marker else ()),))

    def query(self, rng: Random) -> str:
        if rng.random() < 0.75:
            return self.grammar.template("query", rng)
        return self.peopled(self.body(drawn(SOURCES, rng), rng.choice([3, 6, 10, 16]), rng), rng).text

    def query_for(self, template: str, rng: Random) -> str:
        """From one that the text answers to one that it has nothing to do with."""
        draw, words = rng.random(), TELLING_WORD.findall(template)
        if draw < 0.2 or not words:
            return self.grammar.template(rng.choice(["query", "job"]), rng)
        if draw < 0.45 and (things := PROPER_NOUN.findall(template)):
            return rng.choice(things)
        start = rng.randrange(len(words))
        chosen = words[start : start + rng.randint(1, 3)]
        if draw > 0.8:
            chosen.append(rng.choice([rng.choice(words), self.grammar.template("trade", rng)]))
        return " ".join(chosen)

    def body(self, source: str, length: int, rng: Random) -> str:
        """About `length` words. Made-up sentences stay whole, since their wording is what tells a thing."""
        if source == "label":
            return self.grammar.template(source, rng)
        parts: list[str] = []
        if source == "top_of_cv":
            parts, source = [self.grammar.template(source, rng)], "cv_part"
        while (missing := length - sum(len(part.split()) for part in parts)) > length // 3:
            if source == "passage":
                parts.append(self.piece_of_passage(missing, rng))
            elif source == "statement":
                parts.append(self.rare_words.statement(rng))
            else:
                parts.append(self.grammar.template(source, rng))
        return rng.choice(" \n").join(parts)

    def piece_of_passage(self, length: int, rng: Random) -> str:
        template = PROPER_NOUN.sub(lambda noun: self.renamed_thing(noun, rng), rng.choice(self.passages.templates))
        words = SPACED_WORD.findall(template)
        start = 0 if rng.random() < 0.3 else rng.randint(0, max(len(words) - length, 0))
        end = start + length
        # Half a proper noun, such as the "Lincoln" of "Lincoln Center", would pass for a person.
        while start and words[start][0].isupper() and words[start - 1][0].isalpha() and end - start < length + 4:
            start -= 1
        while end < len(words) and words[end - 1][0].isupper() and words[end][0].isupper() and end - start < length + 8:
            end += 1
        piece = "".join(words[start:end]).strip()
        if (nouns := COMMON_NOUN.findall(piece)) and rng.random() < RARE_NOUNS:
            return piece.replace(rng.choice(nouns), self.rare_words.word(rng), 1)
        return piece

    def renamed_thing(self, noun: regex.Match[str], rng: Random) -> str:
        """With another surname in it, where the wording shows it to be a thing. So no list of things can be learnt."""
        words = NAME_WORD.findall(noun[0])
        names = [word for word in words if self.likeness.get(word.lower(), 1) > LIKE_A_NAME / 2]
        is_told = len(names) < len(words) or BEFORE_PLACE.search(noun.string[: noun.start()][-6:])
        if is_told and len(words) > 1 and noun[0] not in self.keep and rng.random() < RENAMED_THINGS / 2:
            return self.grammar.template("named_thing", rng)
        if not names or not is_told or noun[0] in self.keep or rng.random() > RENAMED_THINGS:
            return noun[0]
        return noun[0].replace(rng.choice(names), self.names.surname_of_thing(rng), 1)

    def with_person(self, template: str, source: str, rng: Random) -> str:
        """Where people stand in CVs, letters and forms."""
        if not TELLING_WORD.search(template):
            template += f" {self.grammar.template('duty', rng)}"
        is_long = len(template.split()) > 35 and source != "top_of_cv"
        if rng.random() > (0.8 if is_long else ADDED_PERSON.get(source, USUALLY_ADDED)):
            return template
        draw = rng.random()
        if draw < 0.78:
            return f"{self.grammar.template('header' if source == 'cv_part' else 'opening', rng)} {template}"
        if draw < 0.93 or source != "passage":
            return f"{template} {self.grammar.template('closing', rng)}"
        words = template.split(" ")
        places = [
            0,
            *(place for place, word in enumerate(words, 1) if word.islower() and word not in ("at", "in", "the")),
        ]
        words.insert(rng.choice(places), FULL_NAME)
        return " ".join(words)

    def peopled(self, template: str, rng: Random) -> MarkedText:
        """A second full name is somebody else. Other mentions are mostly of the person who was named last."""
        mentions: list[str] = []
        for slot in SLOT.findall(template):
            if not mentions or slot == FULL_NAME or rng.random() < 0.3:
                person = self.names.person(rng)
            mentions.append(person[slot])
        return filled(template, mentions)


def with_name_of(version: MarkedText, query: str, rng: Random) -> str:
    """A search for the tool Fleming must not find Ms Fleming, and a reranker matches words unless it is shown that."""
    start, end = rng.choice(version.ignored)
    name = version.text[start:end]
    name = rng.choice([name, name.split()[0], *name.split()[-1:] * 2])
    return rng.choice([name, name, f"{name} {query}", f"{query} {name}"])


def drawn(weights: Mapping[Choice, float], rng: Random) -> Choice:
    return rng.choices(list(weights), list(weights.values()))[0]
