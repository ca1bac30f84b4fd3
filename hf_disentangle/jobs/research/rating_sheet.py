"""A workbook for one rater. A CSV file would not do: spreadsheets turn its cells into formulas, dates and numbers."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import UsageError
from ...reports.terminal import printable

COLUMNS = {"item": 8, "original": 55, "rewrite": 55, "fluency": 10, "content": 10, "attribute": 16}  # with widths
SCALES = {"fluency": (0, 1), "content": (1, 5)}
LONGEST_SHEET_CELL = 32_767


def write_sheet(items: Sequence[tuple[int, str, str]], styles: Sequence[str], path: Path) -> None:
    try:
        from openpyxl import Workbook
        from openpyxl.styles import Alignment, Font
        from openpyxl.worksheet.datavalidation import DataValidation
    except ImportError as error:
        raise UsageError("Rating sheets need the extra `xlsx`: pip install openpyxl.") from error
    if any(len(text) > LONGEST_SHEET_CELL for _, *texts in items for text in texts):
        raise UsageError(f"A spreadsheet's cell holds {LONGEST_SHEET_CELL:,} characters. Split the longer texts.")
    workbook = Workbook()
    sheet = workbook.active
    guide = (
        "fluency: 1 if the rewrite reads as natural text, else 0.",
        "content: from 1 (none of the original's meaning, style apart, is kept) to 5 (all of it is).",
        f"attribute: which of these the rewrite is: {', '.join(styles)}.",
    )
    for row in (*([line] for line in guide), list(COLUMNS), *items):
        sheet.append([printable(cell) if isinstance(cell, str) else cell for cell in row])
    header = len(guide) + 1
    for row in sheet.iter_rows(min_row=header):
        for cell in row:
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=cell.row == header)
        for cell in row[1:3]:
            cell.data_type = "s"  # or a text that starts with = is stored as a formula
        for cell in (*row[1:3], row[5]):
            cell.number_format = "@"
    for letter, (name, width) in zip("ABCDEF", COLUMNS.items(), strict=True):
        sheet.column_dimensions[letter].width = width
        if name in SCALES:
            cells = f"{letter}{header + 1}:{letter}{sheet.max_row}"
            sheet.add_data_validation(DataValidation("whole", *SCALES[name], showErrorMessage=True, sqref=cells))
    sheet.freeze_panes = f"A{header + 1}"
    workbook.save(path)
