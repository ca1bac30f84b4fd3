"""Public texts as runs of characters, each marked as a person's name, another name, neither, or unknown."""

import html
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from hf_disentangle.people.tokens import Tokens

from .teacher import rows_of

PERSON, THING, NEITHER, UNKNOWN = 0, 1, 2, -100
Marked = list[tuple[str, int]]
SURE = 0.85
POSTS = ["emerging_entities_17/wnut17train.conll", *(f"broad_twitter_corpus/{part}.conll" for part in "abgh")]
CLOSES = re.compile(r"[.,!?:;)]+$|['’](s|m|re|ve|ll|d|t)?$|n['’]t$")


def from_labels(text: str, labels: list[int]) -> Marked:
    """`labels` has one for each character."""
    runs = groupby(zip(text, labels, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), label) for label, run in runs]


def entities(path: Path) -> Iterator[Marked]:
    """CrossNER also marks terms such as "novel", which are no names."""
    for row in rows_of(path):
        text, labels = row["text"], [NEITHER] * len(row["text"])
        for label, column in ((THING, "things"), (PERSON, "people")):
            for start, end in row[column]:
                if not text[start:end].islower():
                    labels[start:end] = [label] * (end - start)
        yield from_labels(text, labels)


def posts(path: Path, column: int = 0) -> Iterator[Marked]:
    """A file with a word and its tag on each line. Links are dropped, and so are handles, which a pattern finds."""
    for block in re.split(r"\n\s*\n", path.read_text("utf-8")):
        rows = [line.split("\t")[column:] for line in block.splitlines() if "\t" in line]
        text, labels, before = "", list[int](), ""
        for word, tag, *_ in rows:
            word = html.unescape(word).strip()
            is_dropped = before == "@" or word.startswith(("@", "http")) or word in ("RT", "")
            before = word
            if is_dropped or (word == ":" and not text):
                continue
            label = NEITHER if tag == "O" else PERSON if tag[2:].lower().startswith("per") else THING
            if text and not CLOSES.match(word) and text[-1] not in "#(" and not (text[-1] in "'’" and len(word) < 3):
                text, labels = text + " ", [*labels, label if tag.startswith("I-") else NEITHER]
            text, labels = text + word, labels + [label] * len(word)
        if text:
            yield from_labels(text, labels)


def taught(path: Path) -> Iterator[Marked]:
    """The teacher's readings. A word that it doubts is unknown."""
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        text, chances = Tokens(row["text"]), {start: (person, thing) for start, person, thing in row["tags"]}
        labels, last = [NEITHER] * len(text.text), (0, NEITHER)
        for start, end in text.spans:
            person, thing = chances.get(start, (0, 0))
            label = PERSON if person > SURE else THING if thing > SURE else UNKNOWN if person > 0.1 else NEITHER
            start = last[0] if last[1] == label else start
            labels[start:end], last = [label] * (end - start), (end, label)
        yield from_labels(text.text, labels)


def plain_sentences(data: Path) -> list[str]:
    """Everyday sentences with no capital but the first, and so almost surely with no name."""
    texts = [
        row["text"]
        for corpus in ("happydb", "trustpilot", "amazon")
        for row in rows_of(data / corpus / "train.jsonl.gz")
    ]
    sentences = {sentence for text in texts for sentence in re.split(r"(?<=[.!?]) +", text) if 15 < len(sentence) < 80}
    return sorted(
        each for each in sentences if each[0].isupper() and re.sub(r"\bI\b", "", each[1:]).islower() and "<" not in each
    )
