"""Files of anyone's rewrites, matched with the rows of the split that they rewrite."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...data.files import read_column
from ...data.labels import LabelSet, next_style, text_of
from ...data.sources import Reader, open_dataset
from ...data.table import load_table
from ...errors import UsageError, listed
from ...options import REQUIRED, allow_one, option, positional


@dataclass(frozen=True, kw_only=True)
class SplitSettings:
    """The rows that are rewritten. The fields here and in subclasses are the commands' flags."""

    dataset: str = option(REQUIRED, "The data that is rewritten.")
    attribute_column: str = option(REQUIRED, "The column with each row's own style.")
    text_column: str = "text"
    references_column: str | None = option(
        None, "A column with one or several rewrites to compare with.", aliases=["--target_column"]
    )
    split: str | None = option(None, "The split that is rewritten. (default: test, else validation, else the only one)")
    encoding: str = "utf-8"
    seed: int = 0

    def open(self) -> tuple[dict[str, Reader], str]:
        """All splits, and the name of the chosen one."""
        splits = open_dataset(self.dataset, self.encoding)
        return splits, self.split or next((name for name in ("test", "validation") if name in splits), "train")


@dataclass(frozen=True, kw_only=True)
class RewriteFileSettings(SplitSettings):
    rewrites: Sequence[Path] = positional("REWRITES", "Text files or tables, with a rewrite for each row of the split.")
    rewrites_column: str = option("text", "The column to read when the rewrites are a table.")
    to: str | None = option(None, "The target. (default: the other of two styles)", metavar="LABEL")
    to_column: str | None = option(None, "A column with each row's target.")

    def __post_init__(self) -> None:
        allow_one(self, "to", "to_column")


class RewriteFiles:
    """`cells` are the split's, by column, and `systems` are the rewrites, by file. Blank texts are left out."""

    def __init__(self, settings: RewriteFileSettings) -> None:
        self.settings, (self.splits, self.split) = settings, settings.open()
        columns = [settings.text_column, settings.attribute_column, settings.references_column, settings.to_column]
        self.table = load_table(self.splits, columns, splits=[self.split])
        self.worded = np.flatnonzero([bool(text.strip()) for text in self.table.texts(settings.text_column)])
        if not len(self.worded):
            raise UsageError(f"The {self.split} split has no texts. Name another with --split.")
        self.cells = self.table.take(self.worded)
        self.sources = self.cells.texts(settings.text_column)
        self.systems = {str(path): self.read(path) for path in settings.rewrites}

    def read(self, path: Path) -> list[str]:
        rewrites = [text_of(cell) for cell in read_column(path, self.settings.rewrites_column, self.settings.encoding)]
        if len(rewrites) != len(self.table):
            raise UsageError(
                f"{path} has {len(rewrites):,} rows, but the {self.split} split has {len(self.table):,}. "
                "Give one rewrite per row, or name the right --split."
            )
        return [rewrites[row] for row in self.worded]

    def targets(self, values: LabelSet) -> list[int]:
        settings = self.settings
        if settings.to is not None:
            ids = values.ids([settings.to], "--to") * len(self.sources)
        else:
            column = settings.to_column or settings.attribute_column
            ids = values.ids(self.cells[column], f"the column {column!r}")
        if min(ids) < 0:
            row = self.worded[ids.index(min(ids))] + 1
            raise UsageError(f"Row {row} has a blank label, so its target is unknown. Fill it in.")
        if settings.to is not None or settings.to_column:
            return ids
        if len(values) > 2:
            raise UsageError(
                f"With the styles {listed(values)}, no target is implied. Name it with --to or --to_column."
            )
        return [next_style(style, len(values)) for style in ids]
