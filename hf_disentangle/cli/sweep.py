import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from ..errors import UsageError
from ..files.csv_file import write_table
from ..files.folders import claim_folder, saving
from ..files.record import RECORD_FILE
from ..jobs.fair.arguments import FairArguments
from ..jobs.research.sweep import RECORDS, Point, gather_results, run_sweep
from ..jobs.research.sweep_plots import PLOT_FILES, plot_sweep
from ..jobs.runs.arguments import RunSettings
from ..jobs.runs.folder import chosen_settings
from ..jobs.style.arguments import StyleArguments
from ..options import REQUIRED, Count, option, positional
from .flags import flags_of
from .settings import FlagParser, Given, settings_in

SETTINGS: dict[str, type[RunSettings]] = {"train-style": StyleArguments, "train-fair": FairArguments}
GRID = {"objectives": "objective", "alphas": "alpha", "mi_weights": "mi_weight", "seeds": "seed"}
MOST_RUNS = 10_000
SHOWN = ("accuracy", "style_accuracy", "content_bleu", "leakage", "paper_attacker_accuracy")


@dataclass(frozen=True, kw_only=True)
class SweepSettings:
    command: str = positional("COMMAND", "train-style or train-fair. Settings that are not listed here go to it.")
    output_dir: Path = option(REQUIRED, "For a folder per run, results.csv and the plots.")
    objectives: list[str] = option([], "Such as kl renyi adversarial vclub hsic.")
    alphas: list[float] = option([], "Orders, for renyi and moments.")
    mi_weights: list[float] = option([], "Values of λ.")
    seeds: list[int] = option([], "One run for each.")
    configs: list[Path] = option([], "YAML files, each a recipe of its own.")
    name: str | None = option(None, "Goes before the curves' names, so that sweeps can share a folder and its plots.")
    jobs: Count = option(1, "Runs at once.")
    num_shards: Count = option(1, "Machines that share the grid.")
    shard_index: int = option(0, "This machine's share, from 0.")

    def __post_init__(self) -> None:
        if self.command not in SETTINGS:
            raise UsageError(f"A sweep runs {' or '.join(SETTINGS)}, not {self.command!r}.")
        if not 0 <= self.shard_index < self.num_shards:
            raise UsageError(f"--shard_index must be from 0 to {self.num_shards - 1}, one less than --num_shards.")
        if len({config.stem for config in self.configs}) < len(set(self.configs)):
            raise UsageError("Curves are named after --configs, and two of those have one name. Rename one.")


def grid(args: SweepSettings, shared: Given) -> list[Point]:
    """Each run's settings are checked here, so that a mistake stops the sweep before its first run."""
    settings, points = SETTINGS[args.command], dict[str, Point]()
    parser = FlagParser(args.command, flags_of(settings))
    if args.command == "train-fair":  # λ = 0 is a sweep's comparison
        shared = {"compare_without_penalty": ["false"]} | shared
    for count, (config, *values) in enumerate(product(*(getattr(args, name) or [None] for name in ("configs", *GRID)))):
        if count == MOST_RUNS:
            raise UsageError(f"The grid has over {MOST_RUNS:,} runs. Give fewer values.")
        swept = {name: [str(value)] for name, value in zip(GRID.values(), values, strict=True) if value is not None}
        given = (parser.given_in(str(config)) if config else {}) | shared | swept
        flags = [f"--{name}={word}" for name, words in given.items() for word in words]
        run = settings_in(settings, given | {"output_dir": [str(args.output_dir)], "disable_tqdm": ["true"]})
        alpha = run.alpha if run.objective in ("renyi", "moments") else None
        parts = [args.name, config and config.stem, run.objective, alpha and f"{alpha:g}"]
        curve = " ".join(part for part in parts if part)
        name = re.sub(r"[^\w.]+", "-", f"{curve} weight {run.mi_weight:g} seed {run.seed}").lstrip("-.")
        point = Point(name, curve, run.objective, alpha, run.mi_weight, run.seed, flags, chosen_settings(run))
        points.setdefault(name, point)
    return list(points.values())


def run(arguments: Sequence[str]) -> int:
    sweep_flags = flags_of(SweepSettings)
    trained = next((flags_of(SETTINGS[word]) for word in arguments if word in SETTINGS), {})
    flags = sweep_flags | {name: flag for name, flag in trained.items() if name not in sweep_flags}
    given = FlagParser("sweep", flags).given(arguments)
    args, shared = settings_in(SweepSettings, given), {name: given[name] for name in given if name not in sweep_flags}
    folder, points = args.output_dir, grid(args, shared)[args.shard_index :: args.num_shards]
    if folder.is_dir() and any(folder.iterdir()) and not (folder / RECORDS).is_dir():
        raise UsageError(f"The output folder {folder} is not empty, and holds no sweep. Name another --output_dir.")
    # An earlier release's sweep has no record. It resumes, and its table and plots are set aside.
    claim_folder(folder, "sweep", ["results.csv", *PLOT_FILES] if (folder / RECORD_FILE).exists() else [])
    (folder / RECORDS).mkdir(parents=True, exist_ok=True)

    run_sweep(args.command, points, folder, args.jobs)
    rows = gather_results(folder)
    with saving(folder, "sweep") as draft:
        write_table(rows, draft / "results.csv")
        plot_sweep(rows, draft)
    runs = pd.DataFrame(rows)
    if shown := [measure for measure in SHOWN if measure in runs]:
        print(runs.groupby(["curve", "mi_weight"])[shown].mean().round(1).to_string())
    done = {row["run"] for row in rows if row["status"] == "done"}
    print(f"{len(done)} of {len(rows)} runs are done. Wrote results.csv and the plots in {folder}.")
    return int(any(point.run not in done for point in points))
