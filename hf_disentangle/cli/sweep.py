import re
from argparse import Namespace
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from ..errors import UsageError, suggestion
from ..reports.plots import plot_sweep
from ..reports.tables import write_table
from ..workflows.experiments.sweep import RECORDS, Point, gather_results, run_sweep
from ..workflows.fair.arguments import FairArguments
from ..workflows.runs.arguments import RunArguments
from ..workflows.runs.folder import chosen_settings
from ..workflows.style.arguments import StyleArguments
from .parsing import Parser, positive_integer
from .settings import SettingsParser

SETTINGS: dict[str, type[RunArguments]] = {"train-style": StyleArguments, "train-fair": FairArguments}
GRID = {
    "configs": "--config",
    "objectives": "--objective",
    "alphas": "--alpha",
    "mi_weights": "--mi_weight",
    "seeds": "--seed",
}
MOST_RUNS = 10_000
SHOWN = ("accuracy", "style_accuracy", "content_bleu", "leakage", "paper_attacker_accuracy")


def sweep_parser() -> Parser:
    parser = Parser("sweep")
    parser.usage = "%(prog)s train-style|train-fair [that command's flags] --output_dir O [options]"
    add = parser.add_argument
    add("command", choices=SETTINGS, help="what to run; flags that are not listed here go to it")
    add("--output_dir", type=Path, required=True, help="for a folder per run, results.csv and the plots")
    add("--objectives", nargs="+", help="such as kl renyi adversarial vclub hsic")
    add("--alphas", nargs="+", type=float, help="orders, for renyi alone")
    add("--mi_weights", nargs="+", type=float, help="values of λ")
    add("--seeds", nargs="+", type=int)
    add("--configs", nargs="+", type=Path, help="YAML files, each a recipe of its own")
    add("--name", help="goes before the names of the curves, so that several sweeps can share a folder and its plots")
    add("--jobs", type=positive_integer, default=1, help="runs at once (default: 1)")
    add("--num_shards", type=positive_integer, default=1, help="machines that share the grid (default: 1)")
    add("--shard_index", type=int, default=0, help="this machine's share, from 0")
    return parser


def grid(args: Namespace, shared: list[str]) -> list[Point]:
    """Each run's settings are checked here, so that a mistake stops the sweep before its first run."""
    parser, points = SettingsParser(args.command, SETTINGS[args.command]), dict[str, Point]()
    if args.command == "train-fair":  # λ = 0 is a sweep's comparison
        shared = ["--compare_without_penalty", "false", *shared]
    for count, values in enumerate(product(*(getattr(args, name) or [None] for name in GRID))):
        if count == MOST_RUNS:
            raise UsageError(f"The grid has over {MOST_RUNS:,} runs. Give fewer values.")
        flags = [*shared, *(f"{flag}={v}" for flag, v in zip(GRID.values(), values, strict=True) if v is not None)]
        run = parser.parse_settings([*flags, "--output_dir", str(args.output_dir), "--disable_tqdm", "true"])
        alpha = run.alpha if run.objective == "renyi" else None
        parts = [args.name, values[0] and values[0].stem, run.objective, alpha and f"{alpha:g}"]
        curve = " ".join(part for part in parts if part)
        name = re.sub(r"[^\w.]+", "-", f"{curve} weight {run.mi_weight:g} seed {run.seed}").lstrip("-.")
        point = Point(name, curve, run.objective, alpha, run.mi_weight, run.seed, flags, chosen_settings(run))
        points.setdefault(name, point)
    return list(points.values())


def run(arguments: Sequence[str]) -> int:
    parser = sweep_parser()
    args, shared = parser.parse_known_args(arguments)
    known = {*SettingsParser(args.command, SETTINGS[args.command])._option_string_actions}
    for flag in {argument.partition("=")[0] for argument in shared if argument.startswith("--")} - known:
        raise UsageError(f"There is no flag {flag}.{suggestion(flag, {*known, *parser._option_string_actions})}")
    if not 0 <= args.shard_index < args.num_shards:
        raise UsageError(f"--shard_index must be from 0 to {args.num_shards - 1}, one less than --num_shards.")
    if len({config.stem for config in args.configs or ()}) < len(set(args.configs or ())):
        raise UsageError("Curves are named after --configs, and two of those have one name. Rename one.")
    folder, points = args.output_dir, grid(args, shared)[args.shard_index :: args.num_shards]
    if folder.is_dir() and any(folder.iterdir()) and not (folder / RECORDS).is_dir():
        raise UsageError(f"The output folder {folder} is not empty, and holds no sweep. Name another --output_dir.")
    (folder / RECORDS).mkdir(parents=True, exist_ok=True)

    run_sweep(args.command, points, folder, args.jobs)
    rows = gather_results(folder)
    write_table(rows, folder / "results.csv")
    plot_sweep(rows, folder)
    runs = pd.DataFrame(rows)
    if shown := [measure for measure in SHOWN if measure in runs]:
        print(runs.groupby(["curve", "mi_weight"])[shown].mean().round(1).to_string())
    done = {row["run"] for row in rows if row["status"] == "done"}
    print(f"{len(done)} of {len(rows)} runs are done. Wrote results.csv and the plots in {folder}.")
    return int(any(point.run not in done for point in points))
