from collections.abc import Iterable, Iterator

import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import Sampler, WeightedRandomSampler
from transformers import Trainer
from transformers.trainer_pt_utils import LengthGroupedSampler

from ..audit.weights import independent_weights
from ..data.attribute import DEFAULT_BINS, Attribute
from ..data.labels import MISSING, label_name
from ..errors import UsageError
from ..models.configuration_base import IGNORED_LABEL
from .training_rows import cells_in, label_column_of


class SeededByEpoch(Sampler[int]):
    """A sampler with a `generator` left unset draws from the global generator, so a resumed epoch would differ."""

    def __init__(self, sampler: LengthGroupedSampler | WeightedRandomSampler, trainer: Trainer) -> None:
        self.sampler, self.trainer = sampler, trainer

    def __len__(self) -> int:
        return len(self.sampler)

    def __iter__(self) -> Iterator[int]:
        seed = self.trainer.args.data_seed + int(self.trainer.state.epoch or 0)
        self.sampler.generator = torch.Generator().manual_seed(seed)
        return iter(self.sampler)


def rebalancing_sampler(
    dataset: Dataset, attributes: Iterable[Attribute], intersections: bool = False, bins_targets: bool = False
) -> WeightedRandomSampler:
    """Draws rows so that the label is independent of each attribute, which then is no shortcut to it."""
    column = label_column_of(dataset)
    if column is None:
        raise UsageError("rebalance needs a label for each row in `labels`. Turn it off.")
    cells = [np.asarray(cell).tolist() for cell in cells_in(dataset, column)]  # several labels count as one class
    if bins_targets:
        targets = (cell if cell is None else np.squeeze(cell).tolist() for cell in cells)
        labels = Attribute.of(column, targets, DEFAULT_BINS).ids
    else:
        names = np.array([label_name(cell) for cell in cells])
        is_blank = np.isin(names, ("", "-1", str(IGNORED_LABEL)))
        labels = np.where(is_blank, MISSING, np.unique(names, return_inverse=True)[1])
    parts = [
        Attribute(attribute.name, attribute.values, attribute.ids_of(cells_in(dataset, attribute.name)))
        for attribute in attributes
    ]
    parts = [Attribute.intersection(parts)] if intersections else parts
    weights = independent_weights(labels, [part.ids for part in parts])
    return WeightedRandomSampler(weights.tolist(), len(weights))
