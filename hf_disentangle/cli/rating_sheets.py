from collections.abc import Sequence
from pathlib import Path

from ..workflows.experiments.rating import KEY_FILE, SheetSettings, prepare_ratings
from .parsing import Parser, positive_integer, settings_from


def run(arguments: Sequence[str]) -> None:
    parser = Parser("rating-sheets")
    parser.add_rewrite_files()
    parser.add_argument("--output_dir", type=Path, required=True, help="an empty folder for the sheets and their key")
    parser.add_argument("--rows", type=positive_integer, default=100, help="random rows to rate (default: 100)")
    parser.add_argument("--raters", type=positive_integer, default=3, help="sheets to write (default: 3)")
    args = parser.parse(arguments)
    items = prepare_ratings(settings_from(args, SheetSettings))
    print(f"Wrote {args.raters} sheets of {items:,} items in {args.output_dir}. Keep {KEY_FILE} from the raters.")
