"""How much of a faint leak attackers can read, when they have few rows for each dimension."""

import numpy as np
from scipy.special import ndtr

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(64)
SEPARATIONS = np.linspace(0, 8, 401)


def expected_reading(points: float, classes: int, width: int, rows_per_class: float) -> float:
    """The points above chance at which a leak of `points` is read, if it lies in any one of `width` directions.

    The classes are taken as Gaussian clouds, equally far apart. The error in each one's estimated centre has the
    squared length `width / rows_per_class`, and turns the attacker that far from the true direction.
    """
    accuracies = ndtr(NODES + SEPARATIONS[:, None]) ** (classes - 1) @ WEIGHTS / WEIGHTS.sum()
    above_chance = 100 * (accuracies - 1 / classes)
    true = np.interp(points, above_chance, SEPARATIONS)
    return float(np.interp(true**2 / np.sqrt(true**2 + width / rows_per_class), SEPARATIONS, above_chance))
