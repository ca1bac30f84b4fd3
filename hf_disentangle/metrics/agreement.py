from collections.abc import Iterable, Sequence

import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[int]], ordinal: bool = False) -> float | None:
    """`units` has each item's ratings. There is no answer without items rated twice, or if all ratings are alike."""
    paired = [list(unit) for unit in units if len(unit) > 1]
    values = sorted({value for unit in paired for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in paired])
    totals = counts.sum(0)
    midranks = totals.cumsum() - totals / 2
    distances = np.square(midranks[:, None] - midranks) if ordinal else 1 - np.eye(len(values))
    # The disagreement of pairs within an item, against that of pairs drawn from all ratings.
    observed = (((counts @ distances) * counts).sum(1) / (counts.sum(1) - 1)).sum()
    return float(1 - observed * (totals.sum() - 1) / (totals @ distances @ totals))
