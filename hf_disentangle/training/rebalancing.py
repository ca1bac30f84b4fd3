from collections.abc import Sequence
from typing import Any

import numpy as np
from torch.utils.data import WeightedRandomSampler

from ..audit.weights import independent_weights
from ..data.labels import LabelSet
from ..errors import UsageError
from .penalty import cells_in


def rebalancing_sampler(dataset: Any, attribute_columns: Sequence[str]) -> WeightedRandomSampler:
    """Draws rows so that the label is independent of each attribute, which then is no shortcut to it."""
    label_column = next((name for name in ("labels", "label") if name in dataset[0]), None)
    if label_column is None:
        raise UsageError("rebalance needs a class for each row in `labels`. Turn it off.")

    def ids(column: str) -> np.ndarray:
        cells = [None if cell == -1 else cell for cell in cells_in(dataset, column)]
        return np.array(LabelSet.of(cells, column).ids(cells, column))

    weights = independent_weights(ids(label_column), list(map(ids, attribute_columns)))
    return WeightedRandomSampler(weights.tolist(), len(weights))
