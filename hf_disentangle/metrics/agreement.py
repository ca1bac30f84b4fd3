from collections.abc import Iterable, Sequence

import krippendorff
import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[int]], ordinal: bool = False) -> float | None:
    """`units` has each item's ratings. There is no answer without items rated twice, or if all ratings are alike."""
    paired = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in paired for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[list(unit).count(value) for value in values] for unit in paired])
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal" if ordinal else "nominal"))
