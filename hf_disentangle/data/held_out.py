"""The one splitter: sets rows aside for the splits that the data lacks, and keeps each group on one side."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..errors import UsageError
from .labels import label_name

logger = logging.getLogger(__name__)

HELD_OUT_SHARE, MOST_HELD_OUT_ROWS = 0.15, 5000  # for each split


def linked(pairs: Sequence[tuple[np.ndarray, np.ndarray]], rows: int) -> np.ndarray:
    left, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return connected_components(coo_matrix((np.ones(len(left)), (left, right)), (rows, rows)), directed=False)[1]


def groups_of(*keys: Sequence[Any] | np.ndarray) -> np.ndarray:
    """A group id per row. Rows that share any key, directly or through other rows, are one group. Blanks link none."""
    rows, pairs = len(keys[0]), []
    for key in keys:
        first: dict[Any, int] = {"": -1}
        firsts = np.array([first.setdefault(value, row) for row, value in enumerate(key)])
        pairs.append((np.flatnonzero(firsts >= 0), firsts[firsts >= 0]))
    return linked(pairs, rows)


def group_ids(*columns: Iterable[object]) -> np.ndarray:
    """`groups_of`, for cells as people type them."""
    return groups_of(*([label_name(cell).casefold() for cell in cells] for cells in columns))


def strata_of(*columns: np.ndarray) -> np.ndarray:
    """An id for each combination of the columns' ids."""
    return np.unique(columns, axis=1, return_inverse=True)[1].reshape(-1)


def with_held_out(
    splits: Mapping[str, np.ndarray],
    wanted: Sequence[str],
    strata: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    share: float = HELD_OUT_SHARE,
) -> dict[str, np.ndarray]:
    """Cuts the wanted splits that are missing out of `train`. `strata` and `groups` have an id for every row."""
    given, splits = splits, dict(splits) if groups is None else kept_apart(splits, groups)
    if missing := [name for name in dict.fromkeys([*wanted, *given]) if name not in splits]:
        train = splits["train"]
        parts = held_out_parts(strata[train], len(missing), seed, None if groups is None else groups[train], share)
        if not all(map(len, parts)):
            cause = "Too few rows share their labels" if groups is None else "The rows fall into too few groups"
            raise UsageError(f"{cause} to set any aside. Add rows, or give a {' and a '.join(missing)} split.")
        splits |= {name: train[part] for name, part in zip(missing, parts, strict=True)}
        splits["train"] = np.delete(train, np.concatenate(parts))
        sizes = " and ".join(f"{len(splits[name]):,} rows for {name}" for name in missing)
        logger.warning(f"Set aside {sizes}, stratified{'' if groups is None else ', with each group whole'}.")
    return splits


def kept_apart(splits: Mapping[str, np.ndarray], groups: np.ndarray) -> dict[str, np.ndarray]:
    """A group that the data has in several splits stays in `train`, or else in `test`. An emptied split is dropped."""
    kept, seen = {}, np.zeros(groups.max() + 1, dtype=bool)
    for name in sorted(splits, key=lambda name: (name != "train", name != "test")):
        rows = splits[name][~seen[groups[splits[name]]]]
        if shared := len(splits[name]) - len(rows):
            logger.warning(f"Left out {shared:,} rows of the {name} split whose group is in another split too.")
        seen[groups[rows]], kept[name] = True, rows
    return {name: kept[name] for name in splits if len(kept[name])}


def held_out_parts(
    strata: np.ndarray, parts: int, seed: int, groups: np.ndarray | None = None, share: float = HELD_OUT_SHARE
) -> list[np.ndarray]:
    """Disjoint sets of rows, each with that share of every stratum. A rare stratum keeps a row for training."""
    rng, share = np.random.default_rng(seed), min(share, MOST_HELD_OUT_ROWS / len(strata))
    strata = np.unique(strata, return_inverse=True)[1]
    if groups is not None and len(np.unique(groups)) < len(groups):
        return split_by_group(strata, np.unique(groups, return_inverse=True)[1], parts, share, rng)
    chosen = []
    for stratum in range(strata.max() + 1):
        rows = np.flatnonzero(strata == stratum)
        each = min(max(1, round(share * len(rows))), (len(rows) - 1) // parts)
        chosen.append(rng.choice(rows, (parts, each), replace=False))
    return list(np.sort(np.concatenate(chosen, axis=1)))


def split_by_group(
    strata: np.ndarray, groups: np.ndarray, parts: int, share: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each group, in random order, joins the part that it brings nearest to its share, if it brings any nearer."""
    left = np.bincount(strata)
    wanted, sizes = np.maximum(share * left, 1), np.bincount(groups)
    lacking, part_of = np.tile(wanted, (parts, 1)), np.full(len(sizes), -1)
    ordered, ends = strata[np.argsort(groups, kind="stable")], sizes.cumsum()
    for group in rng.permutation(len(sizes)):
        counts = np.bincount(ordered[ends[group] - sizes[group] : ends[group]], minlength=len(left))
        gains = (2 * lacking - counts) @ (counts / wanted)  # the fall of a part's chi-square from its share
        if gains.max() > 0 and (counts < left).all():
            part_of[group], left = gains.argmax(), left - counts
            lacking[part_of[group]] -= counts
            if lacking.max() <= 0.5:
                break
    return [np.flatnonzero(part_of[groups] == part) for part in range(parts)]
