from collections.abc import Sequence

import pandas as pd

from ..files.csv_file import write_table
from ..files.folders import claim_folder, saving
from ..jobs.research.study import StudySettings, study
from ..jobs.research.study_plots import COMPARED, INFORMATION, plot_study, r_squared
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("study", StudySettings, arguments)
    plots = [f"{name}.png" for name in (INFORMATION, "within_clusters", *COMPARED)]
    claim_folder(args.output_dir, "study", ["study.csv", *plots])

    rows = [model.to_json() for model in study(args)]
    models = pd.DataFrame(rows)
    with saving(args.output_dir, "study") as draft:
        write_table(rows, draft / "study.csv")
        plot_study(models, draft)
    shown = [key for key in (INFORMATION, "leakage", "style_accuracy", *COMPARED) if key in models]
    print(models.groupby("architecture", sort=False)[shown].agg(["mean", "std"]).round(3).to_string(na_rep="-"))
    for key, value in r_squared(models).items():
        print(f"R² of {key} on {INFORMATION}: {value:.2f}")
    print(f"The classifier took {models['classifier_time_ratio'].median():.0f} times as long as the estimate.")
    print(f"Wrote study.csv and the plots in {args.output_dir}.")
