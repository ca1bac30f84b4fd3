"""The audit as Python functions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...audit.checks import Vectors, as_vectors
from ...audit.sample import DEFAULT_MAX_ROWS
from ...columns.attribute import DEFAULT_BINS
from ...data.sources import Source
from ...errors import UsageError
from ...results.gate import Gate
from .rows import AuditRows, read_rows
from .run import TEXTS, run_audit, saved_vectors


def audit_vectors(
    vectors: Vectors | Mapping[str, Vectors],
    attributes: Iterable[object] | Mapping[str, Iterable[object]],
    *,
    texts: Sequence[str] | None = None,
    groups: Sequence[object] | None = None,
    labels: Sequence[object] | None = None,
    predictions: Sequence[object] | None = None,
    is_test: Sequence[bool] | None = None,
    output_dir: str | Path | None = None,
    max_rows: int = DEFAULT_MAX_ROWS,
    bins: int = DEFAULT_BINS,
    seed: int = 0,
    max_leakage: float | None = None,
    strict: bool = True,
    max_exposure: float = 0.0,
    waive_classes: Sequence[object] = (),
    quotes: bool = False,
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
        max_leakage: A limit in points above chance. The report's `decision` is then `passed` or `failed`.
        strict: Judge the upper end of each interval.
        max_exposure: The percentage of rows that may be read almost for certain.
        waive_classes: Tiny classes to leave out without failing.
        quotes: Whether the page may quote the texts.
    """
    gate = Gate.of(max_leakage, strict, max_exposure)

    def cells(values: Iterable[object] | None) -> Any:
        return None if values is None else values.tolist() if hasattr(values, "tolist") else list(values)

    has_names = hasattr(attributes, "columns") or isinstance(attributes, Mapping)
    named: Any = attributes if has_names else {"attribute": attributes}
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
    return run_audit(
        sources, rows, output_dir, max_rows, bins, seed, gate=gate, waived=waive_classes, quotes=quotes
    ).to_json()


def audit_models(
    models: str | Path | Sequence[str | Path],
    dataset: Source,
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
    prompt: str | None = None,
    max_leakage: float | None = None,
    strict: bool = True,
    max_exposure: float = 0.0,
    waive_classes: Sequence[object] = (),
    quotes: bool = False,
    texts: bool = False,
    text_encoder: str | None = None,
) -> dict[str, Any]:
    """Audits models, by folder or Hub id, and returns what `audit.json` holds.

    `dataset` is what `--dataset` takes, or a `datasets` object. The other arguments match the command's flags.
    """

    from .model_vectors import model_sources, text_source  # here, since saved vectors need no transformers

    def several(names: str | Path | Sequence[str | Path]) -> list[str]:
        return [str(name) for name in ([names] if isinstance(names, str | Path) else names)]

    gate = Gate.of(max_leakage, strict, max_exposure)
    rows = read_rows(
        dataset,
        several(attribute_columns),
        text_column=text_column,
        label_column=label_column,
        group_column=group_column,
        splits=several(splits),
        test_split=test_split,
    )
    sources = model_sources(several(models), rows, device, trust_remote_code, prompt)
    if texts:
        sources[TEXTS] = text_source(text_encoder, rows, device, trust_remote_code)
    if not sources:
        raise UsageError("Name a model to audit, or pass texts=True.")
    return run_audit(
        sources, rows, output_dir, max_rows, bins, seed, gate=gate, waived=waive_classes, quotes=quotes
    ).to_json()
