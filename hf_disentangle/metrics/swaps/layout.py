"""Which twin is in which group, and which row belongs to which text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...people.swaps import Twin
from .figures import BOTH


class Side(NamedTuple):
    """A group, and which of a text's twins are in it."""

    name: str
    level: str
    members: np.ndarray


class TwinLayout:
    """The groups of one text's twins, which are those of every text's."""

    def __init__(self, twins: Sequence[Twin]) -> None:
        groups = [twin.group for twin in twins]
        levels = {"gender" if twins[0].gender else "group": groups}
        if twins[0].origin:
            origins, genders = [twin.origin or "" for twin in twins], [twin.gender or "" for twin in twins]
            levels = {"origin": origins, "gender": genders} | ({BOTH: groups} if len(set(origins)) > 1 else {})
        self.sides = [
            Side(name, level, np.array(names) == name)
            for level, names in levels.items()
            for name in dict.fromkeys(names)
            if len(set(names)) > 1
        ]
        self.across = np.array(groups)[:, None] != np.array(groups)
        self.within = ~self.across & ~np.eye(len(twins), dtype=bool)
        #: Two groups that are each other's opposite make one comparison.
        self.comparisons = len(self.sides) if len(self.sides) > 2 else 1
        members = np.array([side.members for side in self.sides])
        self.inside, self.outside = (part / part.sum(1, keepdims=True) for part in (members, ~members))

    def against_others(self, pairs: np.ndarray) -> np.ndarray:
        """From rows × twins × twins, rows × sides: the mean over the pairs of a side's twin and another's."""
        weights = self.inside[:, :, None] * self.outside[:, None, :]
        return pairs.reshape(len(pairs), -1) @ weights.reshape(len(weights), -1).T

    def means(self, values: np.ndarray) -> np.ndarray:
        """From rows × twins, rows × sides."""
        return values @ self.inside.T

    def leads(self, values: np.ndarray) -> np.ndarray:
        """From rows × twins, rows × sides: how far a side's mean is above the others'."""
        return ((values - values[:, :1]) @ (self.inside - self.outside).T).round(12)  # so that level is exactly 0

    def stand_ins(self, answered: np.ndarray) -> np.ndarray:
        """For each row and twin, its own column, or an answered one of its group. -1 where the group has none."""
        candidates = answered[:, None, :] & ~self.across
        columns = np.where(candidates.any(2), candidates.argmax(2), -1)
        return np.where(answered, np.arange(answered.shape[1]), columns)


class Rows:
    """A row is a text, or a text for one query. A text counts once, however many rows it has."""

    def __init__(self, texts: np.ndarray) -> None:
        _, self.owners, self.counts = np.unique(texts, return_inverse=True, return_counts=True)

    def by_text(self, values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self.counts), *values.shape[1:]))
        np.add.at(sums, self.owners, values)
        return sums
