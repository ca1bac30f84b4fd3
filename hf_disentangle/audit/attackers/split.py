from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Split:
    """Row numbers to fit on, which hold every class, and to score. `stop` marks fit rows to stop training by."""

    fit: np.ndarray
    scored: np.ndarray
    stop: np.ndarray
    seed: int
