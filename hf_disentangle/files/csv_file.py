"""Results as CSV files, whose text cells a spreadsheet does not take for formulas."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_table(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Into a draft."""
    import pandas as pd

    pd.DataFrame(rows).map(as_text).to_csv(path, index=False, float_format="%.10g")
