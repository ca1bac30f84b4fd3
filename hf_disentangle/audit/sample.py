"""Chooses the rows that an audit can use, and says which it left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..data.attribute import Attribute
from ..data.held_out import groups_of
from ..errors import UsageError, listed
from ..reports.terminal import counted
from .copies import copies_among
from .outliers import pulled_in
from .splitting import FOLDS, subsample

DEFAULT_MAX_ROWS = 15_000
FEWEST_AUDITED_ROWS, MOST_AUDITED_ROWS = 20, 50_000  # the kernel attackers hold 4 bytes for every pair of rows


@dataclass(frozen=True)
class Evidence:
    """What is known of each row beside its vector. Without `predictions`, a linear probe predicts the task."""

    texts: Sequence[str] | None = None
    authors: Sequence[str] | None = None
    is_test: np.ndarray | None = None
    task: Attribute | None = None
    predictions: np.ndarray | None = None
    places: np.ndarray | None = None  # each row's number in the user's data, if they are a part of it
    obstacles: tuple[str, ...] = ()  # why these vectors are not the ones that were to be attacked
    reads_texts: bool = False  # whether attackers on the texts' n-grams join those on the vectors


@dataclass(frozen=True)
class Sample:
    """The rows that can be audited, by number, with classes renumbered to those that have enough of them."""

    rows: np.ndarray
    y: np.ndarray
    classes: list[str]
    groups: np.ndarray
    is_test: np.ndarray | None
    notes: list[str]
    left_out: tuple[str, ...]  # classes with too few rows
    places: np.ndarray  # of `rows`, in the user's data
    obstacles: tuple[str, ...]
    lookup_gain: float  # in points, if the equal vectors that were taken for copies are not
    texts: list[str] | None = None  # where the attackers read them too


class TooFewRows(UsageError):
    """No attacker can be both fitted and scored on these rows."""


def rows_within_limit(
    attribute: Attribute, among: np.ndarray, is_test: np.ndarray | None, max_rows: int, seed: int
) -> tuple[np.ndarray, list[str]]:
    """The row numbers that are not blank, subsampled if there are too many, and notes on the rest."""
    rng, notes = np.random.default_rng(seed), []
    rows = among[attribute.known[among]]
    if blank := len(among) - len(rows):
        notes.append(f"Left out {blank:,} rows whose {attribute.name} is blank.")
    sides = [(rows, max_rows)]
    if is_test is not None:
        sides = [(rows[~is_test[rows]], max_rows * (FOLDS - 1) // FOLDS), (rows[is_test[rows]], max_rows // 2)]
    kept = np.concatenate([side[subsample(attribute.ids[side], most, rng)] for side, most in sides])
    if len(kept) < len(rows):
        notes.append(
            f"Subsampled {len(kept):,} of {len(rows):,} rows, thinning the largest classes of {attribute.name}. "
            "Attackers grow stronger with more rows: raise --max_rows to give them more."
        )
    return kept, notes


def draw_sample(
    z: np.ndarray, attribute: Attribute, evidence: Evidence, seed: int, rows: np.ndarray | None = None
) -> Sample:
    """From the given row numbers or, by default, from all rows up to the default limit."""
    among, limit = (np.arange(len(z)), DEFAULT_MAX_ROWS) if rows is None else (rows, 2 * len(z))
    rows, notes = rows_within_limit(attribute, among, evidence.is_test, limit, seed)
    if not len(rows):
        raise TooFewRows(f"No row has a value for {attribute.name!r}.")
    test = np.zeros(len(z), dtype=bool) if evidence.is_test is None else evidence.is_test
    texts = None if evidence.texts is None else [evidence.texts[row] for row in rows]
    authors = groups_of(["" if evidence.authors is None else evidence.authors[row] for row in rows])
    repeats, collapsed, lookup_gain = copies_among(pulled_in(z[rows])[0], texts, authors, attribute.ids[rows])
    if collapsed and texts is None:
        notes.append(
            f"{collapsed:,} rows share their vector with very many others, and count as different rows. If they are "
            "copies of one text, give the texts."
        )
    groups = repeats if evidence.authors is None else groups_of(repeats, authors)
    if repeated := len(rows) - len(np.unique(repeats)):
        repeat, stay = ("repeats", "stays") if repeated == 1 else ("repeat", "stay")
        notes.append(f"{counted(repeated, 'row')} {repeat} another, and {stay} with it in every split.")
    usable = test[rows] | ~np.isin(groups, groups[test[rows]])
    if not usable.all():
        notes.append(f"Left out {np.sum(~usable):,} fit rows that repeat a test row or share its group.")

    ids, present = attribute.ids[rows], np.unique(attribute.ids[rows])
    enough = [
        value
        for value in present
        if len(np.unique(groups[usable & ~test[rows] & (ids == value)])) >= FOLDS
        and (evidence.is_test is None or (test[rows] & (ids == value)).any())
    ]
    rare = [attribute.values[value] for value in present if value not in enough]
    if len(enough) < max(2, len(present)):
        need = f"{FOLDS} distinct rows (or groups) to fit on" + ("" if evidence.is_test is None else " and one to test")
        if len(enough) < 2:
            cause = f"{listed(rare)} has too few" if rare else "there is only one class"
            by_vector = " Equal vectors count as one row unless you give their texts." if evidence.texts is None else ""
            raise TooFewRows(
                f"Too few rows to tell: auditing {attribute.name!r} takes two classes with {need}, and {cause}. "
                f"Add rows.{by_vector if repeated else ''}"
            )
        usable &= np.isin(ids, enough)
        notes.append(f"Left out {np.sum(~np.isin(ids, enough)):,} rows of {listed(rare)}: a class needs {need}.")
    return Sample(
        rows[usable],
        np.searchsorted(enough, ids[usable]),
        [attribute.values[value] for value in enough],
        groups[usable],
        None if evidence.is_test is None else test[rows][usable],
        notes,
        tuple(rare),
        rows[usable] if evidence.places is None else evidence.places[rows[usable]],
        evidence.obstacles,
        lookup_gain,
        list(compress(texts, usable)) if texts and evidence.reads_texts else None,
    )
