"""Attacks every attribute in every source of vectors."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.attribute import Attribute, check_bins
from ..data.labels import label_name, text_of
from ..data.matrices import may_be_packed, unpacked_bits
from ..errors import UsageError, check_seed
from .finding import Finding, audit_attribute
from .folder import write_audit
from .leakage import measure_leakage
from .planning import fresh_rows, intersections_of, require_memory, without_waived
from .result import AUDIT_JOB, AuditReport, Intersection
from .rows import AuditRows
from .sample import FEWEST_AUDITED_ROWS, MOST_AUDITED_ROWS, Evidence, TooFewRows, draw_sample, rows_within_limit
from .settings import AuditSettings
from .task import within_labels

logger = logging.getLogger(__name__)

TEXTS = "the texts"  # the name of the source whose attackers read n-grams too

#: Given row numbers, their vectors and, from a classifier, its predicted labels.
VectorSource = Callable[[np.ndarray], tuple[np.ndarray, list[str] | None]]


def run_audit(
    sources: Mapping[str, VectorSource], rows: AuditRows, settings: AuditSettings, job: str = AUDIT_JOB
) -> AuditReport:
    """An audit that ends a training run gives that as its `job`."""
    gate, max_rows, seed, beyond_label = settings.gate(), settings.max_rows, settings.seed, settings.beyond_label
    if settings.output_dir is not None:  # now, so that a bad path fails before the wait
        Path(settings.output_dir).mkdir(parents=True, exist_ok=True)
    if beyond_label and rows.task is None:
        raise UsageError("--beyond_label needs the task's labels. Give --label_column too.")
    if not FEWEST_AUDITED_ROWS <= max_rows <= MOST_AUDITED_ROWS:
        raise UsageError(f"--max_rows must be between {FEWEST_AUDITED_ROWS} and {MOST_AUDITED_ROWS:,}, not {max_rows}.")
    check_bins(settings.bins)
    check_seed(seed)
    attributes = without_waived(rows.read_attributes(settings.bins), settings.waive_classes, rows.notes)
    joint_attributes, task = intersections_of(attributes, rows.notes), Attribute.of(*rows.task) if rows.task else None
    among, is_test, obstacles = fresh_rows(rows)

    # Only the rows that some attribute's attackers will use are embedded.
    usable = [rows_within_limit(attribute, among, is_test, max_rows, seed) for attribute in attributes]
    kept = np.unique(np.concatenate([numbers for numbers, _ in usable]))
    size = max(len(numbers) for numbers, _ in usable)
    classes = max(len(attribute.values) for attribute in attributes + joint_attributes)
    require_memory(size, 1, classes)  # before the wait for the vectors, and again with their width
    rows.mask_texts(kept)
    evidence = Evidence(
        texts=None if rows.texts is None else [text_of(rows.texts[row]) for row in kept],
        authors=None if rows.groups is None else [label_name(rows.groups[row]).casefold() for row in kept],
        is_test=None if is_test is None else is_test[kept],
        task=task and task.take(kept),
        places=kept,
    )
    findings, intersections = list[Finding](), list[Intersection]()
    for source_name, source in sources.items():
        vectors, model_predictions = source(kept)
        predictions, notes = task_predictions(rows, task, kept, model_predictions)
        all_obstacles = (*obstacles, *filter(None, [rows.obstacles.get(source_name)]))
        readings = {source_name: vectors}
        if may_be_packed(vectors):
            readings[f"{source_name} (as packed bits)"] = unpacked_bits(vectors)
        tests = len(readings) * (len(attributes) + len(joint_attributes))
        for name, z in readings.items():
            require_memory(size, z.shape[1], classes)
            known = replace(evidence, predictions=predictions, obstacles=all_obstacles, reads_texts=name == TEXTS)
            for attribute, (numbers, left_out) in zip(attributes, usable, strict=True):
                logger.info(f"Attacking {attribute.name} ({name}).")
                audited = attribute.take(kept)
                sample = draw_sample(z, audited, known, seed, np.searchsorted(kept, numbers))
                sample.notes[:0] = left_out + notes
                findings.append(audit_attribute(name, z, audited, known, sample, seed, tests, settings.quotes))
            for joint in joint_attributes:
                try:
                    judged = known if beyond_label else replace(known, task=None)
                    intersections.append(attack_intersection(name, z, joint.take(kept), judged, max_rows, seed, tests))
                except TooFewRows as error:
                    rows.notes.append(f"{joint.name} was not attacked in {name}. {error}")

    report = AuditReport(
        findings, rows.notes, seed, intersections, gate, rows.provenance, rows.origins, beyond_label, job, rows.mask
    )
    if settings.output_dir is not None:
        write_audit(report, Path(settings.output_dir))
    return report


def attack_intersection(
    name: str, z: np.ndarray, joint: Attribute, evidence: Evidence, max_rows: int, seed: int, tests: int
) -> Intersection:
    logger.info(f"Attacking {joint.name} ({name}).")
    among = rows_within_limit(joint, np.flatnonzero(joint.known), evidence.is_test, max_rows, seed)[0]
    sample = draw_sample(z, joint, evidence, seed, among)
    attack = measure_leakage(z, sample, seed, in_full=True, tests=tests)
    beyond = within_labels(z, joint, evidence, sample, seed, attack.leakage)[1] if evidence.task else None
    return Intersection(name, joint.name, attack, beyond)


def task_predictions(
    rows: AuditRows, task: Attribute | None, kept: np.ndarray, model_predictions: list[str] | None
) -> tuple[np.ndarray | None, list[str]]:
    """The user's predictions, or else the classifier's own if it names the task's labels; and a note if not."""
    if task is None:
        return None, []
    if rows.predictions is not None:
        return np.array(task.values.ids([rows.predictions[row] for row in kept], "the predictions")), []
    if model_predictions is None:
        return None, []
    try:
        return np.array(task.values.ids(model_predictions, "the model's predictions")), []
    except UsageError as error:
        return None, [f"A linear probe stands in for the model's own head. {error}"]
