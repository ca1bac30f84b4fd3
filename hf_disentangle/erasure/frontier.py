"""The settings that trace leakage against neighbours kept, and why some leakage stays."""

from dataclasses import replace

import numpy as np
from scipy.stats import norm

from ..data.attribute import Attribute
from .settings import MapSettings

#: From faithful to strict: a strength, and a factor on the default width. Strength alone stops helping, since what is
#: left is the error of the estimate, and that falls with the width.
LADDER = ((0.1, 1.4), (0.3, 1.0), (3.0, 2 / 3), (4.0, 1 / 4), (8.0, 1 / 10), (8.0, 1 / 30))


def ladder(given: MapSettings, default_width: int, input_width: int) -> list[MapSettings]:
    """The given settings come first. A given width is the widest."""
    widest = given.width or input_width
    rungs = [replace(given, width=given.width or default_width)] + [
        replace(given, strength=strength, width=max(2, min(round(factor * default_width), widest)))
        for strength, factor in LADDER
    ]
    return list(dict.fromkeys(rungs))


def effective_rows(attribute: Attribute) -> float:
    """As many rows, in two equal classes, would pin the class means as well as the labelled ones do."""
    counts = np.bincount(attribute.ids[attribute.known])
    counts = counts[counts > 0]
    return float(counts.sum() if attribute.is_numeric else 2 / np.mean(1 / counts))


def leakage_floor(width: int, rows: float) -> float:
    """The points above chance that the error in two classes' estimated means leaves to an attacker with many rows."""
    return 100 * float(norm.cdf(np.sqrt(width / rows))) - 50


def rows_for_floor(width: int, points: float) -> float:
    return width / float(norm.ppf(0.5 + points / 100)) ** 2
