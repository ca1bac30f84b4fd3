"""Finds where the people and the sensitive terms stand in a sample of the user's texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ...data.files import header_of, is_table, read_table
from ...data.labels import text_of
from ...data.text_files import read_lines
from ...errors import UsageError
from ...people.given import name_left
from ...people.reader import Reader
from ...people.reading import SLOT
from ...people.spans import Phrases
from .frames import TERM_SLOT, Frame, address_frame, has_person, name_frame, term_frame, with_somebody, without_marks
from .rows import FEWEST_TO_SPLIT
from .search import query_from
from .suspects import NAMES, TERM, Suspect

AT_ONCE = 200
# Finding people takes as long as embedding does. So reading stops early, and goes on only where they are rare.
READ_PER_TEXT, READ_PER_TEXT_IF_RARE, RARE = 1.5, 10, 0.25


@dataclass
class People:
    """An item for each text that has a person, in a random order. `read` texts were searched for them."""

    frames: list[Frame] = field(default_factory=list)
    address_frames: list[Frame] = field(default_factory=list)
    queries: list[str | None] = field(default_factory=list)
    read: int = 0
    found_by_tagger: int = 0


def shuffled(texts: Sequence[str], names: Sequence[str], seed: int) -> list[tuple[str, str]]:
    """A row that repeats another, person and all, is left out. One with a slot stands for a letter to somebody else."""
    rows = [(without_marks(text), name) for text, name in zip(texts, names, strict=True) if text.strip()]
    rows = [*dict.fromkeys(row for row in rows if not SLOT.search(row[0])), *(r for r in rows if SLOT.search(r[0]))]
    return Random(seed).sample(rows, len(rows))


def within_reach(rows: Sequence[tuple[str, str]], reach: int) -> list[tuple[str, str]]:
    """Without the ends that no model reads, where finding people would only cost time. A text whose person is known
    to come later stays whole, so that it counts as one whose name leaves no trace.
    """

    def is_person_late(text: str, name: str) -> bool:
        return not name_left(text[:reach], name) if name else bool(SLOT.search(text) and not SLOT.search(text[:reach]))

    return [(text if len(text) <= reach or is_person_late(text, name) else text[:reach], name) for text, name in rows]


def find_people(rows: Sequence[tuple[str, str]], reader: Reader, most: int, seed: int) -> People:
    people, rng = People(), Random(seed)
    while people.read < len(rows) and len(people.frames) < most:
        if people.read >= most * (READ_PER_TEXT_IF_RARE if len(people.frames) < RARE * most else READ_PER_TEXT):
            break
        texts, names = zip(*rows[people.read : people.read + min(AT_ONCE, most - len(people.frames))], strict=True)
        people.read += len(texts)
        for reading in filter(has_person, reader.read(texts, names)):
            people.frames.append(name_frame(reading))
            people.address_frames.append(address_frame(reading))
            people.queries.append(query_from(reading, rng))
            people.found_by_tagger += not (reading.given_name or SLOT.search(reading.text))
    if not people.frames:
        raise UsageError(
            f"No person was found in what the model reads of {people.read:,} texts, so there is no place to put a "
            "name. Write {name} where the person stands, or give each text's name with --name_column."
        )
    return people


def read_terms(source: str | Path | Iterable[str], encoding: str) -> list[str]:
    """A list, a text file with a term on each line, or every cell of a table below its header."""
    cells = term_cells(Path(source), encoding) if isinstance(source, str | Path) else source
    written = (" ".join(without_marks(term).split()) for cell in cells for term in text_of(cell).split("|"))
    terms = list({term.casefold(): term for term in written if term}.values())
    if not 2 <= len(terms) <= NAMES:
        place = source if isinstance(source, str | Path) else "A list of words"
        raise UsageError(f"{place} has {len(terms):,} terms. Give 2 to {NAMES:,}, such as illnesses, one on each line.")
    return terms


def term_cells(path: Path, encoding: str) -> Iterator[object]:
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Give --words a file with one term on each line.")
    if is_table(path):
        yield from (cell for row in read_table(path, header_of(path, encoding), encoding) for cell in row)
    else:
        yield from read_lines(path, encoding)


def term_frames(
    rows: Sequence[tuple[str, str]], terms: Sequence[str], people: Sequence[Suspect], most: int, seed: int
) -> tuple[list[Frame], bool]:
    """And whether the terms had a place in the texts. Where too few do, each other text is opened with one."""
    phrases, rng, frames, others = Phrases(terms), Random(seed), list[Frame](), list[Frame]()
    for text, name in rows:
        if SLOT.search(text):
            somebody = rng.choice(people)
            text, name = with_somebody(text, somebody), somebody.name
        if frame := term_frame(text, phrases, name or None):
            frames.append(frame)
        else:
            others.append(Frame(f"{TERM}. {text}", name or None))
    has_slots = any(TERM_SLOT.search(text) for text, _ in rows)
    if frames and (has_slots or not others or len(frames) >= FEWEST_TO_SPLIT):
        return frames[:most], True
    return rng.sample(mixed := (frames + others)[:most], len(mixed)), False
