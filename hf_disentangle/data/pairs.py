"""Texts with their rewrites, as a corpus of both sides that also remembers who belongs to whom."""

import ast
import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from datasets import Dataset

from ..columns.labels import LabelSet, label_name, text_of
from ..errors import UsageError, listed
from .corpus import FEWEST_ROWS, Corpus, RewriteTasks, stratified_parts
from .files import folded
from .sources import Reader, choose_split

logger = logging.getLogger(__name__)


class PairedRow(NamedTuple):
    text: str
    rewrites: list[str]
    source: int
    target: int


@dataclass(frozen=True)
class PairColumns:
    """A side whose style has no column takes its name from `styles`: the texts', then the rewrites'."""

    text: str
    target: str
    source_style: str | None
    target_style: str | None
    styles: tuple[str, ...]


@dataclass(eq=False)
class PairedCorpus(Corpus):
    """The splits hold both sides of every pair, each with its style."""

    pairs: dict[str, list[PairedRow]] = field(default_factory=dict)

    def trials(self, split: str, most: int, seed: int) -> RewriteTasks:
        rows = self.pairs[split]
        chosen = np.sort(np.random.default_rng(seed).permutation(len(rows))[:most])
        texts, rewrites, sources, targets = map(list, zip(*(rows[place] for place in chosen), strict=True))
        return RewriteTasks(texts, sources, targets, rewrites)


def references_in(cell: Any) -> list[str]:
    """A cell holds one rewrite, or a list of them. In a CSV file, that is a list as JSON or pandas writes it."""
    if isinstance(cell, str) and cell.lstrip().startswith(('["', "['", "[]")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError):
                cell = parse(cell.strip())
                break
    return [text for text in map(text_of, cell if isinstance(cell, list) else [cell]) if text.strip()]


def load_pairs(splits: dict[str, Reader], columns: PairColumns, seed: int) -> PairedCorpus:
    """Without a validation split, one is cut from `train`; so is a test split if that is missing too."""
    named = [name for name in (columns.text, columns.target, columns.source_style, columns.target_style) if name]
    if len(set(map(folded, named))) < len(named):
        raise UsageError(f"The text, its rewrite and each style need a column of their own, not {listed(named)}.")
    present = ["train", *(name for name in ("validation", "test") if name in splits)]
    cells = {split: complete_rows(choose_split(splits, split)(named), named, split) for split in present}
    if len(cells["train"]) < FEWEST_ROWS:
        raise UsageError(
            f"The training set has only {len(cells['train'])} rows with a text and a rewrite in {columns.target!r}. "
            f"Give at least {FEWEST_ROWS}; thousands help."
        )
    values = styles_of(cells["train"], columns)
    pairs = {split: [paired(row, columns, values, split) for row in rows] for split, rows in cells.items() if rows}
    if "validation" not in pairs:
        missing, rows = [name for name in ("validation", "test") if name not in pairs], pairs["train"]
        # The rows of one text stay together, or the scores would be of texts that it was trained on.
        texts, first, group = np.unique([hash_of(row.text) for row in rows], return_index=True, return_inverse=True)
        parts = stratified_parts(np.array([rows[place].target for place in first]), len(missing), seed)
        if not len(parts[0]):
            raise UsageError(f"The training set has only {len(texts)} different texts. Give at least {FEWEST_ROWS}.")
        place = np.zeros(len(texts), dtype=int)
        for number, part in enumerate(parts, 1):
            place[part] = number
        for number, name in enumerate(["train", *missing]):
            pairs[name] = [rows[row] for row in np.flatnonzero(place[group] == number)]
        logger.warning(f"Set aside {len(parts[0]):,} texts for {' and as many for '.join(missing)}.")
    sides = {split: both_sides(rows) for split, rows in pairs.items()}
    return PairedCorpus(values, sides["train"], sides["validation"], sides.get("test"), pairs=pairs)


def hash_of(text: str) -> int:
    return crc32(text.encode())


def complete_rows(rows: Iterable[Sequence[Any]], names: list[str], split: str) -> list[dict[str, Any]]:
    read = [[text_of(text).strip(), references_in(cell), *map(label_name, styles)] for text, cell, *styles in rows]
    kept = [dict(zip(names, row, strict=True)) for row in read if all(row)]
    if len(kept) < len(read):
        logger.warning(f"Left out {len(read) - len(kept):,} rows of the {split} split with a blank in {listed(names)}.")
    return kept


def styles_of(rows: list[dict[str, Any]], columns: PairColumns) -> LabelSet:
    if not (columns.source_style or columns.target_style):
        return LabelSet(columns.styles)
    named = [column for column in (columns.source_style, columns.target_style) if column]
    cells = [row[column] for row in rows for column in named]
    values = LabelSet.of(cells if columns.source_style else [*cells, columns.styles[0]], named[-1])
    if not columns.target_style and len(values) > 2:
        raise UsageError(
            f"{columns.source_style!r} has the styles {listed(values)}, so a rewrite's own style is unknown. "
            "Name the column that holds it with --target_style_column. If that is this column, leave out "
            "--attribute_column."
        )
    return values


def paired(row: dict[str, Any], columns: PairColumns, values: LabelSet, split: str) -> PairedRow:
    def style(column: str | None, otherwise: str) -> int:
        return values.ids([row[column] if column else otherwise], f"the column {column!r} of the {split} split")[0]

    source = style(columns.source_style, columns.styles[0])
    target = style(columns.target_style, values[1 - source] if len(values) == 2 else "")
    return PairedRow(row[columns.text], row[columns.target], source, target)


def both_sides(rows: list[PairedRow]) -> Dataset:
    """One rewrite of each row, so that neither side outweighs the other."""
    sides = [side for row in rows for side in ((row.text, row.source), (row.rewrites[0], row.target))]
    return Dataset.from_dict({"text": [text for text, _ in sides], "attribute": [style for _, style in sides]})
