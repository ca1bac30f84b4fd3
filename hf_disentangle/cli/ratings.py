from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ..files.json_file import write_json
from ..jobs.research.rating import MEASURES, read_ratings
from ..options import REQUIRED, option, positional
from ..reports.terminal import joined, table
from .row_by_row import check_input_and_output
from .settings import parse_settings


@dataclass(frozen=True, kw_only=True)
class RatingsSettings:
    sheets: list[Path] = positional("SHEET", "One filled sheet for each rater, as .xlsx or any table.")
    key: Path = option(REQUIRED, "The key.json that rating-sheets wrote.")
    output: Path | None = option(None, "Also write the figures to this JSON file.")
    encoding: str = "utf-8"


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("ratings", RatingsSettings, arguments)
    for path in (*args.sheets, args.key):
        check_input_and_output(path, args.output)

    report = read_ratings(args.sheets, args.key, args.encoding)
    named = [*report.means.items(), ("Krippendorff's alpha", report.krippendorff_alpha)]
    rows = [
        [name, *("-" if value is None else f"{value:.2f}" for value in figures.values())] for name, figures in named
    ]
    print(joined(table([["", *MEASURES], *rows])))
    if args.output:
        write_json(args.output, asdict(report))
