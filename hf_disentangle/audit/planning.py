"""What an audit will attack beyond the columns as they came, and whether it fits in memory."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import psutil

from ..data.attribute import Attribute
from ..data.labels import MISSING, label_name
from ..errors import UsageError, listed
from .rows import AuditRows
from .sample import FEWEST_AUDITED_ROWS

MOST_WAIVED_ROWS = 50
FEWEST_ROWS_OF_A_COMBINATION = 15


def fresh_rows(rows: AuditRows) -> tuple[np.ndarray, np.ndarray | None, list[str]]:
    """The numbers of the rows to audit, which are the test rows, and why no gate may pass, if so.

    A model hides more on the rows that fitted it. They are left out for all the models, so that those still compare.
    """
    is_test = None if rows.is_test is None else np.array(rows.is_test, dtype=bool)
    fitted = {name: is_fitted for name, is_fitted in rows.fitted.items() if is_fitted.any()}
    if not fitted:
        return np.arange(len(rows)), is_test, []
    fresh = ~np.logical_or.reduce(list(fitted.values()))
    count = f"{np.sum(~fresh):,} of {len(rows):,} rows fitted {' or '.join(fitted)}"
    if fresh.sum() < FEWEST_AUDITED_ROWS:
        return np.arange(len(rows)), is_test, [f"{count}, and understate the leakage"]
    rows.notes.append(f"{count}, and were left out, since they would understate the leakage.")
    if is_test is not None and not FEWEST_AUDITED_ROWS <= np.sum(fresh & is_test) <= np.sum(fresh & ~is_test):
        rows.notes.append("Too few are left on one side of the test split, so the attackers cross-fitted the rest.")
        is_test = None
    return np.flatnonzero(fresh), is_test, []


def without_waived(attributes: list[Attribute], waived: Sequence[object], notes: list[str]) -> list[Attribute]:
    """The named classes' rows become blank. A class is named alone, or as COLUMN=NAME."""
    wanted = {label_name(name).casefold(): str(name) for name in waived}
    unused, kept = dict(wanted), []
    for attribute in attributes:
        ids = attribute.ids.copy()
        for index, value in enumerate(attribute.values):
            if spellings := wanted.keys() & {value.casefold(), f"{attribute.name}={value}".casefold()}:
                if (rows := int(np.sum(ids == index))) > MOST_WAIVED_ROWS:
                    raise UsageError(
                        f"{value!r} has {rows:,} rows of {attribute.name}, enough to measure. Only a class of at most "
                        f"{MOST_WAIVED_ROWS} can be waived; name one column's as COLUMN=NAME."
                    )
                ids[ids == index] = MISSING
                unused = {key: name for key, name in unused.items() if key not in spellings}
                notes.append(f"{value!r} of {attribute.name} was waived, so its {rows} rows were not audited.")
        kept.append(replace(attribute, ids=ids))
    if unused:
        raise UsageError(f"No attribute has the class {listed(unused.values())}. Check --waive_class.")
    return kept


def intersections_of(attributes: list[Attribute], notes: list[str]) -> list[Attribute]:
    """Every pair, and all together. Rare combinations are blank: their few rows would blur the reading of the rest."""
    sets = [*combinations(attributes, 2), *([tuple(attributes)] if len(attributes) > 2 else [])]
    kept = []
    for joint in map(Attribute.intersection, sets):
        sizes = np.bincount(joint.ids[joint.known], minlength=1)
        is_rare = joint.known & (sizes < FEWEST_ROWS_OF_A_COMBINATION)[joint.ids]
        if np.sum(sizes >= FEWEST_ROWS_OF_A_COMBINATION) < 2:
            notes.append(f"{joint.name} was not attacked: its combinations have too few rows.")
            continue
        if is_rare.any():
            notes.append(f"{is_rare.sum():,} rows have a rare combination of {joint.name}, and were left out of it.")
        kept.append(replace(joint, ids=np.where(is_rare, MISSING, joint.ids)))
    return kept


def bytes_needed(rows: int, width: int, classes: int) -> int:
    """A kernel matrix, the views and their ranks, and the attackers' scores."""
    return 4 * rows**2 + rows * (80 * width + 400 * classes) + 24 * min(width, rows) ** 2


def require_memory(rows: int, width: int, classes: int) -> None:
    free = psutil.virtual_memory().available
    if (needed := bytes_needed(rows, width, classes)) > free:
        fitting = max(
            (most for most in range(100, rows, 100) if bytes_needed(most, width, classes) < 0.9 * free), default=100
        )
        raise UsageError(
            f"Auditing {rows:,} rows needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            f"Pass --max_rows {fitting}."
        )
