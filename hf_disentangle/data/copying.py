"""Copies a table with some of its columns changed. Its rows, their order and its other columns stay."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, Any

from ..errors import UsageError, first_line, listed
from ..files.atomic import replacing
from ..files.csv_file import as_text
from .columns import find_columns
from .files import DELIMITED, JSON, json_records, open_parquet, read_grid, read_table
from .grids import Row
from .text_files import suffix_of

Change = Callable[[Iterator[dict[str, Any]]], Iterable[Mapping[str, Any]]]
BATCH_ROWS, LONGEST_EXCEL_CELL, MOST_EXCEL_ROWS = 2000, 32_767, 1_048_575


def copy_table(
    source: Path,
    target: Path,
    columns: Sequence[str],
    change: Change,
    encoding: str = "utf-8",
    drop: Sequence[str] = (),
) -> int:
    """Writes `target` in the format that its suffix names, and gives the number of rows.

    `change` gets each row's cells of `columns`, and gives for each row, in order, the cells to put in their place.
    Those of `columns` that are in `drop` are left out of the copy.
    """
    if target.resolve() == source.resolve():
        raise UsageError(f"--output would overwrite the input, {source}. Name another file.")
    header, rows = all_columns(source, columns, encoding)
    places, count = dict(zip(columns, find_columns(header, columns, source), strict=True)), 0
    written = sorted({*range(len(header))} - {places[name] for name in drop})

    def changed() -> Iterator[Row]:
        nonlocal count
        kept, shown = tee(rows)
        wanted = ({name: row[place] for name, place in places.items()} for row in shown)
        for row, cells in zip(map(list, kept), change(wanted), strict=True):
            for name, cell in cells.items():
                row[places[name]] = cell
            count += 1
            yield [row[place] for place in written]

    names, suffix = ["" if header[place] is None else str(header[place]) for place in written], suffix_of(target)
    if suffix in (*JSON, ".parquet") and len(set(names)) < len(names):
        raise UsageError(f"{source} has several columns of one name: {listed(names)}. Rename them, or write CSV.")
    with replacing(target) as file:
        if suffix == ".parquet":
            schema = open_parquet(source).schema_arrow if suffix_of(source) == ".parquet" else None
            if schema is not None and drop:  # its metadata lists the columns too
                schema = schema.empty_table().select(written).schema.remove_metadata()
            write_parquet(file, names, changed(), schema)
        elif suffix == ".xlsx":
            write_workbook(file, names, changed())
        else:
            is_zipped = target.suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", fileobj=file) if is_zipped else nullcontext(file) as stream:
                for text in lines_of(names, changed(), suffix, suffix_of(source)):
                    stream.write(text.encode(errors="backslashreplace"))
    return count


def all_columns(path: Path, columns: Sequence[str], encoding: str) -> tuple[Row, Iterator[Row]]:
    next(read_table(path, columns, encoding), None)  # for its checks
    if suffix_of(path) == ".parquet":
        table = open_parquet(path)
        batches = (batch.to_pydict().values() for batch in table.iter_batches(BATCH_ROWS))
        return table.schema_arrow.names, (row for batch in batches for row in zip(*batch, strict=True))
    if suffix_of(path) in JSON:
        keys = list({key: None for record in json_records(path, encoding) for key in record})
        return keys, ([record.get(key) for key in keys] for record in json_records(path, encoding))
    rows = read_grid(path, columns, encoding)
    return next(rows), rows


def flat(cell: object) -> object:
    """For a format without lists or objects."""
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else cell


def lines_of(names: list[str], rows: Iterator[Row], suffix: str, source_suffix: str) -> Iterator[str]:
    if suffix in JSON:
        records = (json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str) for row in rows)
        if suffix != ".json":
            yield from (f"{record}\n" for record in records)
            return
        yield "["
        yield from (f"{',' if number else ''}\n{record}" for number, record in enumerate(records))
        yield "\n]\n"
    elif suffix in DELIMITED:
        # A cell that was in such a file already stays as it was. No other may become a spreadsheet's formula.
        safe: Callable[[object], object] = flat if source_suffix in DELIMITED else lambda cell: as_text(flat(cell))
        for row in chain([names], rows):
            csv.writer(line := io.StringIO(), delimiter="," if suffix == ".csv" else "\t").writerow(map(safe, row))
            yield line.getvalue().removesuffix("\r\n") + "\n"
    else:
        for row in rows:
            text = "" if row[0] is None else str(row[0])
            if len(row) > 1 or "\n" in text or "\r" in text:
                raise UsageError("A text file holds one line a row, and no other columns. Name a .csv or .jsonl file.")
            yield f"{text}\n"


def write_parquet(file: IO[bytes], names: list[str], rows: Iterator[Row], schema: Any) -> None:
    """Without a schema, a column's type depends on all of its cells, so the rows are held in memory."""
    import pyarrow
    import pyarrow.parquet

    records = (dict(zip(names, row, strict=True)) for row in rows)
    try:
        if schema is None:
            held = list(records)
            pyarrow.parquet.write_table(pyarrow.table({name: [row[name] for row in held] for name in names}), file)
            return
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            while batch := list(islice(records, BATCH_ROWS)):
                writer.write_table(pyarrow.Table.from_pylist(batch, schema))
    except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError) as error:
        raise UsageError(
            f"A column mixes types, which Parquet cannot hold ({first_line(error)}). Write .jsonl."
        ) from error


def write_workbook(file: IO[bytes], names: list[str], rows: Iterator[Row]) -> None:
    try:
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell
        from openpyxl.utils.exceptions import IllegalCharacterError
    except ImportError as error:
        raise UsageError("Writing .xlsx needs the extra `xlsx`: pip install openpyxl, or write CSV.") from error
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell_of(value: Any) -> Any:
        cell = WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            cell.data_type = "s"  # and so no formula
            if len(value) > LONGEST_EXCEL_CELL:
                raise ValueError(f"a cell has over {LONGEST_EXCEL_CELL:,} characters")
        return cell

    try:
        for number, row in enumerate(chain([names], rows)):
            try:
                if number > MOST_EXCEL_ROWS:
                    raise ValueError("a sheet ends there")
                sheet.append([cell_of(flat(value)) for value in row])
            except (IllegalCharacterError, ValueError, TypeError) as error:
                cause = "a control character" if isinstance(error, IllegalCharacterError) else first_line(error)
                raise UsageError(f"Excel cannot hold row {number:,} ({cause}). Write .csv or .jsonl.") from error
    finally:
        workbook.save(file)  # which also removes its temporary copy of the rows
