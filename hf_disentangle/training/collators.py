from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import UsageError
from ..models.configuration_base import IGNORED_LABEL
from .terms import LossTerm

Collator = Callable[[list[dict[str, Any]]], Mapping[str, Any]]


@dataclass
class TermCollator:
    """Batches the terms' columns itself, since transformers' collators reject label names and blanks."""

    collator: Collator
    terms: Sequence[LossTerm]
    hidden: Collection[str]  # from the inner collator
    is_training: bool = True

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        extra = {
            column: self.encode(term, column, [row.get(column) for row in rows])
            for term in self.terms
            for column in term.columns
        }
        batch = self.collator([{key: row[key] for key in row if key not in self.hidden} for row in rows])
        return {**extra, **batch}

    def encode(self, term: LossTerm, column: str, cells: list[Any]) -> Tensor:
        try:
            return term.encode(column, cells)
        except UsageError:
            if self.is_training:
                raise
        # No term runs in evaluation, so a value that training never saw is as good as a blank.
        if len(cells) == 1:
            return term.encode(column, [None])
        return torch.cat([self.encode(term, column, [cell]) for cell in cells])


@dataclass
class AutoencoderCollator:
    """Pads rows of `input_ids` and `style_ids`. The labels are the inputs."""

    pad_token_id: int

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, Tensor]:
        sentences = [row["input_ids"] for row in rows]
        lengths = np.array([len(ids) for ids in sentences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        labels = np.full(mask.shape, IGNORED_LABEL)
        labels[mask] = [token for ids in sentences for token in ids]
        return {
            "input_ids": torch.from_numpy(np.where(mask, labels, self.pad_token_id)),
            "attention_mask": torch.from_numpy(mask).long(),
            "labels": torch.from_numpy(labels),
            "style_ids": torch.tensor([row["style_ids"] for row in rows]),
        }
