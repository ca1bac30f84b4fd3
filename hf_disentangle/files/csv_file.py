"""Results as CSV files, whose text cells a spreadsheet does not take for formulas."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_table(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    draft = path.with_name(f"{path.name}.{uuid4().hex}")  # several shards may write at once
    pd.DataFrame(rows).map(as_text).to_csv(draft, index=False, float_format="%.10g")
    draft.replace(path)
