"""Texts with their rewrites, as a corpus of both sides that also remembers who belongs to whom."""

import ast
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from datasets import Dataset

from ..errors import UsageError, listed
from .corpus import Corpus, RewriteTasks, splits_to_cut
from .held_out import HELD_OUT_SHARE, group_ids, with_held_out
from .labels import LabelSet, label_name, text_of
from .sources import Reader
from .table import Table, load_table, require_distinct, require_training_rows, training_splits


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


def load_pairs(
    readers: dict[str, Reader],
    columns: PairColumns,
    seed: int,
    group_column: str | None = None,
    share: float = HELD_OUT_SHARE,
) -> PairedCorpus:
    named = [name for name in (columns.text, columns.target, columns.source_style, columns.target_style) if name]
    require_distinct(named, "The text, its rewrite and each style")
    table = load_table(
        readers, [*named, group_column], filled=named, splits=training_splits(readers), read_as=pair_cells(named)
    )
    require_training_rows(len(train := table.splits.get("train", np.zeros(0, dtype=int))), named)
    values = styles_of(table.take(train), columns)
    rows = paired_rows(table, columns, values)
    targets = np.array([row.target for row in rows])
    splits = split_pairs(table.splits, table[columns.text], targets, table.get(group_column), seed, share)
    pairs = {split: [rows[row] for row in numbers] for split, numbers in splits.items()}
    sides = {split: both_sides(split_pairs) for split, split_pairs in pairs.items()}
    return PairedCorpus(values, sides["train"], sides["validation"], sides.get("test"), pairs=pairs)


def pair_cells(columns: Sequence[str]) -> dict[str, Callable[[Any], Any]]:
    """How to read the columns of the text, its rewrites and any styles."""
    text, target, *styles = columns
    return {text: lambda cell: text_of(cell).strip(), target: references_in} | dict.fromkeys(styles, label_name)


def split_pairs(
    splits: dict[str, np.ndarray],
    texts: list[str],
    targets: np.ndarray,
    groups: list[Any] | None,
    seed: int,
    share: float,
) -> dict[str, np.ndarray]:
    """The rows of one text stay together, or the scores would be of texts that it was trained on."""
    if groups:
        return with_held_out(splits, splits_to_cut(splits), targets, group_ids(groups, texts), seed, share)
    train = splits["train"]
    _, first, text_ids = np.unique(
        [crc32(texts[row].encode()) for row in train], return_index=True, return_inverse=True
    )
    wanted = [name for name in splits_to_cut(splits) if name not in splits]
    parts = with_held_out({"train": np.arange(len(first))}, wanted, targets[train[first]], None, seed, share)
    return splits | {name: train[np.isin(text_ids, part)] for name, part in parts.items()}


def styles_of(table: Table, columns: PairColumns) -> LabelSet:
    if not (columns.source_style or columns.target_style):
        return LabelSet(columns.styles)
    named = [column for column in (columns.source_style, columns.target_style) if column]
    cells = [cell for column in named for cell in table[column]]
    values = LabelSet.of(cells if columns.source_style else [*cells, columns.styles[0]], named[-1])
    if not columns.target_style and len(values) > 2:
        raise UsageError(
            f"{columns.source_style!r} has the styles {listed(values)}, so a rewrite's own style is unknown. "
            "Name the column that holds it with --target_style_column. If that is this column, leave out "
            "--attribute_column."
        )
    return values


def paired_rows(table: Table, columns: PairColumns, values: LabelSet) -> list[PairedRow]:
    source, target = columns.source_style, columns.target_style
    sources = values.ids(table.get(source) or [columns.styles[0]] * len(table), f"the column {source!r}")
    targets = values.ids(table[target], f"the column {target!r}") if target else [1 - source for source in sources]
    return list(map(PairedRow, table[columns.text], table[columns.target], sources, targets))


def both_sides(rows: list[PairedRow]) -> Dataset:
    """One rewrite of each row, so that neither side outweighs the other."""
    sides = [side for row in rows for side in ((row.text, row.source), (row.rewrites[0], row.target))]
    return Dataset.from_dict({"text": [text for text, _ in sides], "attribute": [style for _, style in sides]})
