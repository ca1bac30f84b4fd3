"""`audit`: how much of an attribute some models, or saved vectors, give away."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from ..audit.attribute import Finding, audit_attribute
from ..audit.checks import as_vectors
from ..audit.sample import DEFAULT_MAX_ROWS, Column, Evidence, rows_within_limit
from ..data.labels import LabelSet, label_name, text_of
from ..errors import UsageError, listed
from ..inference.embedding import EditorEmbedder, Embedder, load_embedder
from ..reports.page import audit_page
from ..version import __version__
from .audit_rows import DEFAULT_BINS, AuditRows, check_bins, class_column, read_rows
from .run_folder import write_json

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
FEWEST_ROWS, MOST_ROWS = 20, 50_000  # the kernel attackers hold 4 bytes for every pair of rows

#: Given row numbers, their vectors and, from a classifier, its predicted labels.
VectorSource = Callable[[np.ndarray], tuple[np.ndarray, list[str] | None]]


def audit_vectors(
    vectors: Any,
    attributes: Any,
    *,
    texts: Sequence[str] | None = None,
    groups: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    predictions: Sequence[Any] | None = None,
    is_test: Sequence[bool] | None = None,
    output_dir: str | Path | None = None,
    max_rows: int = DEFAULT_MAX_ROWS,
    bins: int = DEFAULT_BINS,
    seed: int = 0,
) -> dict[str, Any]:
    """Audits vectors, and returns what `audit.json` holds. Every sequence has one item per row.

    Args:
        vectors: An array or tensor, or a mapping from names to several, to compare.
        attributes: The attribute's values, or a mapping from names to several attributes.
        texts: For the report, and to tell repeated rows from different texts with one vector.
        groups: Such as authors. A group never falls on both sides of a split.
        labels: The task's true labels, for the figures on fairness.
        predictions: The task's predicted labels. Without them, a linear probe predicts.
        is_test: Marks a separate test set, in place of cross-fitting.
        output_dir: Where to write `audit.json` and `report.html`.
        bins: How many quantiles a numeric attribute is cut into. 0 takes its numbers as classes.
    """

    def cells(values: Any) -> Any:
        return None if values is None else values.tolist() if hasattr(values, "tolist") else list(values)

    named = (
        attributes if hasattr(attributes, "columns") or isinstance(attributes, Mapping) else {"attribute": attributes}
    )
    rows = AuditRows(
        {str(name): cells(values) for name, values in named.items()},
        cells(texts),
        cells(groups),
        None if labels is None else ("label", cells(labels)),
        cells(predictions),
        cells(is_test),
    )
    arrays = vectors if isinstance(vectors, Mapping) else {"vectors": vectors}
    sources = {str(name): saved_vectors(as_vectors(z, len(rows))) for name, z in arrays.items()}
    return run_audit(sources, rows, output_dir, max_rows, bins, seed)


def audit_models(
    models: str | Path | Sequence[str | Path],
    dataset: Any,
    attribute_columns: str | Sequence[str],
    *,
    text_column: str = "text",
    label_column: str | None = None,
    group_column: str | None = None,
    splits: str | Sequence[str] = (),
    test_split: str | None = None,
    output_dir: str | Path | None = None,
    max_rows: int = DEFAULT_MAX_ROWS,
    bins: int = DEFAULT_BINS,
    seed: int = 0,
    device: str | None = None,
    trust_remote_code: bool = False,
) -> dict[str, Any]:
    """Audits models, by folder or Hub id, and returns what `audit.json` holds.

    `dataset` is what `--dataset` takes, or a `datasets` object. The other arguments match the command's flags.
    """

    def several(names: Any) -> list[str]:
        return [str(name) for name in ([names] if isinstance(names, str | Path) else names)]

    rows = read_rows(
        dataset,
        several(attribute_columns),
        text_column=text_column,
        label_column=label_column,
        group_column=group_column,
        splits=several(splits),
        test_split=test_split,
    )
    sources = model_sources(several(models), rows, device, trust_remote_code)
    return run_audit(sources, rows, output_dir, max_rows, bins, seed)


def saved_vectors(z: np.ndarray) -> VectorSource:
    return lambda kept: (np.asarray(z[kept]), None)


def model_sources(
    names: Sequence[str], rows: AuditRows, device: str | None, trust_remote_code: bool
) -> dict[str, VectorSource]:
    sources: dict[str, VectorSource] = {}
    for name in names:
        vectors = ModelVectors(load_embedder(name, device, trust_remote_code), rows)
        sources[name] = vectors
        if isinstance(vectors.embed, EditorEmbedder):  # its decoder sees more than the pooled vector
            sources[f"{name} (maximum of token states)"] = vectors.token_peaks
    return sources


def own_styles(names: Sequence[str], rows: AuditRows) -> list[int]:
    """For an encoder that reads the style: the attribute column that has one of its styles in every row."""
    for cells in rows.attributes.values():
        with suppress(UsageError):
            if min(ids := LabelSet(names).ids(cells, "")) >= 0:
                return ids
    raise UsageError(
        f"This model's encoder reads each text's style. Add an --attribute_column with {listed(names)} in every row."
    )


class ModelVectors:
    def __init__(self, embed: Embedder, rows: AuditRows) -> None:
        self.embed, self.texts = embed, rows.texts or ()
        self.style_ids = own_styles(embed.model.config.style_names, rows) if embed.reads_style else None

    def __call__(self, kept: np.ndarray) -> tuple[np.ndarray, list[str] | None]:
        styles = () if self.style_ids is None else (self.style_ids[row] for row in kept)
        rows = self.embed((text_of(self.texts[row]) for row in kept), style_ids=styles)
        embedded = list(tqdm(rows, "Embedding", len(kept), leave=False))
        self.peaks, labels = [row.token_peaks for row in embedded], [row.label or "" for row in embedded]
        return as_vectors(np.stack([row.vector for row in embedded]), len(kept)), labels if labels[0] else None

    def token_peaks(self, kept: np.ndarray) -> tuple[np.ndarray, None]:
        """Of the rows just embedded."""
        return as_vectors(self.peaks, len(kept)), None


def run_audit(
    sources: Mapping[str, VectorSource],
    rows: AuditRows,
    output_dir: str | Path | None,
    max_rows: int,
    bins: int,
    seed: int,
) -> dict[str, Any]:
    if not FEWEST_ROWS <= max_rows <= MOST_ROWS:
        raise UsageError(f"--max_rows must be between {FEWEST_ROWS} and {MOST_ROWS:,}, not {max_rows}.")
    check_bins(bins)
    if seed < 0:
        raise UsageError(f"--seed must be 0 or more, not {seed}.")
    columns, task = rows.attribute_columns(bins), class_column(*rows.task) if rows.task else None
    is_test = None if rows.is_test is None else np.array(rows.is_test, dtype=bool)
    if output_dir is not None:
        Path(output_dir).mkdir(parents=True, exist_ok=True)

    # Only the rows that some attribute's attackers will use are embedded.
    usable = [rows_within_limit(column, np.arange(len(rows)), is_test, max_rows, seed) for column in columns]
    kept = np.unique(np.concatenate([numbers for numbers, _ in usable]))
    evidence = Evidence(
        texts=None if rows.texts is None else [text_of(rows.texts[row]) for row in kept],
        authors=None if rows.groups is None else [label_name(rows.groups[row]).casefold() for row in kept],
        is_test=None if is_test is None else is_test[kept],
        task=task and replace(task, ids=task.ids[kept]),
    )
    findings: list[Finding] = []
    for name, source in sources.items():
        z, own_predictions = source(kept)
        predictions, notes = task_predictions(rows, task, kept, own_predictions)
        for column, (numbers, left_out) in zip(columns, usable, strict=True):
            logger.info(f"Attacking {column.name} in {name}.")
            finding = audit_attribute(
                z,
                replace(column, ids=column.ids[kept]),
                replace(evidence, predictions=predictions),
                np.searchsorted(kept, numbers),
                seed,
            )
            finding.figures = {"model": name, "dimensions": z.shape[1], **finding.figures}
            finding.figures["notes"][:0] = left_out + notes
            findings.append(finding)

    results = [finding.figures for finding in findings]
    worst = max(results, key=lambda result: result["leakage"] - result["chance"])
    headline = ("model", "attribute", "verdict", "leakage", "interval", "chance", "rows", "mutual_information")
    report = {
        "format_version": FORMAT_VERSION,
        "package_version": __version__,
        "seed": seed,
        **{key: worst[key] for key in headline},
        "notes": rows.notes,
        "results": results,
    }
    if output_dir is not None:
        write_json(Path(output_dir, "audit.json"), report)
        Path(output_dir, "report.html").write_text(audit_page(report, findings), "utf-8")
    return report


def task_predictions(
    rows: AuditRows, task: Column | None, kept: np.ndarray, own: list[str] | None
) -> tuple[np.ndarray | None, list[str]]:
    """The user's predictions, or else the classifier's own if it names the task's labels; and a note if not."""
    if task is None:
        return None, []
    values = LabelSet(task.classes)
    if rows.predictions is not None:
        return np.array(values.ids([rows.predictions[row] for row in kept], "the predictions")), []
    try:
        return None if own is None else np.array(values.ids(own, "the model's predictions")), []
    except UsageError as error:
        return None, [f"A linear probe stands in for the model's own head. {error}"]
