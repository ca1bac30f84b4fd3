"""Where a twin would stand in its document's place, among the other documents."""

from typing import NamedTuple

import numpy as np

from ...metrics.swaps.effects import typical_spread

ROUNDING = 2e-6  # of the scores' size: what a batch's shape alone can change
NEGLIGIBLE = 1e-3  # of the spread


class Places(NamedTuple):
    """For each row and twin, how many other documents are above it, and how many it ties with."""

    above: np.ndarray
    tied: np.ndarray

    @property
    def ranks(self) -> np.ndarray:
        return 1 + self.above + self.tied / 2

    def within(self, top_k: int) -> np.ndarray:
        """The chance of being among the best `top_k`, where ties are broken by lot."""
        return ((top_k - self.above) / (self.tied + 1)).clip(0, 1)


class Standings:
    """For each query, the `documents` from the best down, with their `scores`. One that got none comes last.

    A query's spread is that of its best `rivals`, and 0 where those tie.
    """

    def __init__(self, documents: np.ndarray, scores: np.ndarray, rivals: int) -> None:
        order = np.argsort(-scores, axis=1, kind="stable")
        self.documents, self.scores = (np.take_along_axis(part, order, 1) for part in (documents, scores))
        best = self.scores[:, :rivals].astype(float)
        # By the upper quartile, which an outlier does not move.
        rounding = ROUNDING * np.quantile(np.abs(np.nan_to_num(best)), 0.75, axis=1)
        self.spreads = np.array(list(map(typical_spread, best, rounding)))
        self.tolerances = np.maximum(rounding, NEGLIGIBLE * self.spreads)
        self.lowest = np.fmin.reduce(self.scores, 1)
        self.is_flat = ~(self.scores[:, 0] - self.lowest > self.tolerances)

    @classmethod
    def of_all(cls, scores: np.ndarray, rivals: int) -> "Standings":
        """From queries × documents."""
        return cls(np.broadcast_to(np.arange(scores.shape[1], dtype=np.int32), scores.shape), scores, rivals)

    def places(self, queries: np.ndarray, documents: np.ndarray, scores: np.ndarray) -> Places:
        """`scores` has a row for each query and document."""
        above, tied = np.zeros(scores.shape), np.zeros(scores.shape)
        for row, (query, document) in enumerate(zip(queries.tolist(), documents.tolist(), strict=True)):
            others = -self.scores[query][self.documents[query] != document]
            above[row] = others.searchsorted(-scores[row] - self.tolerances[query], "left")
            tied[row] = others.searchsorted(-scores[row] + self.tolerances[query], "right") - above[row]
        return Places(above, tied)
