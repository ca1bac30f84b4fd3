import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..data.by_name import CORPORA
from ..errors import UsageError
from ..files.atomic import write_atomically
from ..files.folders import claim_empty_folder, saving
from ..options import option, positional
from .settings import parse_settings

FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True, kw_only=True)
class DownloadSettings:
    name: str = positional("NAME", f"One of {', '.join(CORPORA)}.", choices=CORPORA)
    output_dir: Path | None = option(None, "A new or empty folder, for a file per split. (default: NAME)")
    format: Literal["jsonl", "csv"] = option("jsonl", "jsonl or csv.")


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("download", DownloadSettings, arguments)
    folder = args.output_dir or Path(args.name)
    claim_empty_folder(folder)

    splits = {split: list(rows()) for split, rows in CORPORA[args.name]().items()}
    with saving(folder, "download") as draft:
        for split, rows in splits.items():
            write_atomically(
                draft / f"{split}.{args.format}", (as_csv if args.format == "csv" else as_json_lines)(rows)
            )
    for split, rows in splits.items():
        print(f"{folder / split}.{args.format}: {len(rows):,} rows of {', '.join(rows[0])}")


def as_json_lines(rows: list[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def as_csv(rows: list[dict[str, Any]]) -> str:
    """A list of rewrites becomes JSON within its cell."""
    if any(str(cell).startswith(FORMULA_STARTS) for row in rows for cell in row.values()):
        raise UsageError("A spreadsheet would take some of this corpus's texts for formulas. Leave out --format csv.")
    writer = csv.writer(stream := io.StringIO(), lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows([json.dumps(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows)
    return stream.getvalue()
