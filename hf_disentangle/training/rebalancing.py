from collections.abc import Iterable

from datasets import Dataset
from torch.utils.data import WeightedRandomSampler

from ..attribute import Attribute
from ..audit.weights import independent_weights
from ..errors import UsageError
from ..models.generation_style import IGNORED_LABEL
from .attributes import cells_in


def rebalancing_sampler(dataset: Dataset, attributes: Iterable[Attribute]) -> WeightedRandomSampler:
    """Draws rows so that the label is independent of each attribute, which then is no shortcut to it."""
    column = next((name for name in ("labels", "label") if name in dataset[0]), None)
    if column is None:
        raise UsageError("rebalance needs a class for each row in `labels`. Turn it off.")
    labels = Attribute.of(column, (None if cell in (-1, IGNORED_LABEL) else cell for cell in cells_in(dataset, column)))
    weights = independent_weights(labels.ids, [own.ids_of(cells_in(dataset, own.name)) for own in attributes])
    return WeightedRandomSampler(weights.tolist(), len(weights))
