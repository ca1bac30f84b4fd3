from collections.abc import Sequence
from pathlib import Path

from ..files.json_file import write_json
from ..jobs.style.score_files import ScoreSettings, score_files
from ..jobs.style.wording import score_table
from ..reports.provenance import Provenance
from .row_by_row import check_input_and_output
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("score", ScoreSettings, arguments)
    for path in (*args.rewrites, *filter(Path.is_file, [Path(args.dataset)])):
        check_input_and_output(path, args.output)

    scores = score_files(args)
    provenance = Provenance.of(args.rewrites, args.dataset)
    print(score_table(scores))
    if args.output:
        write_json(args.output, {name: system.to_json() | provenance.to_json() for name, system in scores.items()})
