"""The audit of models, files and arrays, for the command and for Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.matrices import Vectors, as_vectors
from ..data.sources import Source
from ..data.vectors import require_same_index
from ..erasure.fingerprints import erased_fitted_mask
from ..options import as_list
from ..reports.provenance import revision_of
from .arguments import AuditArguments
from .folder import clear_earlier_audit, write_files
from .inputs import UNNAMED_ATTRIBUTE, read_audit_rows
from .result import AuditReport, Origin
from .rows import AuditRows
from .run import TEXTS, VectorSource, run_audit
from .settings import AuditSettings

if TYPE_CHECKING:
    from .lineup.result import LineupReport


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

    Example:
        >>> z = np.random.default_rng(0).normal(size=(500, 8))
        >>> audit_vectors(z, z[:, 0] > 0, max_leakage=5)["decision"]
        'failed'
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
    return run_audit(sources, rows, chosen).to_json()


def audit_models(
    models: str | Path | Sequence[str | Path],
    dataset: Source,
    attribute_columns: str | Sequence[str] = (),
    *,
    splits: str | Sequence[str] = (),
    output_dir: str | Path | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Audits models, by folder or Hub id, and returns what `audit.json` holds.

    Args:
        models: One, or several to compare.
        dataset: What `--dataset` takes, a data frame or a `datasets` object.
        attribute_columns: The attributes to look for.
        splits: The splits to use. By default, all.
        output_dir: Where to write `audit.json` and `report.html`.
        settings: As the command's flags, such as `max_leakage=5` or `mask="found"`.

    Example:
        >>> audit_models("sentence-transformers/all-MiniLM-L6-v2", "cvs.csv", "gender")["leakage"]  # doctest: +SKIP
    """
    if settings.pop("lineup", False):
        return audit_lineup(
            models, dataset, splits=splits, output_dir=output_dir, attribute_columns=attribute_columns, **settings
        )
    clear_earlier_audit(output_dir)
    named = as_lists(settings | {"attribute_columns": attribute_columns, "splits": splits})
    models = list(map(str, as_list(models)))
    return audit_named(AuditArguments(models=models, dataset=dataset, output_dir=output_dir, **named)).to_json()


def audit_lineup(
    models: Any, dataset: "Source | Sequence[str]", *, output_dir: str | Path | None = None, **settings: Any
) -> dict[str, Any]:
    """Asks how often the vectors give away which of 1,000 people a text is about, as `audit --lineup` does.

    Args:
        models: A folder, a Hub id, an object with `encode`, or a function from a list of texts to their vectors, such
            as a call to a paid API. Or several: a list, or a mapping from the names that the report is to show.
        dataset: A list of texts, what `--dataset` takes, a data frame or a `datasets` object. The texts name people,
            or have a `{name}` slot.
        output_dir: Where to write `audit.json` and `report.html`.
        settings: As the command's flags, such as `max_leakage=5`, `mask="given"` and `name_column`. `words` takes
            files, or a mapping such as `{"illness": ["asthma", "gout"]}`.

    Returns:
        What `audit.json` holds: `leakage`, `interval` and `chance` in percent, and the `decision` on any limit.

    Example:
        >>> report = audit_lineup(call_my_api, tickets, mask="given", max_leakage=5)  # doctest: +SKIP
        >>> report["decision"], report["leakage"]  # doctest: +SKIP
    """
    clear_earlier_audit(output_dir)
    models = models if isinstance(models, list | tuple | Mapping) else [models]
    args = AuditArguments(lineup=True, models=models, dataset=dataset, output_dir=output_dir, **as_lists(settings))
    return lineup_named(args).to_json()


def as_lists(settings: Mapping[str, Any]) -> dict[str, Any]:
    several = ("attribute_columns", "splits", "hide", "keep", "words")
    return {name: as_list(value) if name in several else value for name, value in settings.items()}


def lineup_named(args: AuditArguments) -> "LineupReport":
    from .lineup.run import run_lineup  # here, so that other audits do not wait for its imports
    from .lineup.wording import lineup_page

    report = run_lineup(args)
    if args.output_dir is not None:
        write_files(Path(args.output_dir), lineup_page(report), report.to_json())
    return report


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
    flags = tuple(
        word
        for name in ("text_column", "group_column", "encoding", "prompt")
        if getattr(args, name) != getattr(AuditArguments, name)
        for word in (f"--{name}", getattr(args, name))
    )
    rows.origins = {name: replace(origin, flags=flags) for name, origin in rows.origins.items()}
    return run_audit(sources, rows, args)


def saved_source(name: str, z: np.ndarray, rows: AuditRows) -> VectorSource:
    rows.fitted[name] = erased_fitted_mask(z)
    rows.origins[name] = Origin("erased" if rows.fitted[name].any() else "vectors")
    return lambda kept: (np.asarray(z[kept]), None)
