"""Measures vectors on rows that the eraser never saw."""

import logging
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...audit.attackers.linear import probe
from ...audit.finding import Finding, audit_attribute
from ...audit.intervals import Estimate
from ...audit.leakage import Leakage, measure_leakage
from ...audit.sample import TooFewRows, draw_sample
from ...columns.attribute import Attribute
from ...erasure.linear import leace_baseline
from ...erasure.neighbours import MOST_COMPARED_ROWS, cosine_distances, nearest, neighbours_kept, value_groups
from ...erasure.rows import unit_rows
from ...erasure.training import MapFitter
from ...reports.terminal import printable
from ...results.eraser import NeighbourExample, Reading
from .rows import EraserRows

logger = logging.getLogger(__name__)

EXAMPLES, EXAMPLE_NEIGHBOURS = 3, 3


class ErasureJudge:
    def __init__(self, rows: EraserRows, seed: int) -> None:
        self.rows, self.seed = rows, seed
        self.findings: list[Finding] = []

    def __call__(self, name: str, z: np.ndarray, strength: float | None = None, in_full: bool = False) -> Reading:
        """With `in_full`, the whole audit is added to `findings`."""
        rows = self.rows
        leakage = {own.name: self.leakage(name, z, own, in_full) for own in rows.attributes}
        kept = neighbours_kept(rows.z, z, value_groups(rows.attributes)), neighbours_kept(rows.z, z)
        read = ", ".join(f"{key} at {own.strongest.value:.1f}" for key, own in leakage.items() if own) or "too few rows"
        logger.info(printable(f"{name}: {z.shape[1]} wide, keeps {kept[0]:.0f}% of neighbours; attackers read {read}."))
        return Reading(name, z.shape[1], leakage, *kept, self.probe(z), strength)

    def after_leace(self, fitter: MapFitter) -> Reading:
        erased = leace_baseline(fitter.x, fitter.targets.given, fitter.spread, unit_rows(self.rows.z.copy()))
        return self("LEACE", erased.numpy())

    def leakage(self, name: str, z: np.ndarray, attribute: Attribute, in_full: bool) -> Leakage | None:
        evidence = replace(self.rows.evidence, task=None)
        with suppress(TooFewRows):
            sample = draw_sample(self.rows.z, attribute, evidence, self.seed)
            if not in_full:
                return measure_leakage(z, sample, self.seed).leakage
            self.findings.append(audit_attribute(name, z, attribute, evidence, sample, self.seed))
            return self.findings[-1].leakage
        return None

    def probe(self, z: np.ndarray) -> Estimate | None:
        """A cross-fitted linear classifier's balanced accuracy on the label that training never saw."""
        if task := self.rows.evidence.task:
            with suppress(TooFewRows):
                sample = draw_sample(self.rows.z, task, self.rows.evidence, self.seed)
                return measure_leakage(z, sample, self.seed, {"linear": probe}).leakage.strongest
        return None

    def examples(self, erased: np.ndarray) -> list[NeighbourExample]:
        """For texts drawn at random, not for those that look best."""
        if (texts := self.rows.evidence.texts) is None:
            return []
        distinct = list({text: row for row, text in enumerate(texts)}.values())
        pool = np.random.default_rng(self.seed).permutation(distinct)[:MOST_COMPARED_ROWS]
        before, after = (nearest(cosine_distances(z[pool]), EXAMPLE_NEIGHBOURS) for z in (self.rows.z, erased))
        return [
            NeighbourExample(texts[row], *([texts[pool[other]] for other in own[place]] for own in (before, after)))
            for place, row in enumerate(pool[:EXAMPLES])
        ]
