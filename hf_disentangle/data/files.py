"""Reads one file, row by row. Every reader of users' tables and texts goes through here.

A file gives all of its rows, or is refused.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UsageError, first_line, listed
from .columns import MissingColumn, count_named, find_columns, folded
from .grids import Row, read_delimited, read_workbook
from .text_files import checked_lines, open_text, read_lines, suffix_of

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetFile

Cells = tuple[Any, ...]
DELIMITED, JSON = (".csv", ".tsv"), (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*DELIMITED, *JSON, ".parquet", ".xlsx")


def is_table(path: Path) -> bool:
    return suffix_of(path) in TABLE_SUFFIXES


def header_of(path: Path, encoding: str) -> list[str]:
    try:
        next(read_table(path, ["\0"], encoding))  # which no header has
    except MissingColumn as error:
        return list(dict.fromkeys(error.header))
    return []


def read_column(path: Path, column: str, encoding: str = "utf-8") -> Iterator[Any]:
    """A table's column, or the lines of any other file."""
    return (cell for (cell,) in read_table(path, [column], encoding)) if is_table(path) else read_lines(path, encoding)


def read_table(path: Path, columns: Sequence[str], encoding: str = "utf-8") -> Iterator[Cells]:
    """The wanted cells of each row. A file of another format gives its lines, as one column."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path.")
    if suffix_of(path) == ".parquet":
        return read_parquet(path, columns)
    if suffix_of(path) in JSON:
        return read_json(path, columns, encoding)
    return wanted_cells(read_grid(path, columns, encoding), columns, path)


def wanted_cells(rows: Iterator[Row], columns: Sequence[str], path: Path) -> Iterator[Cells]:
    places = find_columns(next(rows), columns, path)
    for row in rows:
        yield tuple(row[place] for place in places)


def read_grid(path: Path, columns: Sequence[str], encoding: str) -> Iterator[Row]:
    """The header and then the rows of a workbook, a delimited file or a text file."""
    suffix = suffix_of(path)
    if suffix == ".xlsx":
        return read_workbook(path, columns)
    if suffix in DELIMITED:
        return read_delimited(path, columns, encoding)
    first = next(read_lines(path, encoding), "")
    cells = [cell.strip('"') for cell in re.split(r"[\t,;|]", first)]
    # As Excel saves "Text (Tab delimited)". Other separators are common in sentences, so they take two names.
    if suffix == ".txt" and (("\t" in first and count_named(cells, columns)) or count_named(cells, columns) > 1):
        return read_delimited(path, columns, encoding)
    is_sentence = " " in first.strip() and {cell.strip(' "') for cell in cells}.isdisjoint(columns)
    if first not in columns and count_named(cells, columns) and not is_sentence:
        raise UsageError(
            f"The first line of {path} may be a header or a text. If it is a header, name the file .csv. If it is a "
            "text, move that line down."
        )
    if len(columns) > 1:
        cause = f"{path} has no header with" if suffix == ".txt" else f"Cannot tell the format of {path}, to find"
        raise MissingColumn(f"{cause} {listed(columns)}. Give a table, as one of {', '.join(TABLE_SUFFIXES)}.")
    return chain([columns], zip(islice(read_lines(path, encoding), int(first in columns), None)))


def open_parquet(path: Path) -> "ParquetFile":
    import pyarrow.parquet

    try:
        return pyarrow.parquet.ParquetFile(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise UsageError(f"{path} is not a Parquet file ({first_line(error)}). Save it again.") from error


def read_parquet(path: Path, columns: Sequence[str]) -> Iterator[Cells]:
    table = open_parquet(path)
    header = table.schema_arrow.names
    names = [header[place] for place in find_columns(header, columns, path)]
    features = None
    if b"huggingface" in (table.schema_arrow.metadata or {}):  # where `datasets` keeps its class names
        from datasets import Features

        features = Features.from_arrow_schema(table.schema_arrow)
    for batch in table.iter_batches(2000, columns=list(set(names))):
        yield from named_rows(batch.to_pydict(), names, features)


def named_rows(
    batch: dict[str, list[Any]], names: Sequence[str], features: Mapping[str, object] | None
) -> Iterator[Cells]:
    """A batch's rows, with the ids of a `ClassLabel` column as their names."""

    def cells(name: str) -> list[Any]:
        classes = getattr((features or {}).get(name), "names", None)
        return [None if i is None or i < 0 else classes[i] for i in batch[name]] if classes else batch[name]

    return zip(*map(cells, names), strict=True)


def read_json(path: Path, columns: Sequence[str], encoding: str) -> Iterator[Cells]:
    keys_for: dict[tuple[str, ...], list[str | None]] = {}
    records = json_records(path, encoding)
    top = list(islice(records, 1000))  # a record may leave a blank key out
    if not top:
        raise UsageError(f"{path} is empty. Give a file with one JSON object per row.")
    if len(top) == 1 and top[0] and all(isinstance(cell, dict | list) for cell in top[0].values()):
        raise UsageError(
            f"{path} holds one object of lists or objects, which may be columns or splits. Give one object per row, "
            'as pandas writes with orient="records".'
        )
    find_columns(list({folded(key): key for record in top for key in record}.values()), columns, path)
    for record in chain(top, records):
        if (header := tuple(record)) not in keys_for:
            keys_for[header] = [
                header[find_columns(header, [column], path)[0]] if count_named(header, [column]) else None
                for column in columns
            ]
        yield tuple(record.get(key) for key in keys_for[header])


def json_records(path: Path, encoding: str) -> Iterator[dict[Any, Any]]:
    """The objects of a JSON Lines file, or of a JSON document."""
    with open_text(path, encoding) as stream:
        lines = checked_lines(stream, path)
        for skipped, text in enumerate(lines):
            if text.strip() == "{" or text.lstrip().startswith("["):
                text += "".join(lines)
            try:
                yield from records_in(json.loads(text.rstrip()), path) if text.strip() else ()
            except json.JSONDecodeError as error:
                raise UsageError(f"Line {skipped + error.lineno} of {path} is not JSON: {error.msg}.") from error


def records_in(value: object, path: Path) -> list[dict[Any, Any]]:
    if isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), list):
        value = inner if inner and isinstance(inner[0], dict) else value  # as in {"data": [...]}
    records: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(record, dict) for record in records):
        raise UsageError(f'{path} must hold one object per row, such as {{"text": "..."}}.')
    return records
