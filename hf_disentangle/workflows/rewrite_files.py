"""Files of anyone's rewrites, matched with the rows of the split that they rewrite."""

import logging
from dataclasses import dataclass
from typing import Any

from ..data.files import read_column
from ..data.labels import LabelSet, text_of
from ..data.sources import Reader, choose_split, open_dataset
from ..errors import UsageError
from ..inference.rewriting import next_style

logger = logging.getLogger(__name__)


@dataclass
class RewriteFiles:
    splits: dict[str, Reader]
    split: str
    cells: dict[str, Any]  # the split's: text, attribute and, where named, references_column and to_column
    sources: list[str]
    systems: dict[str, list[str]]  # by file

    @classmethod
    def read(cls, args: Any) -> "RewriteFiles":
        splits = open_dataset(args.dataset, args.encoding)
        split = args.split or next((name for name in ("test", "validation") if name in splits), "train")
        optional = {name: column for name in ("references_column", "to_column") if (column := vars(args).get(name))}
        rows = list(choose_split(splits, split)([args.text_column, args.attribute_column, *optional.values()]))
        if not rows:
            raise UsageError(f"The {split} split has no rows. Name another with --split.")
        cells, systems = dict(zip(["text", "attribute", *optional], zip(*rows, strict=True), strict=True)), {}
        for path in args.rewrites:
            systems[str(path)] = [text_of(cell) for cell in read_column(path, args.rewrites_column, args.encoding)]
            if len(systems[str(path)]) != len(rows):
                raise UsageError(
                    f"{path} has {len(systems[str(path)]):,} rows, but the {split} split has {len(rows):,}. "
                    "Give one rewrite per row, or name the right --split."
                )
        return cls(splits, split, cells, [text_of(cell) for cell in cells["text"]], systems)


def targets_of(args: Any, cells: dict[str, Any], values: LabelSet) -> list[int]:
    if args.to is not None:
        ids = values.ids([args.to], "--to") * len(cells["text"])
    else:
        column = args.to_column or args.attribute_column
        ids = values.ids(cells.get("to_column", cells["attribute"]), f"the column {column!r}")
    if min(ids) < 0:
        raise UsageError(f"Row {ids.index(min(ids)) + 1} has a blank label, so its target is unknown. Fill it in.")
    if args.to is not None or args.to_column:
        return ids
    if len(values) > 2:
        logger.warning(f"Taking each target to be the style after the row's own, in the order {', '.join(values)}.")
    return [next_style(own, len(values)) for own in ids]
