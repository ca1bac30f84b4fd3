"""Reads the attributes of a trainer's data set, for the penalty and for rebalancing."""

import logging
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from datasets import Dataset

from ..columns.attribute import DEFAULT_BINS, Attribute
from ..errors import UsageError, listed

logger = logging.getLogger(__name__)

#: The values of the one attribute, or of each by its column.
DeclaredValues = Sequence[object] | Mapping[str, Sequence[object]] | None


def training_attribute(dataset: Dataset, column: str, declared: DeclaredValues, bins: int | None) -> Attribute:
    values = declared.get(column) if isinstance(declared, Mapping) else declared
    if values is not None:
        return Attribute.declared(column, values)
    if isinstance(dataset, Mapping):
        raise UsageError("train_dataset holds several splits. Pass one, such as dataset['train'].")
    columns = getattr(dataset, "column_names", None) or list(next(iter(dataset), ()))
    if column not in columns:
        raise UsageError(
            f"The training set has no column {column!r}. Set attribute_column to one of: {listed(columns)}."
        )
    classes = getattr((getattr(dataset, "features", None) or {}).get(column), "num_classes", None)
    if not hasattr(dataset, "__len__"):
        if classes:
            return Attribute.declared(column, range(classes))
        raise UsageError("A stream cannot be scanned for the attribute's values. Pass attribute_values=[...].")
    if classes:  # a ClassLabel column marks a blank with -1
        return Attribute.of(column, (None if cell == -1 else cell for cell in cells_in(dataset, column)))
    attribute = Attribute.of(column, cells_in(dataset, column), DEFAULT_BINS if bins is None else bins)
    if attribute.numbers is None:
        return attribute
    if bins is None and are_class_ids(attribute.numbers[attribute.known]):
        return attribute.as_classes()
    logger.warning(
        f"{column} is numeric, so it was binned: {', '.join(attribute.values)}. For class codes, set bins=0."
    )
    return attribute


def are_class_ids(numbers: np.ndarray) -> bool:
    """Whole numbers that count up from -1, 0 or 1 with few gaps, as an encoded column's do."""
    distinct = np.unique(numbers)
    return bool((distinct == distinct.round()).all() and abs(distinct[0]) <= 1 and len(distinct) > 0.75 * distinct[-1])


def cells_in(dataset: Dataset, column: str) -> Iterable[object]:
    return dataset[column] if hasattr(dataset, "features") else (dataset[row][column] for row in range(len(dataset)))


def label_column_of(dataset: Dataset) -> str | None:
    return next((name for name in ("labels", "label") if name in dataset[0]), None)
