"""Gathers what an audit knows about each row, from a data set or from the user's own arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...columns.attribute import Attribute
from ...data.files import Cells, is_blank, is_table, read_lines
from ...data.sources import Source, choose_split, open_dataset
from ...errors import UsageError, listed
from ...results.provenance import Provenance


@dataclass
class AuditRows:
    """Cells as the user gave them, one per row. The task is a column's name and its cells."""

    attributes: Mapping[str, Sequence[object]]
    texts: Sequence[object] | None = None
    groups: Sequence[object] | None = None
    task: tuple[str, Sequence[object]] | None = None
    predictions: Sequence[object] | None = None
    is_test: Sequence[bool] | None = None
    notes: list[str] = field(default_factory=list)
    splits: Mapping[str, range] | None = None  # each one's row numbers, the test rows aside
    provenance: Provenance = field(default_factory=Provenance)
    flags: Sequence[str] = ()  # that name this data on the command line
    numbers: Mapping[str, np.ndarray] = field(default_factory=dict)  # behind the attributes that come as ranges

    def __len__(self) -> int:
        return len(next(iter(self.attributes.values())))

    def __post_init__(self) -> None:
        if not self.attributes:
            raise UsageError("Name the attribute to look for with --attribute_column.")
        if self.predictions is not None and self.task is None:
            raise UsageError("Predictions need the true task labels beside them. Give --label_column too.")
        others = {"texts": self.texts, "groups": self.groups, "predictions": self.predictions, "is_test": self.is_test}
        for name, cells in {**self.attributes, **others, **dict([self.task] if self.task else [])}.items():
            if cells is not None and len(cells) != len(self):
                raise UsageError(f"There are {len(self):,} rows, but {name} has {len(cells):,}. Give one per row.")

    def read_attributes(self, bins: int, strict: bool = False) -> list[Attribute]:
        attributes = [Attribute.of(name, cells, bins, strict) for name, cells in self.attributes.items()]
        for attribute in attributes:
            if attribute.cells is not None and (odd := sorted(set(attribute.cells[~attribute.known]) - {""})):
                self.notes.append(f"Read {listed(odd)} as blank among the values of {attribute.name}.")
        self.notes += [
            f"{attribute.name} is numeric, so it was binned by quantile: {', '.join(attribute.values)}. "
            "If its numbers are class codes, pass --bins 0."
            for attribute in attributes
            if attribute.is_numeric
        ]
        return [replace(own, numbers=self.numbers.get(own.name, own.numbers)) for own in attributes]


def read_rows(
    dataset: Source,
    attribute_columns: Sequence[str],
    *,
    text_column: str | None,
    label_column: str | None = None,
    group_column: str | None = None,
    predictions_column: str | None = None,
    splits: Sequence[str] = (),
    test_split: str | None = None,
    test_dataset: "Source | None" = None,
    encoding: str = "utf-8",
) -> AuditRows:
    """The rows of the named splits (by default, all but the test split), and then any test rows."""
    named = [column for column in (text_column, label_column, group_column, predictions_column) if column]
    columns = list(dict.fromkeys(named[:1] + list(attribute_columns) + named[1:]))
    readers = open_dataset(dataset, encoding)
    test_readers = []
    if test_dataset is not None:
        test_readers = list(open_dataset(test_dataset, encoding).values())
    elif test_split is not None:
        test_readers = [choose_split(readers, test_split)]
    order = sorted(readers, key=lambda name: {"train": 0, "validation": 1, "test": 2}.get(name, 3))
    names = list(splits) or [name for name in order if readers[name] not in test_readers]
    rows, places = list[Cells](), {}
    for name in names:
        start = len(rows)
        rows += choose_split(readers, name)(columns)
        places[name] = range(start, len(rows))
    test_rows = [row for read in test_readers for row in read(columns)]
    if not rows or (test_readers and not test_rows):
        raise UsageError("The data has no rows to fit on, or none to test on. Check the file and the splits.")
    cells: dict[str | None, Any] = dict(zip(columns, zip(*rows, *test_rows, strict=True), strict=True))
    tested = f", and were scored on {test_split or 'the test set'}" if test_readers else ""
    return AuditRows(
        {name: cells[name] for name in attribute_columns},
        texts=cells.get(text_column),
        groups=cells.get(group_column),
        task=(label_column, cells[label_column]) if label_column else None,
        predictions=cells.get(predictions_column),
        is_test=[False] * len(rows) + [True] * len(test_rows) if test_readers else None,
        notes=[f"The attackers used the rows of {', '.join(names)}{tested}."] if len(readers) > 1 else [],
        splits=places,
        provenance=Provenance.of([], dataset),
    )


def read_labelled_rows(
    dataset: "Source | None",
    labels: Path | None,
    attribute_columns: Sequence[str],
    *,
    needs_texts: bool,
    text_column: str,
    vector_files: Sequence[Path] = (),
    **settings: Any,
) -> AuditRows:
    """From `--dataset` or `--labels`. `settings` are those of `read_rows`."""
    if labels is not None and not is_table(labels):
        if needs_texts or any(value for name, value in settings.items() if name.endswith("_column")):
            raise UsageError(f"{labels} has one label per row and no columns. Give a table instead.")
        name = attribute_columns[0] if attribute_columns else "attribute"
        count = sum(array.shape[0] for array in map(load_array, vector_files) if array.ndim)
        return read_label_files(labels, settings.get("test_dataset"), name, settings["encoding"], count)
    if not attribute_columns:
        raise UsageError("Name the attribute to look for with --attribute_column.")
    read = partial(read_rows, labels if dataset is None else dataset, attribute_columns, **settings)
    try:
        return read(text_column=text_column)
    except UsageError:
        if needs_texts or text_column != "text":
            raise
        return read(text_column=None)  # saved vectors need no texts


def read_label_files(labels: Path, test_labels: Path | None, name: str, encoding: str, count: int) -> AuditRows:
    """From files with a label on each line, or from .npy arrays. Blank last lines beyond `count` rows are no rows."""
    parts = [
        load_array(path).reshape(-1).tolist() if path.suffix == ".npy" else list(read_lines(path, encoding))
        for path in filter(None, (labels, test_labels))
    ]
    for part in parts:
        while part and is_blank(part[-1]) and sum(map(len, parts)) > count:
            part.pop()
    cells = [cell for part in parts for cell in part]
    return AuditRows(
        {name: cells}, is_test=[row >= len(parts[0]) for row in range(len(cells))] if test_labels else None
    )


def load_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise UsageError(
            f"{path} is not a whole .npy array of numbers or strings, and pickles are never opened. "
            "Save it with numpy.save(path, numpy.asarray(vectors, dtype='float32'))."
        ) from error
