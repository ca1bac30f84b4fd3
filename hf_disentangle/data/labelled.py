"""The rows of a classification task: a text, its label, and attributes that may be blank."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..columns.attribute import Attribute
from ..columns.labels import LabelSet, label_name, text_of
from ..errors import UsageError, listed
from .corpus import FEWEST_ROWS, stratified_parts
from .files import folded
from .sources import Reader, choose_split, labelled_splits

logger = logging.getLogger(__name__)

SPLITS = ("train", "validation", "test")
ATTACKED_SHARE = 0.15  # more than a style run's, since attackers are fitted on these rows


@dataclass(eq=False)
class LabelledRows:
    """All splits' rows together. `splits` has each one's row numbers."""

    texts: list[str]
    labels: Attribute
    attributes: list[Attribute]
    splits: dict[str, np.ndarray]


def load_labelled(
    readers: dict[str, Reader],
    text_column: str,
    label_column: str,
    attribute_columns: Sequence[str],
    bins: int,
    seed: int,
) -> LabelledRows:
    """A missing validation or test split is cut from `train`, stratified by label and attributes."""
    columns = [text_column, label_column, *attribute_columns]
    if len(set(map(folded, columns))) < len(columns):
        raise UsageError(f"The text, the label and each attribute need a column of their own, not {listed(columns)}.")
    readers = labelled_splits(readers, text_column, label_column)
    rows, splits = list[Sequence[object]](), {}
    for split in (name for name in SPLITS if name in readers or name == "train"):
        read = list(choose_split(readers, split)(columns))
        kept = [row for row in read if text_of(row[0]).strip() and label_name(row[1])]
        if len(kept) < (FEWEST_ROWS if split == "train" else 1):
            raise UsageError(f"The {split} split has only {len(kept)} rows with a text and a label. Thousands help.")
        if len(kept) < len(read):
            logger.warning(
                f"Left out {len(read) - len(kept):,} rows of the {split} split whose text or label is blank."
            )
        splits[split] = len(rows) + np.arange(len(kept))
        rows += kept
    texts, label_cells, *attribute_cells = zip(*rows, strict=True)
    names = LabelSet.of(label_cells[: len(splits["train"])], label_column)
    labels = Attribute(label_column, names, np.array(names.ids(label_cells, f"the column {label_column!r}")))
    attributes = [Attribute.of(*column, bins) for column in zip(attribute_columns, attribute_cells, strict=True)]
    for attribute in attributes:
        if attribute.is_numeric:
            ranges = ", ".join(attribute.values)
            logger.warning(f"{attribute.name} is numeric, so it was binned: {ranges}. For class codes, pass --bins 0.")

    if missing := [name for name in SPLITS if name not in splits]:
        train = splits["train"]
        strata = np.unique([column.ids[train] for column in (labels, *attributes)], axis=1, return_inverse=True)[1]
        parts = stratified_parts(strata, len(missing), seed, ATTACKED_SHARE)
        if not len(parts[0]):
            raise UsageError("Too few rows share a label and attributes to set any aside. Add rows, or give splits.")
        splits |= dict(zip(missing, parts, strict=True)) | {"train": np.delete(train, np.concatenate(parts))}
        logger.warning(f"Set aside {len(parts[0]):,} rows for {' and as many for '.join(missing)}, stratified.")
    for attribute in attributes:
        if len(set(attribute.ids[splits["train"]].tolist()) - {-1}) < 2:
            raise UsageError(f"The training rows have fewer than two values of {attribute.name!r}. Fill in more.")
    return LabelledRows(list(map(text_of, texts)), labels, attributes, splits)
