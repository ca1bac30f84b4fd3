"""`train-fair` on a corpus with a small group, beside its linear baseline, as the mean of three seeds.

python -m benchmarks.small_groups --dataset D --label_column L --attribute_column C [--runs default fixed gender]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from hf_disentangle import FairArguments, train_fair

RUNS: dict[str, dict[str, Any]] = {
    "fixed": {"keep": "last"},
    "default": {},
    "gender": {"hide": ["gender"]},
    "names": {"hide": ["gender", "names"]},
}
COLUMNS = ("Accuracy", "Worst group", "True-positive-rate gap", "Flips by gender", "Leakage")


def figures(scores: dict[str, Any], column: str) -> list[float | None]:
    attribute, flips = scores["attributes"][column], scores["flips"].get("gender", {})
    gap = attribute["gaps"]["true_positive_rate"]["gap"]
    return [scores["accuracy"], scores["worst_group_recall"], gap, flips.get("flip_rate"), attribute.get("leakage")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("dataset", "label_column", "attribute_column"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--eval_split", default="test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=["fixed", "default"])
    given, table = vars(parser.parse_args()), defaultdict(list)
    seeds, runs = given.pop("seeds"), given.pop("runs")
    quick: dict[str, Any] = {
        "brief_scores": True,
        "compare_without_penalty": False,
        "save_strategy": "no",
        "disable_tqdm": True,
    }
    for run in runs:
        for seed in seeds:
            with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
                results = train_fair(FairArguments(folder, **given, **quick, **RUNS[run], seed=seed))
            table[run].append(figures(results, given["attribute_column"]))
            table[f"{run}: baseline"].append(figures(results["baseline"], given["attribute_column"]))
    print(f"| Run | {' | '.join(COLUMNS)} |\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    for name, rows in table.items():
        cells = (
            ""
            if np.isnan(figures).any()
            else f"{figures.mean():.1f}" + (f" ± {figures.std(ddof=1):.1f}" if len(figures) > 1 else "")
            for figures in np.array(rows, dtype=float).T
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
