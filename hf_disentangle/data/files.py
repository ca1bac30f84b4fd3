"""Reads one file, row by row. Every reader of users' tables and texts goes through here."""

import csv
import gzip
import io
import json
import logging
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, dropwhile, islice, tee
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from zipfile import BadZipFile

from ..errors import UsageError, first_line, listed, suggestion
from .labels import is_blank

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

logger = logging.getLogger(__name__)

Cells = tuple[Any, ...]
DELIMITED, JSON = (".csv", ".tsv"), (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*DELIMITED, *JSON, ".parquet", ".xlsx")
HEADER_SEARCH_ROWS = 20
LONGEST_CELL = 10_000_000


class MissingColumn(UsageError):
    """Without a `column`, the source has only one value in each row."""

    def __init__(self, message: str, column: str | None = None, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.column, self.header = column, header


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return suffix_of(path) in TABLE_SUFFIXES


def folded(name: object) -> str:
    return "_".join(str(name).casefold().replace("-", " ").split())


def find_columns(header: Sequence[object], columns: Sequence[str], place: object) -> list[int]:
    """Where the wanted columns are. An exact name wins; otherwise case and spacing do not matter."""
    places = []
    for column in columns:
        matches = [index for index, name in enumerate(header) if name == column] or [
            index for index, name in enumerate(header) if folded(name) == folded(column)
        ]
        names = [str(name) for name in header if not is_blank(name)]
        if not matches:
            raise MissingColumn(
                f"{place} has no column {column!r}.{suggestion(column, names)} Its columns are {listed(names)}: "
                "name one of them, with a flag such as --text_column or --attribute_column.",
                column,
                names,
            )
        if len(matches) > 1:
            raise UsageError(f"{place} has {len(matches)} columns named {column!r}. Rename all but one.")
        places.append(matches[0])
    return places


def header_of(path: Path, encoding: str) -> list[str]:
    try:
        next(read_table(path, ["\0"], encoding))  # which no header has
    except MissingColumn as error:
        return list(dict.fromkeys(error.header))
    return []


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    """`-` is standard input. Failures while reading become messages."""
    encoding = "utf-8-sig" if encoding.lower().replace("-", "") == "utf8" else encoding
    try:
        if str(path) == "-":
            yield io.TextIOWrapper(sys.stdin.buffer, encoding, newline=newline)
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(path, "rt", encoding=encoding, newline=newline) as stream:
                yield stream
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise UsageError(f"There is no encoding {encoding!r}. Give --encoding a name such as cp1252.") from error
    except UnicodeError as error:
        raise UsageError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Name its encoding with --encoding, "
            "such as cp1252 or utf-16."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def checked_lines(stream: Iterable[str], path: Path) -> Iterator[str]:
    for line in stream:
        if "\0" in line:
            raise UsageError(f"{path} holds NUL characters. If it is text, name its --encoding, such as utf-16-le.")
        yield line


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    with open_text(path, encoding) as stream:
        yield from (line.rstrip("\n") for line in checked_lines(stream, path))


def read_column(path: Path, column: str, encoding: str = "utf-8") -> Iterator[Any]:
    """A table's column, or the lines of any other file."""
    return (cell for (cell,) in read_table(path, [column], encoding)) if is_table(path) else read_lines(path, encoding)


def read_table(path: Path, columns: Sequence[str], encoding: str = "utf-8") -> Iterator[Cells]:
    """The wanted cells of each row. A file of another format gives its lines, as one column."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path.")
    suffix = suffix_of(path)
    if suffix == ".parquet":
        return read_parquet(path, columns)
    if suffix == ".xlsx":
        return read_workbook(path, columns)
    if suffix in JSON:
        return read_json(path, columns, encoding)
    if suffix in DELIMITED:
        return read_delimited(path, columns, encoding)
    first = [cell.strip(' "') for cell in re.split(r"[\t,;|]", next(read_lines(path, encoding), ""))]
    # A single name must match exactly, since a sentence may well begin with "Text,".
    has_header = not set(first).isdisjoint(columns) or header_fit(first, columns)[0] >= min(2, len(first))
    if suffix == ".txt" and has_header and len(first) > 1:
        return read_delimited(path, columns, encoding)
    if len(columns) > 1:
        cause = f"{path} has no header with" if suffix == ".txt" else f"Cannot tell the format of {path}, to find"
        raise MissingColumn(f"{cause} {listed(columns)}. Give a table, as one of {', '.join(TABLE_SUFFIXES)}.")
    return zip(islice(read_lines(path, encoding), int(has_header), None))


def header_fit(row: Sequence[object], columns: Sequence[str]) -> tuple[int, int]:
    """How well a row would serve as the header: by the wanted names that it has, then by its width."""
    names = {folded(cell) for cell in row if not is_blank(cell)}
    return sum(folded(column) in names for column in columns), len(names)


def below_header(rows: Iterator[tuple[int, Sequence[Any]]], columns: Sequence[str], path: Path) -> Iterator[Cells]:
    searched, rows = tee(rows)
    top = list(islice((numbered for numbered in searched if not all(map(is_blank, numbered[1]))), HEADER_SEARCH_ROWS))
    del searched  # or every later row would be kept for it
    if not top:
        raise UsageError(f"{path} is empty. Give a file with a header and rows.")
    fits = [header_fit(row, columns) for _, row in top]
    start = max(range(len(top)), key=lambda index: (fits[index][0], fits[index][1] > 1 and not fits[index][0]))
    header = top[start][1]
    places = find_columns(header, columns, path)
    if start:
        logger.warning(f"Skipped {start} row(s) above the header of {path}.")
    width = max(index for index, name in enumerate(header) if not is_blank(name)) + 1
    below = dropwhile(lambda numbered: numbered[0] <= top[start][0], rows)
    for line, row in real_rows(below, header_fit(header, ())[1] == 1, path):
        if not all(map(is_blank, row[width:])):
            raise UsageError(
                f"Line {line} of {path} has more cells than the header's {width}. "
                "Put quotes around text that holds the separator, or name every column."
            )
        yield tuple(row[place] if place < len(row) else None for place in places)


def real_rows(
    rows: Iterable[tuple[int, Sequence[Any]]], one_column: bool, path: Path
) -> Iterator[tuple[int, Sequence[Any]]]:
    """A row of blank cells is a row. So is an empty line between the rows of a workbook or of a single column."""
    in_workbook, empty, blank = suffix_of(path) == ".xlsx", list[tuple[int, Sequence[Any]]](), 0
    for line, row in rows:
        is_empty = all(map(is_blank, row))
        if is_empty and (in_workbook or (len(row) < 2 and not (one_column and row == [""]))):  # that was written as ""
            empty += [(line, row)] if one_column or in_workbook else []
            continue
        blank += len(empty) + is_empty
        yield from (*empty, (line, row))
        empty.clear()
    if blank:
        logger.warning(f"{blank:,} empty row(s) in {path} were read as blank cells.")


def read_delimited(path: Path, columns: Sequence[str], encoding: str) -> Iterator[Cells]:
    csv.field_size_limit(LONGEST_CELL)
    with open_text(path, encoding, newline="") as stream:
        lines = checked_lines(stream, path)
        top = list(islice(lines, 2 * HEADER_SEARCH_ROWS))

        def best_fit(delimiter: str) -> tuple[int, int]:
            cut = (line[:LONGEST_CELL] for line in top)
            rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in cut]
            fits = [header_fit(row, columns) for row in rows] or [(0, 0)]
            return max(fits) if max(fits)[0] else fits[0]

        delimiter = max("\t,;|" if suffix_of(path) == ".tsv" else ",;\t|", key=best_fit)
        spaced = any(header_fit([cell], columns)[0] and cell[:1] == " " for x in top for cell in x.split(delimiter))
        reader = csv.reader(chain(top, lines), delimiter=delimiter, strict=True, skipinitialspace=spaced)

        def numbered() -> Iterator[tuple[int, Sequence[Any]]]:
            line = 1
            try:
                for row in reader:
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error as error:
                if "field limit" in str(error):
                    raise UsageError(
                        f"A cell in the row at line {line} of {path} has over {LONGEST_CELL:,} characters. "
                        "Split the text, or close the quote that opens there."
                    ) from error
                raise UsageError(
                    f"The row at line {line} of {path} has a stray quote ({error}). "
                    'Put quotes around the whole cell, and write each " inside it as "".'
                ) from error

        yield from below_header(numbered(), columns, path)


def read_workbook(path: Path, columns: Sequence[str]) -> Iterator[Cells]:
    try:
        from openpyxl import load_workbook
    except ImportError as error:
        raise UsageError("Reading .xlsx needs the extra `xlsx`: pip install openpyxl, or save as CSV.") from error
    try:
        workbook = load_workbook(path, read_only=True, data_only=True)
    except (BadZipFile, KeyError, OSError) as error:
        raise UsageError(f"{path} is not an Excel workbook ({first_line(error)}). Save it again.") from error

    def best_fit(sheet: "ReadOnlyWorksheet") -> int:
        sheet.reset_dimensions()  # some programs record the wrong size, which would cut rows off
        rows = islice(sheet.iter_rows(values_only=True), 2 * HEADER_SEARCH_ROWS)
        return max((header_fit(row, columns)[0] for row in rows), default=0)

    sheet = max(workbook.worksheets, key=best_fit)
    if len(workbook.worksheets) > 1:
        logger.warning(f"Read only the sheet {sheet.title!r} of the {len(workbook.worksheets)} in {path}.")
    try:
        yield from below_header(enumerate(sheet.iter_rows(values_only=True), 1), columns, path)
    finally:
        workbook.close()


def read_parquet(path: Path, columns: Sequence[str]) -> Iterator[Cells]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise UsageError(f"{path} is not a Parquet file ({first_line(error)}). Save it again.") from error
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
    find_columns(list({folded(key): key for record in top for key in record}.values()), columns, path)
    for record in chain(top, records):
        if (header := tuple(record)) not in keys_for:
            keys_for[header] = [
                header[find_columns(header, [column], path)[0]] if header_fit(header, [column])[0] else None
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
