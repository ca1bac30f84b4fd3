"""The audit of models, files and arrays, for the command and for Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.matrices import Vectors, as_vectors
from ..data.sources import Source
from ..data.vectors import require_same_index
from ..erasure.fingerprints import erased_fitted_mask
from ..reports.provenance import revision_of
from .arguments import AuditArguments
from .folder import clear_earlier_audit
from .inputs import UNNAMED_ATTRIBUTE, read_audit_rows
from .result import AuditReport, Origin
from .rows import AuditRows
from .run import TEXTS, VectorSource, audit_as_set
from .settings import AuditSettings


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
    **settings: Any,
) -> dict[str, Any]:
    """Audits vectors, and returns what `audit.json` holds. Every sequence has one item per row.

    Args:
        vectors: An array, a tensor or a column of lists, or a mapping from names to several, to compare.
        attributes: The attribute's values, or a mapping from names to several attributes.
        texts: To tell repeated rows from different texts with one vector, and for `quotes`.
        groups: Such as authors. A group never falls on both sides of a split.
        labels: The task's true labels, for the leakage beyond them and the figures on fairness.
        predictions: The task's predicted labels. Without them, a linear probe predicts.
        is_test: Marks a separate test set, in place of cross-fitting.
        output_dir: Where to write `audit.json` and `report.html`.
        settings: `max_leakage`, `strict`, `max_exposure`, `beyond_label`, `waive_classes`, `quotes`, `max_rows`,
            `bins` and `seed`, as the command's flags. With `max_leakage`, the `decision` is `passed` or `failed`.
    """
    clear_earlier_audit(output_dir)
    chosen = AuditSettings(output_dir=output_dir, **settings)
    others = {"texts": texts, "groups": groups, "labels": labels, "predictions": predictions, "is_test": is_test}
    require_same_index(vectors=vectors, attributes=attributes, **others)

    def cells(values: Iterable[object] | None) -> Any:
        if str(getattr(values, "dtype", "")) == "category":  # which says that its numbers are classes
            return getattr(values, "array", values)
        return None if values is None else values.tolist() if hasattr(values, "tolist") else list(values)

    has_names = hasattr(attributes, "columns") or isinstance(attributes, Mapping)
    named: Any = attributes if has_names else {UNNAMED_ATTRIBUTE: attributes}
    rows = AuditRows(
        {str(name): cells(values) for name, values in named.items()},
        cells(texts),
        cells(groups),
        None if labels is None else ("label", cells(labels)),
        cells(predictions),
        cells(is_test),
    )
    arrays = vectors if isinstance(vectors, Mapping) else {"vectors": vectors}
    sources = {str(name): saved_source(str(name), as_vectors(z, len(rows)), rows) for name, z in arrays.items()}
    return audit_as_set(sources, rows, chosen).to_json()


def audit_models(
    models: str | Path | Sequence[str | Path],
    dataset: Source,
    attribute_columns: str | Sequence[str],
    *,
    splits: str | Sequence[str] = (),
    output_dir: str | Path | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Audits models, by folder or Hub id, and returns what `audit.json` holds.

    `dataset` is what `--dataset` takes, a data frame or a `datasets` object. `settings` match the command's flags.
    """

    def several(names: str | Path | Sequence[str | Path]) -> list[str]:
        return [str(name) for name in ([names] if isinstance(names, str | Path) else names)]

    clear_earlier_audit(output_dir)
    named: Any = {"models": several(models), "attribute_columns": several(attribute_columns), "splits": several(splits)}
    return audit_named(AuditArguments(dataset=dataset, output_dir=output_dir, **named, **settings)).to_json()


def audit_named(args: AuditArguments) -> AuditReport:
    """Of the models, files and texts that `args` name."""
    rows, arrays = read_audit_rows(args)
    sources: dict[str, VectorSource] = {}
    if args.needs_texts:
        from .model_vectors import model_sources, text_source  # here, since saved vectors need no transformers

        sources |= model_sources(args, rows)
        if args.texts:
            sources[TEXTS] = text_source(args, rows)
    for name, z in arrays.items():
        sources[name], rows.provenance.models[name] = saved_source(name, z, rows), revision_of(name)
    for name in ("text_column", "group_column", "encoding", "prompt"):
        if (value := getattr(args, name)) != getattr(AuditArguments, name):
            rows.origins = {
                key: replace(own, flags=(*own.flags, f"--{name}", value)) for key, own in rows.origins.items()
            }
    return audit_as_set(sources, rows, args)


def saved_source(name: str, z: np.ndarray, rows: AuditRows) -> VectorSource:
    rows.fitted[name] = erased_fitted_mask(z)
    rows.origins[name] = Origin("erased" if rows.fitted[name].any() else "vectors")
    return lambda kept: (np.asarray(z[kept]), None)
