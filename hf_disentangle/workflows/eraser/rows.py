"""Decides which rows fit the eraser, which choose its settings, and which judge it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...audit.copies import repeats_of
from ...audit.sample import DEFAULT_MAX_ROWS, Evidence, TooFewRows
from ...audit.splitting import groups_of
from ...columns.attribute import Attribute
from ...columns.labels import label_name, text_of
from ...erasure.rows import MOST_FITTED_ROWS, check_enough, fitted_rows
from ..audit.rows import AuditRows
from .arguments import EraserArguments

logger = logging.getLogger(__name__)

HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 5000
FINAL_SPLITS = ("test", "holdout")


@dataclass(frozen=True)
class EraserRows:
    """Vectors, with what is known of each."""

    z: np.ndarray
    attributes: list[Attribute]
    evidence: Evidence

    def take(self, chosen: np.ndarray) -> "EraserRows":
        rows, known = np.flatnonzero(chosen), self.evidence
        texts, authors = (cells and [cells[row] for row in rows.tolist()] for cells in (known.texts, known.authors))
        evidence = replace(known, texts=texts, authors=authors, task=known.task and known.task.take(rows))
        return EraserRows(self.z[rows], [own.take(rows) for own in self.attributes], evidence)


@dataclass(frozen=True)
class RowPlan:
    """Masks over `rows`. `search` may overlap `fit`: trial erasers leave it out, and the saved one does not."""

    rows: EraserRows
    fit: np.ndarray
    search: np.ndarray
    final: np.ndarray


def plan_rows(table: AuditRows, vectors_of: Callable[[np.ndarray], np.ndarray], args: EraserArguments) -> RowPlan:
    """`train` fits. The test splits judge; without them `validation` does, or else rows that are set aside."""
    attributes = [Attribute.of(name, cells, args.bins) for name, cells in table.attributes.items()]
    labelled = np.logical_or.reduce([own.known for own in attributes])
    rng, splits = np.random.default_rng(args.seed), table.splits or {"train": range(len(table))}

    def sample_of(*names: str) -> np.ndarray:
        rows = np.array([row for name in names for row in splits.get(name, ()) if labelled[row]], dtype=int)
        return rng.permutation(rows)[: 0 if args.no_audit else DEFAULT_MAX_ROWS]

    first = "train" if "train" in splits else next(iter(splits))
    train = fitted_rows(attributes, np.arange(splits[first].start, splits[first].stop), args.seed)
    if len(train) < len(splits[first]):
        logger.info(f"Using {MOST_FITTED_ROWS:,} of {len(splits[first]):,} rows, with the scarcest values first.")
    splits = {name: rows for name, rows in splits.items() if name != first}
    final, search = sample_of(*FINAL_SPLITS), sample_of("validation")
    if not len(final):
        final, search = search, final
    search = search if args.traces_frontier else search[:0]
    used = np.sort(np.concatenate([train, search, final]))
    evidence = Evidence(
        texts=None if table.texts is None else [text_of(table.texts[row]) for row in used],
        authors=None if table.groups is None else [label_name(table.groups[row]).casefold() for row in used],
        task=Attribute.of(*table.task, args.bins).take(used) if table.task else None,
    )
    rows = EraserRows(vectors_of(used), [own.take(used) for own in attributes], evidence)
    plan = RowPlan(rows, *(np.isin(used, part) for part in (train, search, final)))
    return plan if args.no_audit else held_apart(plan, labelled[used], args.traces_frontier, rng)


def held_apart(plan: RowPlan, labelled: np.ndarray, searching: bool, rng: np.random.Generator) -> RowPlan:
    """Sets aside the rows that the splits do not give. No held-out row repeats a fitted one, or shares its group."""
    known, fit, search, final = plan.rows.evidence, plan.fit, plan.search, plan.final
    groups = repeats_of(plan.rows.z, known.texts)
    groups = groups if known.authors is None else groups_of(groups, known.authors)
    if related := int(((seen := np.isin(groups, groups[fit])) & (search | final)).sum()):
        logger.warning(f"Left out {related:,} held-out rows that repeat a training row or share its group.")
    final = final & ~seen
    search = search & ~seen & ~np.isin(groups, groups[final])

    def set_aside(wanted: float) -> np.ndarray:
        """Whole groups, with about that many labelled rows."""
        sizes = np.bincount(groups[fit & labelled], minlength=groups.max() + 1)
        order = rng.permutation(np.flatnonzero(sizes))
        wanted = min(wanted, HELD_OUT_SHARE * sizes.sum())
        order = order[sizes[order] <= wanted]
        return fit & np.isin(groups, order[sizes[order].cumsum() <= wanted])

    if not final.any():
        final = set_aside(MOST_HELD_OUT)
        fit = fit & ~final
        logger.info(f"Set aside {final.sum():,} rows for the audit. --no_audit fits on them too.")
    if not final.any():
        raise TooFewRows("The rows fall into too few groups to set any aside. Give a test split, or pass --no_audit.")
    if searching:  # attackers grow stronger with rows, so the search's get as many as the final ones
        search = search | set_aside(min(final.sum(), MOST_HELD_OUT) - search.sum())
    for attribute in plan.rows.attributes:
        check_enough(attribute.take(np.flatnonzero(fit & ~search)))
    return RowPlan(plan.rows, fit, search, final)
