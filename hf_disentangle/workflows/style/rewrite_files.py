"""Files of anyone's rewrites, matched with the rows of the split that they rewrite."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...columns.labels import LabelSet, next_style, text_of
from ...data.files import read_column
from ...data.sources import Reader, choose_split, open_dataset
from ...errors import UsageError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SplitSettings:
    """The rows that are rewritten. The fields here and in subclasses are the commands' flags."""

    dataset: str
    attribute_column: str
    text_column: str = "text"
    references_column: str | None = None
    split: str | None = None
    encoding: str = "utf-8"
    seed: int = 0

    def open(self) -> tuple[dict[str, Reader], str]:
        """All splits, and the name of the chosen one."""
        splits = open_dataset(self.dataset, self.encoding)
        return splits, self.split or next((name for name in ("test", "validation") if name in splits), "train")


@dataclass(frozen=True, kw_only=True)
class RewriteFileSettings(SplitSettings):
    rewrites: Sequence[Path]
    rewrites_column: str = "text"
    to: str | None = None
    to_column: str | None = None


class RewriteFiles:
    """`cells` are the split's, by column, and `systems` are the rewrites, by file."""

    def __init__(self, settings: RewriteFileSettings) -> None:
        self.settings, (self.splits, self.split) = settings, settings.open()
        optional = filter(None, (settings.attribute_column, settings.references_column, settings.to_column))
        columns = [settings.text_column, *optional]
        rows = list(choose_split(self.splits, self.split)(columns))
        if not rows:
            raise UsageError(f"The {self.split} split has no rows. Name another with --split.")
        self.cells = dict(zip(columns, zip(*rows, strict=True), strict=True))
        self.sources = [text_of(cell) for cell in self.cells[settings.text_column]]
        self.systems = {str(path): self.read(path) for path in settings.rewrites}

    def read(self, path: Path) -> list[str]:
        rewrites = [text_of(cell) for cell in read_column(path, self.settings.rewrites_column, self.settings.encoding)]
        if len(rewrites) != len(self.sources):
            raise UsageError(
                f"{path} has {len(rewrites):,} rows, but the {self.split} split has {len(self.sources):,}. "
                "Give one rewrite per row, or name the right --split."
            )
        return rewrites

    def targets(self, values: LabelSet) -> list[int]:
        settings = self.settings
        if settings.to is not None:
            ids = values.ids([settings.to], "--to") * len(self.sources)
        else:
            column = settings.to_column or settings.attribute_column
            ids = values.ids(self.cells[column], f"the column {column!r}")
        if min(ids) < 0:
            raise UsageError(f"Row {ids.index(min(ids)) + 1} has a blank label, so its target is unknown. Fill it in.")
        if settings.to is not None or settings.to_column:
            return ids
        if len(values) > 2:
            logger.warning(f"Taking each target to be the style after the row's own, in the order {', '.join(values)}.")
        return [next_style(own, len(values)) for own in ids]
