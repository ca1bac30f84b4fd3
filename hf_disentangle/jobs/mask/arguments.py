"""The settings of `mask`."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import UsageError
from ...options import REQUIRED, option, positional
from ...people.masking import checked_hide
from ...people.swaps import GENDER, NAMES
from ...people.tagger import DEFAULT_TAGGER


@dataclass(frozen=True, kw_only=True)
class MaskArguments:
    input: Path = positional("FILE", "A table, or a text file with one text a line.")
    output: Path = option(REQUIRED, "The masked table, in the format that its suffix names.")
    text_column: str = option("text", "The column to mask.")
    name_column: list[str] = option(
        [],
        "The column with each person's name, or two with its parts. It makes masking exact, and is left out.",
        metavar="COLUMN",
    )
    hide: list[str] = option([GENDER, NAMES], "gender, names or both. names covers contact details.", metavar="WHAT")
    keep: list[str] = option([], "Words and phrases to spare.", metavar="PHRASE")
    words: Path | None = option(None, "A file of further word sets to make alike.")
    tagger: str = option(DEFAULT_TAGGER, "Finds the names that are not given: a token classifier, or `none` for lists.")
    encoding: str = "utf-8"
    device: str | None = None

    def __post_init__(self) -> None:
        if not checked_hide(self.hide) and not self.words:
            raise UsageError("There is nothing to hide. Give --hide gender, names or both.")
        if not self.input.is_file():
            raise UsageError(f"There is no file {self.input}. Give a table or a text file.")
        if self.text_column.lower() in map(str.lower, self.name_column):
            raise UsageError(f"{self.text_column!r} is the column of the texts. Give --name_column that of the names.")
