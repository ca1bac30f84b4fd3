from collections.abc import Sequence

from ..jobs.research.rating import KEY_FILE, SheetSettings, prepare_ratings
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("rating-sheets", SheetSettings, arguments)
    items = prepare_ratings(args)
    print(f"Wrote {args.raters} sheets of {items:,} items in {args.output_dir}. Keep {KEY_FILE} from the raters.")
