from dataclasses import dataclass

import numpy as np

from ..weights import class_weights


@dataclass(frozen=True)
class Split:
    """Row numbers to fit on, which hold every class, and to score. `stop` marks fit rows to stop training by."""

    fit: np.ndarray
    scored: np.ndarray
    stop: np.ndarray
    seed: int
    row_weights: np.ndarray | None = None

    def weights(self, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For some of the rows, with every class counting equally."""
        return class_weights(y[rows], None if self.row_weights is None else self.row_weights[rows])
