from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..reports.study_plots import COMPARED, INFORMATION, plot_study, r_squared
from ..reports.tables import write_table
from ..workflows.experiments.study import StudySettings, study
from .parsing import Parser, positive_integer, seed_number, settings_from


def run(arguments: Sequence[str]) -> None:
    parser = Parser("study")
    add = parser.add_argument
    add("models", nargs="+", help="sweeps' folders, or style models")
    add("--dataset", required=True, help="the rows to embed and rewrite")
    add("--attribute_column", required=True, help="the column with each row's own style")
    add("--references_column", help="a column with one or several human rewrites")
    add("--output_dir", type=Path, required=True, help="for study.csv and the plots")
    add("--split", help="(default: test, else validation, else the only one)")
    add("--max_rows", type=positive_integer, default=2000, help="(default: %(default)s)")
    add("--seed", type=seed_number, default=0, help="(default: 0)")
    add("--device", help="such as cpu or cuda:1 (default: the best at hand)")
    parser.add_reading_flags()
    args = parser.parse(arguments)
    args.output_dir.mkdir(parents=True, exist_ok=True)

    rows = [model.to_json() for model in study(settings_from(args, StudySettings))]
    models = pd.DataFrame(rows)
    write_table(rows, args.output_dir / "study.csv")
    plot_study(models, args.output_dir)
    shown = [key for key in (INFORMATION, "leakage", "style_accuracy", *COMPARED) if key in models]
    print(models.groupby("architecture", sort=False)[shown].agg(["mean", "std"]).round(3).to_string(na_rep="-"))
    for key, value in r_squared(models).items():
        print(f"R² of {key} on {INFORMATION}: {value:.2f}")
    print(f"The classifier took {models['classifier_time_ratio'].median():.0f} times as long as the estimate.")
    print(f"Wrote study.csv and the plots in {args.output_dir}.")
