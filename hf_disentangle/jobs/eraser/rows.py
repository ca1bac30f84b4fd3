"""Decides which rows fit the eraser, which choose its settings, and which judge it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...audit.copies import repeats_of
from ...audit.sample import DEFAULT_MAX_ROWS, Evidence, TooFewRows
from ...data.attribute import Attribute
from ...data.held_out import group_ids, held_out_parts, strata_of
from ...data.labels import label_name, text_of
from ...data.sources import open_dataset
from ...data.table import Table, load_table
from ...erasure.fingerprints import fingerprints
from ...erasure.rows import MOST_FITTED_ROWS, check_enough, filled_mask, fitted_rows, unit_rows
from ...erasure.training import MapFitter
from ...errors import UsageError
from .arguments import EraserArguments

logger = logging.getLogger(__name__)

FINAL_SPLITS = ("test", "holdout")
ONLY_COLUMN = "attribute"  # the name for a file of bare labels
#: Given row numbers, their vectors by the encoder's side. Where there is only one, its name is empty.
SidesOf = Callable[[np.ndarray], dict[str, np.ndarray]]


@dataclass(frozen=True)
class EraserRows:
    """Vectors, with what is known of each."""

    sides: dict[str, np.ndarray]
    attributes: list[Attribute]
    evidence: Evidence

    @property
    def z(self) -> np.ndarray:
        return next(iter(self.sides.values()))

    def take(self, chosen: np.ndarray) -> "EraserRows":
        rows, known = np.flatnonzero(chosen), self.evidence
        texts, authors = (cells and [cells[row] for row in rows.tolist()] for cells in (known.texts, known.authors))
        evidence = replace(known, texts=texts, authors=authors, task=known.task and known.task.take(rows))
        sides = {side: z[rows] for side, z in self.sides.items()}
        return EraserRows(sides, [attribute.take(rows) for attribute in self.attributes], evidence)

    def fitter(self, seed: int) -> MapFitter:
        x = unit_rows(np.concatenate(list(self.sides.values())))
        return MapFitter(x, self.attributes, seed, self.evidence.task)

    def fingerprints(self) -> np.ndarray:
        return np.concatenate([fingerprints(rows) for rows in (*self.sides.values(), self.evidence.texts or ())])


@dataclass(frozen=True)
class RowPlan:
    """Masks over `rows`. `search` may overlap `fit`: trial erasers leave it out, and the saved one does not."""

    rows: EraserRows
    fit: np.ndarray
    search: np.ndarray
    final: np.ndarray


def read_eraser_table(args: EraserArguments) -> Table:
    if args.dataset is not None and not args.attribute_columns:
        raise UsageError("Name the attribute to erase with --attribute_column.")
    readers = open_dataset(args.labels if args.dataset is None else args.dataset, args.encoding)
    text = None if args.dataset is None and not args.attribute_columns else args.text_column
    columns = [text, *(args.attribute_columns or [ONLY_COLUMN]), args.label_column, args.group_column]
    return load_table(readers, columns, optional=[text] if args.model is None else [])


def plan_rows(table: Table, sides_of: SidesOf, args: EraserArguments) -> RowPlan:
    """`train` fits. The test splits judge; without them `validation` does, or else rows that are set aside."""
    attributes = [Attribute.of(name, table[name], args.bins) for name in args.attribute_columns or [ONLY_COLUMN]]
    label = Attribute.of(args.label_column, table[args.label_column], None) if args.label_column else None
    for note in filter(None, (attribute.note for attribute in attributes)):
        logger.warning(note)
    labelled = np.logical_or.reduce([attribute.known for attribute in attributes])
    rng, splits = np.random.default_rng(args.seed), dict(table.splits)

    def sample_of(*names: str) -> np.ndarray:
        rows = np.array([row for name in names for row in splits.get(name, ()) if labelled[row]], dtype=int)
        return rng.permutation(rows)[: 0 if args.no_audit else DEFAULT_MAX_ROWS]

    given = splits.pop("train" if "train" in splits else next(iter(splits)))
    train = fitted_rows(attributes, given, args.seed)
    if len(train) < len(given):
        logger.info(f"Using {MOST_FITTED_ROWS:,} of {len(given):,} rows, with the scarcest values first.")
    final, search = sample_of(*FINAL_SPLITS), sample_of("validation")
    if not len(final):
        final, search = search, final
    search = search if args.traces_frontier else search[:0]
    used = np.sort(np.concatenate([train, search, final]))
    texts, authors = table.get(args.text_column), table.get(args.group_column)
    evidence = Evidence(
        texts=None if texts is None else [text_of(texts[row]) for row in used],
        authors=None if authors is None else [label_name(authors[row]).casefold() for row in used],
        task=label and label.take(used),
    )
    rows = EraserRows(sides_of(used), [attribute.take(used) for attribute in attributes], evidence)
    if not (filled := filled_mask(rows.z)).all():
        rows, used = rows.take(filled), used[filled]
    for attribute in rows.attributes:
        check_enough(attribute)
    plan = RowPlan(rows, *(np.isin(used, part) for part in (train, search, final)))
    return plan if args.no_audit else held_apart(plan, labelled[used], args)


def held_apart(plan: RowPlan, labelled: np.ndarray, args: EraserArguments) -> RowPlan:
    """Sets aside the rows that the splits do not give. No held-out row repeats a fitted one, or shares its group."""
    known, fit, search, final = plan.rows.evidence, plan.fit, plan.search, plan.final
    groups = group_ids(repeats_of(plan.rows.z, known.texts), *filter(None, [known.authors]))
    if related := int(((seen := np.isin(groups, groups[fit])) & (search | final)).sum()):
        logger.warning(f"Left out {related:,} held-out rows that repeat a training row or share its group.")
    final = final & ~seen
    search = search & ~seen & ~np.isin(groups, groups[final])
    strata = strata_of(*(attribute.ids for attribute in plan.rows.attributes))

    def set_aside(most: float) -> np.ndarray:
        rows = np.flatnonzero(fit & labelled)
        if most < 1 or not len(rows):
            return np.zeros_like(fit)
        (part,) = held_out_parts(strata[rows], 1, args.seed, groups[rows], min(args.held_out_share, most / len(rows)))
        return fit & np.isin(groups, groups[rows[part]])

    if not final.any():
        final = set_aside(len(fit))
        fit = fit & ~final
        logger.info(f"Set aside {final.sum():,} rows for the audit. --no_audit fits on them too.")
    if not final.any():
        raise TooFewRows("The rows fall into too few groups to set any aside. Give a test split, or pass --no_audit.")
    if args.traces_frontier:  # attackers grow stronger with rows, so the search's get as many as the final ones
        search = search | set_aside(final.sum() - search.sum())
        if not search.any():
            raise TooFewRows("No rows are left to trace the frontier on. Give a validation split, or more groups.")
    for attribute in plan.rows.attributes:
        check_enough(attribute.take(np.flatnonzero(fit & ~search)))
    return RowPlan(plan.rows, fit, search, final)
