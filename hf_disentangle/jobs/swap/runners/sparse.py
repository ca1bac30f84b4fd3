from typing import Any

import numpy as np

from .base import GivenModel
from .encoder import EncoderRunner

WIDEST = 4096


class SparseRunner(EncoderRunner):
    """A vector is as wide as the vocabulary, so each is kept sparse."""

    method = "a sparse encoder, with its own prompts and its own measure of similarity"

    def takes(self, given: GivenModel) -> bool:
        return given.is_a("sparse")

    def rows(self, encoded: Any) -> Any:
        return [row.to_sparse() for row in encoded.cpu().to_dense().float()]

    def stacked(self, rows: list[Any]) -> Any:
        import torch

        return torch.stack(rows).coalesce()

    def as_vector(self, row: Any) -> np.ndarray:
        """Folded with alternating signs, which keeps distances to within a few percent."""
        laps, columns = np.divmod(row.indices()[0].numpy(), WIDEST)
        return np.bincount(columns, row.values().numpy() * (-1) ** laps, min(len(row), WIDEST)).astype(np.float32)
