"""A sweep's plots: each measure against λ, and the trade-offs between measures."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..style.wording import SCORES

TITLES = {
    "leakage": "Leakage by the audit, %",
    "unweighted_leakage": "Leakage by the audit, unweighted, %",
    "paper_attacker_accuracy": "Leakage by the paper's attacker, %",
    "mutual_information": "Mutual information, nats",
    "accuracy": "Accuracy, %",
    "true_positive_rate_gap": "True-positive-rate gap",
    **{key: title for key, (title, _) in SCORES.items()},
    **{f"conditional_{key}": f"{title}, in the row's own style" for key, (title, _) in SCORES.items()},
}
AGAINST_CHANCE = ("leakage", "unweighted_leakage", "paper_attacker_accuracy")
#: Across and up, with whether more is better across.
TRADE_OFFS = (
    ("leakage", "accuracy", False),
    ("content_bleu", "style_accuracy", True),
    ("leakage", "content_bleu", False),
)
MARKERS = "osD^vP<>X"
PLOT_FILES = [*(f"{measure}.png" for measure in TITLES), *(f"frontier_{y}_{x}.png" for x, y, _ in TRADE_OFFS)]


@contextmanager
def plotting(path: Path, across: str, up: str) -> Iterator[Axes]:
    with rc_context({"text.parse_math": False}):  # names come from users
        figure = Figure(figsize=(7.5, 4.2), layout="constrained")
        axes = figure.subplots()
        axes.set(xlabel=across, ylabel=up)
        axes.grid(alpha=0.25)
        yield axes
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside right upper", frameon=False)
        figure.savefig(path, dpi=110)


def curves(runs: pd.DataFrame, *measures: str) -> Iterator[tuple[dict[str, Any], Any, dict[str, Any]]]:
    """For each curve: its look, its means by λ, and each measure's distances to its lowest and highest seed."""
    for (name, curve_runs), marker in zip(runs.groupby("curve"), cycle(MARKERS)):
        seeds = curve_runs.groupby("mi_weight")[list(measures)]
        mean = seeds.mean()
        spread = {key: [(mean - seeds.min())[key].abs(), (seeds.max() - mean)[key].abs()] for key in measures}
        yield {"label": name, "marker": marker, "capsize": 3, "elinewidth": 0.8}, mean, spread


def draw_against_weight(axes: Axes, runs: pd.DataFrame, measure: str) -> None:
    weights = sorted(set(runs["mi_weight"]))
    for look, mean, spread in curves(runs, measure):
        axes.errorbar(list(map(weights.index, mean.index)), mean[measure], spread[measure], **look)
    if measure in AGAINST_CHANCE:
        axes.axhline(runs["chance"].mean(), color="grey", linestyle=":", label="chance")
        axes.autoscale(axis="y")  # or the line can hide under the frame
    axes.set_xticks(range(len(weights)), [f"{weight:g}" for weight in weights])


def frontier(points: Sequence[tuple[float, float]], more_is_better: bool) -> list[tuple[float, float]]:
    """The points that no other beats on both axes. Higher is better on the second."""
    best: list[tuple[float, float]] = []
    for point in sorted(points, key=lambda point: (-point[0] if more_is_better else point[0], -point[1])):
        if not best or point[1] > best[-1][1]:
            best.append(point)
    return best


def plot_trade_off(runs: pd.DataFrame, across: str, up: str, more_is_better: bool, path: Path) -> None:
    with plotting(path, f"{TITLES[across]} (points are labelled with λ; bars span the seeds)", TITLES[up]) as axes:
        for look, mean, spread in curves(runs, across, up):
            drawn = axes.errorbar(mean[across], mean[up], spread[up], spread[across], linestyle="", **look)
            points, colour = list(zip(mean[across], mean[up], strict=True)), drawn[0].get_color()
            axes.plot(*zip(*frontier(points, more_is_better), strict=True), color=colour)
            for weight, point in zip(mean.index, points, strict=True):
                axes.annotate(f"{weight:g}", point, (4, 4), textcoords="offset points", color=colour, fontsize=8)
        if across in AGAINST_CHANCE:
            axes.axvline(runs["chance"].mean(), color="grey", linestyle=":", label="chance")
            axes.autoscale(axis="x")


def plot_sweep(rows: Sequence[Mapping[str, Any]], folder: Path) -> None:
    runs = pd.DataFrame(rows)
    for measure in TITLES.keys() & set(runs):
        with plotting(folder / f"{measure}.png", "λ (bars span the seeds)", TITLES[measure]) as axes:
            draw_against_weight(axes, runs.dropna(subset=measure), measure)
    for across, up, more_is_better in TRADE_OFFS:
        if {across, up} <= set(runs):
            path = folder / f"frontier_{up}_{across}.png"
            plot_trade_off(runs.dropna(subset=[across, up]), across, up, more_is_better, path)
