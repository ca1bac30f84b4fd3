"""Masks a table as it streams, and counts what was found."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tqdm.auto import tqdm

from ...data.copying import copy_table
from ...data.labels import text_of
from ...people.masking import Masker
from ...people.reading import Reading
from ...people.swaps import NAMES
from ...people.tagger import tagging_of
from ...people.words import read_word_sets
from ...reports.terminal import counted
from .arguments import MaskArguments

ROWS_AT_ONCE = 256


@dataclass
class MaskCounts:
    """Of rows."""

    rows: int = 0
    changed: int = 0
    without_person: int = 0
    without_given_name: int = 0
    lacking_given_name: int = 0  # whose text does not have the name that was given

    def add(self, reading: Reading, masked: str) -> None:
        self.rows += 1
        self.changed += masked != reading.text
        self.without_person += not reading.mentions
        self.without_given_name += not reading.given_name
        self.lacking_given_name += bool(reading.given_name and not reading.mentions)


def mask_table(args: MaskArguments) -> MaskCounts:
    words = args.words and read_word_sets(args.words, args.encoding)
    masker = Masker(args.hide, words=words, keep=args.keep, tagger=tagging_of(args.tagger, args.device))
    counts = MaskCounts()

    def masked(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, str]]:
        shown = iter(tqdm(rows, "Masking", unit=" rows", leave=False, delay=1))
        while batch := list(islice(shown, ROWS_AT_ONCE)):
            texts = [text_of(row[args.text_column]) for row in batch]
            names = [" ".join(text_of(row[column]) for column in args.name_column) for row in batch]
            for reading in masker.read(texts, names):
                text = masker.masked(reading)
                counts.add(reading, text)
                yield {} if text == reading.text else {args.text_column: text}

    copy_table(
        args.input, args.output, [args.text_column, *args.name_column], masked, args.encoding, drop=args.name_column
    )
    return counts


def summary(counts: MaskCounts, args: MaskArguments) -> str:
    lines = [f"Wrote {counted(counts.rows, 'row')} to {args.output}, and changed {counts.changed:,}."]
    if NAMES not in args.hide:
        lines.append("Names stay, and a first name tells gender. Add `names` to --hide to take them out.")
    else:
        lines.append(f"{counted(counts.without_person, 'row')} had no person that could be found.")
        if counts.lacking_given_name:
            lines.append(
                f"In {counted(counts.lacking_given_name, 'row')}, the text does not have the name that was given."
            )
        if counts.without_given_name:
            unnamed = counted(counts.without_given_name, "row")
            advice = "" if args.name_column else " With --name_column, masking is exact."
            lines.append(f"No name was given for {unnamed}, so some names may be left there.{advice}")
        if counts.without_given_name < counts.rows:
            lines.append("Where a name was given, other people's names stay.")
    lines.append(
        "This is not anonymisation: other columns, employers, places and dates can still tell who a person is."
    )
    return "\n".join(lines)
