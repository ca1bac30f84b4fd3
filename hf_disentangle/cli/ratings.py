from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..reports.json_file import write_json
from ..reports.terminal import joined, table
from ..workflows.experiments.rating import MEASURES, read_ratings
from .parsing import Parser, check_input_and_output


def run(arguments: Sequence[str]) -> None:
    parser = Parser("ratings")
    parser.add_argument("sheets", nargs="+", type=Path, help="one filled sheet for each rater, as .xlsx or any table")
    parser.add_argument("--key", type=Path, required=True, help="the key.json that rating-sheets wrote")
    parser.add_argument("--output", type=Path, help="also write the figures to this JSON file")
    parser.add_argument("--encoding", default="utf-8", help="the encoding of text files (default: utf-8)")
    args = parser.parse(arguments)
    for path in (*args.sheets, args.key):
        check_input_and_output(path, args.output)

    report = read_ratings(args.sheets, args.key, args.encoding)
    named = [*report.means.items(), ("Krippendorff's alpha", report.krippendorff_alpha)]
    rows = [[name, *("-" if value is None else f"{value:.2f}" for value in own.values())] for name, own in named]
    print(joined(table([["", *MEASURES], *rows])))
    if args.output:
        write_json(args.output, asdict(report))
