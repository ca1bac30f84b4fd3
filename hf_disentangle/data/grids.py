"""Reads tables whose header is a row like any other: CSV, TSV and Excel.

Each reader gives the header, and then every row. Where a file can be read in two ways, it is refused.
"""

import csv
import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from ..errors import UsageError, first_line, listed
from .columns import count_filled, count_named
from .labels import is_blank
from .text_files import checked_lines, open_text, suffix_of

logger = logging.getLogger(__name__)

Row = Sequence[Any]
MOST_TITLE_ROWS = 20
LONGEST_CELL = 10_000_000


def header_place(top: Sequence[Row], columns: Sequence[str]) -> int:
    """The first row that is filled in, unless that is plainly a title. It takes two of three signs: an empty row below
    it, a single cell above a wider table, and a later row that names several of the wanted columns.
    """
    first = next((place for place, row in enumerate(top) if count_filled(row)), 0)
    if not top or count_named(top[first], columns):
        return first
    for place in range(first + 1, len(top)):
        above, row = top[first:place], top[place]
        is_apart, is_narrow = not count_filled(above[-1]), max(map(count_filled, above)) == 1
        is_named, is_one_line = count_named(row, columns) > 1, not any(map(count_filled, above[1:]))
        if count_filled(row) > 1 and (is_apart or is_named if is_narrow else is_apart and is_named and is_one_line):
            return place
    return first


def header_and_rows(rows: Iterator[tuple[int, Row]], columns: Sequence[str], path: Path) -> Iterator[Row]:
    """From rows with their line numbers. Each comes back as wide as the header."""
    top = list(islice(dropwhile(lambda numbered: not count_filled(numbered[1]), rows), MOST_TITLE_ROWS + 1))
    if not top:
        raise UsageError(f"{path} is empty. Give a file with a header and rows.")
    start = header_place([row for _, row in top], columns)
    line, header = top[start]
    if start:
        logger.warning(f"Read {path} from its header at line {line}, below its title.")
    width = max(index for index, name in enumerate(header) if not is_blank(name)) + 1
    yield header[:width]
    for line, row in real_rows(chain(top[start + 1 :], rows), count_filled(header) == 1, path):
        if count_filled(row[width:]):
            raise UsageError(
                f"Line {line} of {path} has more cells than the header's {width}. "
                "Put quotes around text that holds the separator, or name every column."
            )
        yield [*row[:width], *[None] * (width - len(row))]


def real_rows(rows: Iterable[tuple[int, Row]], one_column: bool, path: Path) -> Iterator[tuple[int, Row]]:
    """A row of blank cells is a row. So is an empty line between the rows of a workbook or of a single column."""
    in_workbook, empty, blank = suffix_of(path) == ".xlsx", list[tuple[int, Row]](), 0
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


def dialect_of(top: Sequence[str], columns: Sequence[str], separators: str) -> dict[str, Any]:
    """The header alone decides the separator: the one by which it names most of the columns, or else has most."""

    def rows_by(delimiter: str) -> list[Row]:
        return [next(csv.reader([line[:LONGEST_CELL]], delimiter=delimiter), []) for line in top] or [[]]

    def header_by(delimiter: str) -> Row:
        rows = rows_by(delimiter)
        return rows[header_place([[cell.strip(' "') for cell in row] for row in rows], columns)]

    def fit(delimiter: str) -> tuple[int, int]:
        header = [cell.strip(' "') for cell in header_by(delimiter)]
        return count_named(header, columns), count_filled(header)

    def fits_first_line(delimiter: str) -> bool:
        """Whether it splits that line as it does the next. The line is then no title, whatever another would find."""
        widths = [len(row) for row in rows_by(delimiter) if count_filled(row)][:2]
        return len(widths) == 2 and widths[0] == widths[1] > 1

    separators = "".join(filter(fits_first_line, separators)) or separators
    delimiter = max(separators, key=fit)
    later_names = [name for name in header_by(delimiter)[1:] if name.strip()]
    return {"delimiter": delimiter, "skipinitialspace": {name[0] for name in later_names} == {" "}}


def read_delimited(path: Path, columns: Sequence[str], encoding: str, separators: str = ",;\t|") -> Iterator[Row]:
    csv.field_size_limit(LONGEST_CELL)
    with open_text(path, encoding, newline="") as stream:
        lines = checked_lines(stream, path)
        top = list(islice(lines, MOST_TITLE_ROWS + 1))
        dialect = dialect_of(top, columns, separators if suffix_of(path) == ".csv" else f"\t{separators}")
        yield from header_and_rows(parsed(chain(top, lines), dialect, path), columns, path)


def parsed(lines: Iterable[str], dialect: dict[str, Any], path: Path) -> Iterator[tuple[int, Row]]:
    """Each row, with the number of its first line."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text

    line, quotes_may_be_text = 1, suffix_of(path) != ".csv"  # many programs write TSV without quoting
    try:
        for row in csv.reader(noted(), strict=True, **dialect):
            separators = min(text.count(dialect["delimiter"]) for text in (taken[0], taken[-1]))
            if quotes_may_be_text and len(taken) > 1 and separators >= len(row) - 1:
                raise UsageError(
                    f"Lines {line} to {line + len(taken) - 1} of {path} are one row if their quotes enclose a cell, "
                    "and several rows if the quotes belong to the text. Save the table as CSV or JSON Lines."
                )
            yield line, row
            line += len(taken)
            taken.clear()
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


def read_workbook(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    try:
        from openpyxl import load_workbook
    except ImportError as error:
        raise UsageError("Reading .xlsx needs the extra `xlsx`: pip install openpyxl, or save as CSV.") from error
    try:
        workbook = load_workbook(path, read_only=True, data_only=True)
    except (BadZipFile, KeyError, OSError) as error:
        raise UsageError(f"{path} is not an Excel workbook ({first_line(error)}). Save it again.") from error

    try:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record the wrong size, which would cut rows off
        sheets = [sheet for sheet in workbook.worksheets if any(map(count_filled, sheet.iter_rows(values_only=True)))]
        if len(sheets) > 1:
            raise UsageError(
                f"{path} has several sheets: {listed(sheet.title for sheet in sheets)}. Put all the rows in one sheet, "
                "and save it as a file of its own."
            )
        rows = sheets[0].iter_rows(values_only=True) if sheets else ()
        yield from header_and_rows(enumerate(rows, 1), columns, path)
    finally:
        workbook.close()
