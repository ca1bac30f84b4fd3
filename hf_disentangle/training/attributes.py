"""Reads the attributes of a trainer's data set, for the penalty and for rebalancing."""

import logging
from collections.abc import Mapping, Sequence

from datasets import Dataset

from ..data.attribute import Attribute
from ..errors import UsageError, listed
from .training_rows import cells_in

logger = logging.getLogger(__name__)

#: The values of the one attribute, or of each by its column.
DeclaredValues = Sequence[object] | Mapping[str, Sequence[object]] | None


def training_attribute(dataset: Dataset, column: str, declared: DeclaredValues, bins: int | None) -> Attribute:
    values = declared.get(column) if isinstance(declared, Mapping) else declared
    if values is not None:
        return Attribute.declared(column, values)
    if isinstance(dataset, Mapping):
        raise UsageError("train_dataset holds several splits. Pass one, such as dataset['train'].")
    is_made = isinstance(dataset, Dataset) and dataset.format["type"] == "custom"  # by a transform
    columns = (not is_made and getattr(dataset, "column_names", None)) or list(next(iter(dataset), ()))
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
    attribute = Attribute.of(column, cells_in(dataset, column), bins)
    if attribute.note:
        logger.warning(attribute.note)
    return attribute
