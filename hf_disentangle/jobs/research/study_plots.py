from itertools import cycle
from pathlib import Path

import pandas as pd

from .sweep_plots import MARKERS, TITLES, plotting

INFORMATION = "mutual_information"
COMPARED = {
    "classifier_accuracy": "Accuracy of a classifier on z, %",
    **{key: TITLES[key] for key in ("reference_bleu", "content_bleu")},
}


def r_squared(models: pd.DataFrame) -> dict[str, float]:
    """Of a straight line from the mutual information to each measure. Two models would always fit one."""
    varying = [key for key in COMPARED if key in models and models[key].nunique() > 1]
    if len(models) < 3 or models[INFORMATION].nunique() < 2:
        return {}
    return {key: float(models[INFORMATION].corr(models[key]) ** 2) for key in varying}


def plot_study(models: pd.DataFrame, folder: Path) -> None:
    groups, fits = list(models.groupby("architecture", sort=False)), r_squared(models)
    with plotting(folder / f"{INFORMATION}.png", f"{TITLES[INFORMATION]}: the mean, and each model", "") as axes:
        axes.barh(range(len(groups)), [group[INFORMATION].mean() for _, group in groups], color="lightsteelblue")
        for place, (_, group) in enumerate(groups):
            axes.scatter(group[INFORMATION], [place] * len(group), color="black", s=12)
        axes.set_yticks(range(len(groups)), [name for name, _ in groups])
        axes.invert_yaxis()
    curve = models.filter(regex=r"^within_\d+_clusters$").columns
    with plotting(folder / "within_clusters.png", "k-means clusters", "Within-cluster share of the squares") as axes:
        for (name, group), marker in zip(groups, cycle(MARKERS)):
            axes.plot([int(column.split("_")[1]) for column in curve], group[curve].mean(), marker=marker, label=name)
    for key in COMPARED.keys() & set(models):
        fit = f" (R² = {fits[key]:.2f})" if key in fits else ""
        with plotting(folder / f"{key}.png", TITLES[INFORMATION] + fit, COMPARED[key]) as axes:
            for (name, group), marker in zip(groups, cycle(MARKERS)):
                axes.scatter(group[INFORMATION], group[key], marker=marker, label=name)
