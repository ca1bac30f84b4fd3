"""An export is kept only if it gives what the model gives."""

import numpy as np

from ...errors import UsageError

PEOPLE = ["Mary Johnson says that her brother is a nurse.", "Mr. Omar Diaz has sold his café!", "Thanks, Wei."]
LARGEST_GAP = 1e-3  # of the largest output, or of 1


def largest_gap(given: np.ndarray, expected: np.ndarray) -> float:
    gap = float(np.abs(given - expected).max()) if given.shape == expected.shape else np.inf
    if not gap <= LARGEST_GAP * max(1.0, np.abs(expected).max()):
        raise UsageError(f"The export differs from the model by {gap:.2g}, so nothing was saved.")
    return gap
