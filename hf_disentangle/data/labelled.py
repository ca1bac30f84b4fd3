"""The rows of a classification task: a text, its label, and attributes that may be blank."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import UsageError
from .attribute import Attribute
from .held_out import HELD_OUT_SHARE, group_ids, strata_of, with_held_out
from .labels import LabelSet
from .sources import Reader
from .table import USUAL_SPLITS, load_table, require_distinct, require_training_rows, training_splits

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class LabelledRows:
    """All splits' rows together. `splits` has each one's row numbers."""

    texts: list[str]
    labels: Attribute
    attributes: list[Attribute]
    splits: dict[str, np.ndarray]
    groups: list[object] | None = None


def load_labelled(
    readers: dict[str, Reader],
    text_column: str,
    label_column: str,
    attribute_columns: Sequence[str],
    bins: int | None,
    seed: int,
    group_column: str | None = None,
    share: float = HELD_OUT_SHARE,
) -> LabelledRows:
    """A missing validation or test split is cut from `train`, stratified by label and attributes."""
    columns = [text_column, label_column, *attribute_columns]
    require_distinct(columns, "The text, the label and each attribute")
    table = load_table(readers, [*columns, group_column], filled=columns[:2], splits=training_splits(readers))
    require_training_rows(count := len(table.splits.get("train", ())), columns[:2])
    names = LabelSet.of(table[label_column][:count], label_column)
    labels = Attribute(label_column, names, np.array(names.ids(table[label_column], f"the column {label_column!r}")))
    attributes = [Attribute.of(name, table[name], bins) for name in attribute_columns]
    for note in filter(None, (attribute.note for attribute in attributes)):
        logger.warning(note)

    strata, groups = strata_of(*(column.ids for column in (labels, *attributes))), table.get(group_column)
    splits = with_held_out(table.splits, USUAL_SPLITS, strata, group_ids(groups) if groups else None, seed, share)
    for attribute in attributes:
        if len(set(attribute.ids[splits["train"]].tolist()) - {-1}) < 2:
            raise UsageError(f"The training rows have fewer than two values of {attribute.name!r}. Fill in more.")
    return LabelledRows(table.texts(text_column), labels, attributes, splits, groups)
