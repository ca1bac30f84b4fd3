from collections.abc import Iterable

import numpy as np
from datasets import Dataset
from torch.utils.data import WeightedRandomSampler

from ..audit.weights import independent_weights
from ..columns.attribute import DEFAULT_BINS, Attribute
from ..columns.labels import label_name
from ..errors import UsageError
from ..models.generation_style import IGNORED_LABEL
from .attributes import cells_in, label_column_of


def rebalancing_sampler(
    dataset: Dataset, attributes: Iterable[Attribute], intersections: bool = False, bins_targets: bool = False
) -> WeightedRandomSampler:
    """Draws rows so that the label is independent of each attribute, which then is no shortcut to it."""
    column = label_column_of(dataset)
    if column is None:
        raise UsageError("rebalance needs a label for each row in `labels`. Turn it off.")
    cells = [np.asarray(cell).tolist() for cell in cells_in(dataset, column)]  # several labels count as one class
    if bins_targets:
        labels = Attribute.of(
            column, (cell if cell is None else np.squeeze(cell).tolist() for cell in cells), DEFAULT_BINS
        )
    else:
        labels = Attribute.of(
            column, (None if label_name(cell) in ("-1", str(IGNORED_LABEL)) else cell for cell in cells)
        )
    parts = [Attribute(own.name, own.values, own.ids_of(cells_in(dataset, own.name))) for own in attributes]
    weights = independent_weights(
        labels.ids, [own.ids for own in ([Attribute.intersection(parts)] if intersections else parts)]
    )
    return WeightedRandomSampler(weights.tolist(), len(weights))
