"""Does the runs behind "The correction term" in docs/colombo_2021.md that have no result yet.

Each finished run leaves one small file in --results. At the time limit, a rewriter saves a checkpoint in OUTPUT, and
a small run finishes. The same command goes on from there. Training takes the GPU if there is one.
"""

import argparse
import math
import time
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from joblib import cpu_count

from .plan import planned_runs
from .runs import Workplace, remaining, work_through

RESULTS = Path(__file__).parents[1] / "results" / "correction"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments.correction", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the corpora yelp, amazon and happydb")
    parser.add_argument("output", type=Path, help="a folder for models and checkpoints")
    parser.add_argument("--minutes", type=float, default=math.inf, help="the time limit; 0 only lists what remains")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of names, such as 'ladder/*-seed-0'")
    parser.add_argument("--jobs", type=int, default=cpu_count(), help="runs at once (default: one for each core)")
    parser.add_argument("--results", type=Path, default=RESULTS)
    args = parser.parse_args(arguments)
    runs = list(planned_runs())
    chosen = {run.name: run for pattern in args.only for run in runs if fnmatch(run.name, pattern)}
    if not chosen:
        parser.error(f"--only matches no run. Their names are like {runs[0].name}.")
    place = Workplace(args.data, args.output, args.results, time.time() + 60 * args.minutes)
    work_through(list(chosen.values()), place, args.jobs)
    left = remaining(runs, args.results)
    print(f"{len(runs) - len(left)} of {len(runs)} runs are done.")
    for arm, count in Counter(f"{run.part}/{run.arm}" for run in left).items():
        print(f"{count} to do: {arm}")


if __name__ == "__main__":
    main()
