"""Measures vectors on rows that the eraser never saw."""

import logging
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from ...audit.attackers.linear import probe
from ...audit.finding import Finding, audit_attribute
from ...audit.intervals import Estimate
from ...audit.leakage import Leakage, measure_leakage
from ...audit.sample import TooFewRows, draw_sample
from ...audit.task import audit_task
from ...data.attribute import Attribute
from ...erasure.estimator import Eraser
from ...erasure.neighbours import MOST_COMPARED_ROWS, cosine_distances, nearest, neighbours_kept, value_groups
from ...erasure.settings import MapSettings
from ...reports.terminal import printable
from .result import NeighbourExample, Reading, Readings
from .rows import EraserRows, RowPlan

logger = logging.getLogger(__name__)

EXAMPLES, EXAMPLE_NEIGHBOURS = 3, 3


def leaks_more(first: Eraser, second: Eraser, plan: RowPlan, seed: int) -> tuple[str, float, float] | None:
    """An attribute and its two readings, if that is shown by attackers who learn from the fitted rows too.

    The held-out rows alone are often too few to teach them what LEACE leaves, which is not linear.
    """
    used = plan.fit | plan.final
    rows = plan.rows.take(used)
    evidence = replace(rows.evidence, is_test=plan.final[used])
    for attribute, z in product(rows.attributes, rows.sides.values()):
        with suppress(TooFewRows):
            sample = draw_sample(z, attribute, evidence, seed)
            reading, other = (
                measure_leakage(each.erased(z), sample, seed).leakage.strongest for each in (first, second)
            )
            if reading.low > other.value:
                return attribute.name, reading.value, other.value
    return None


class ErasureJudge:
    """With `within_labels`, and a label, it also reads what the label does not explain."""

    def __init__(self, rows: EraserRows, seed: int, within_labels: bool = True, quotes: bool = False) -> None:
        self.rows, self.seed, self.quotes = rows, seed, quotes
        self.evidence = rows.evidence if within_labels else replace(rows.evidence, task=None)
        self.findings: dict[tuple[str, str], Finding] = {}

    def __call__(
        self, name: str, eraser: Eraser | None = None, settings: MapSettings | None = None, in_full: bool = False
    ) -> Reading:
        """Each figure is that of the encoder's worst side. With `in_full`, the whole audit is added to `findings`."""
        rows, groups = self.rows, value_groups(self.rows.attributes)
        plain, beyond, kept, probes = dict[str, Readings](), dict[str, Readings](), [], list[Estimate]()
        for side, before in rows.sides.items():
            z, title = before if eraser is None else eraser.erased(before), f"{name} ({side})" if side else name
            both = {attribute.name: self.leakages(title, z, attribute, in_full) for attribute in rows.attributes}
            plain[side], beyond[side] = ({key: pair[place] for key, pair in both.items()} for place in (0, 1))
            kept.append((neighbours_kept(before, z, groups), neighbours_kept(before, z)))
            probes += filter(None, [self.probe(z)])
            read = ", ".join(
                f"{key} at {leakage.strongest.value:.1f}" for key, leakage in plain[side].items() if leakage
            )
            figures = f"{z.shape[1]} wide, keeps {kept[-1][0]:.0f}% of neighbours"
            logger.info(printable(f"{title}: {figures}; attackers read {read or 'too few rows'}."))
        worst_probe = min(probes, key=lambda probe: probe.value, default=None)
        return Reading(name, z.shape[1], plain, *min(kept), worst_probe, settings, beyond if self.evidence.task else {})

    def leakages(
        self, name: str, z: np.ndarray, attribute: Attribute, in_full: bool
    ) -> tuple[Leakage | None, Leakage | None]:
        """The plain reading, and that beyond the label."""
        plain, task, evidence = None, None, self.evidence
        self.findings.pop((name, attribute.name), None)
        with suppress(TooFewRows):
            sample = draw_sample(self.rows.z, attribute, evidence, self.seed)
            if in_full:
                try:
                    found = audit_attribute(name, z, attribute, evidence, sample, self.seed, quotes=self.quotes)
                except TooFewRows:  # perhaps only of the label
                    alone = replace(evidence, task=None)
                    found = audit_attribute(name, z, attribute, alone, sample, self.seed, quotes=self.quotes)
                self.findings[name, attribute.name], plain, task = found, found.leakage, found.task
            else:
                plain = measure_leakage(z, sample, self.seed).leakage
                task = audit_task(z, attribute, evidence, sample, self.seed, plain) if evidence.task else None
        return plain, task.beyond_label if task else None

    def probe(self, z: np.ndarray) -> Estimate | None:
        """A cross-fitted linear classifier's balanced accuracy on the label."""
        if task := self.rows.evidence.task:
            with suppress(TooFewRows):
                sample = draw_sample(self.rows.z, task, self.rows.evidence, self.seed)
                return measure_leakage(z, sample, self.seed, {"linear": probe}).leakage.strongest
        return None

    def examples(self, eraser: Eraser) -> list[NeighbourExample]:
        """For texts drawn at random, not for those that look best."""
        if (texts := self.rows.evidence.texts) is None:
            return []
        erased = eraser.erased(self.rows.z)
        distinct = list({text: row for row, text in enumerate(texts)}.values())
        pool = np.random.default_rng(self.seed).permutation(distinct)[:MOST_COMPARED_ROWS]
        before, after = (nearest(cosine_distances(z[pool]), EXAMPLE_NEIGHBOURS) for z in (self.rows.z, erased))
        return [
            NeighbourExample(texts[row], *([texts[pool[other]] for other in ranks[place]] for ranks in (before, after)))
            for place, row in enumerate(pool[:EXAMPLES])
        ]
