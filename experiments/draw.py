"""Redraws the tables and plots of the two papers' pages from `results/`. Run it as `python -m experiments.draw`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from hf_disentangle.jobs.research.study_plots import INFORMATION, plot_study
from hf_disentangle.jobs.research.sweep_plots import TITLES, draw_against_weight

from .correction.plan import RUNGS

RESULTS, DOCS = Path(__file__).parent / "results", Path(__file__).parents[1] / "docs"
PAGES = ("colombo_2021.md", "shibaev_2023.md")
BEST = "tian_without_lm"  # on validation
TABLE = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

#: Each column's heading and decimals.
Columns = Mapping[str, tuple[str, int]]
LEAKAGE = {"paper_attacker_accuracy": ("Paper's attacker", 1), "leakage": ("Audit", 1)}
FAIR = LEAKAGE | {"accuracy": ("Accuracy", 1)}
TRANSFER = {"style_accuracy": ("Style", 1), "content_bleu": ("BLEU", 1), "log_perplexity": ("Log perplexity", 2)}
STYLE = LEAKAGE | TRANSFER | {f"conditional_{key}": (f"{name}, own", n) for key, (name, n) in TRANSFER.items()}
SWEEPS = {"fair_happydb": FAIR, "fair_amazon": FAIR, "sentiment": STYLE, "categories": STYLE, "gender": STYLE}
REWRITES = {key: TRANSFER[key] for key in ("style_accuracy", "content_bleu")}
STUDY = REWRITES | {
    "reference_bleu": ("Human BLEU", 1),
    INFORMATION: ("MI", 3),
    "mutual_information_of_sources": ("MI of sources", 3),
    "classifier_accuracy": ("Classifier", 1),
    "leakage": ("Audit", 1),
}
CRITICS = {"first_critic": ("First critic", 1), "fresh_critic": ("Fresh critic", 1)}
ON_YELP = REWRITES | {"attacker_accuracy": ("Audit", 1)} | CRITICS
CORRECTION = {
    "planted": {"leakage": ("Attacker", 1)},
    "fair_wide": {"accuracy": ("Accuracy", 1), "leakage": ("Audit", 1)} | CRITICS,
    **dict.fromkeys(("yelp", "default_from_nothing", "ladder"), ON_YELP),
}
ON_TEST = {
    "fair": (("Amazon", "HappyDB"), {"accuracy": ("Accuracy", 1), "leakage": ("Audit", 1)}),
    "gru": (("Yelp", "HappyDB"), REWRITES | {"attacker_accuracy": ("Audit", 1)}),
}


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def means_table(runs: pd.DataFrame, by: Mapping[str, str], columns: Columns) -> str:
    def cell(seeds: pd.Series, decimals: int) -> str:
        return f"{seeds.mean():.{decimals}f}" + (f" ± {seeds.std():.{decimals}f}" if seeds.count() > 1 else "")

    rows = [
        [part if isinstance(part, str) else f"{part:g}" for part in group]
        + [cell(seeds[key], decimals) for key, (_, decimals) in columns.items()]
        for group, seeds in runs.groupby(list(by), observed=True)
    ]
    return markdown([*by.values(), *(name for name, _ in columns.values())], rows)


def fits_table(models: pd.DataFrame) -> str:
    """The paper fits its line through the architectures' means."""
    means = models.groupby("architecture").mean(numeric_only=True)
    samples = (means, means.drop("shen"), models)
    rows = [
        [STUDY[estimate][0], STUDY[other][0]]
        + [f"{r**2:.2f} ({'+' if r > 0 else '−'})" for r in (part[estimate].corr(part[other]) for part in samples)]
        for estimate in (INFORMATION, "mutual_information_of_sources")
        for other in ("classifier_accuracy", "reference_bleu")
    ]
    return markdown(["R² of", "With", "Eight means", "Without `shen`", "Every model"], rows)


def correction_runs(part: str) -> pd.DataFrame:
    paths = sorted((RESULTS / "correction" / part).glob("*.json"))
    return pd.DataFrame(
        {"arm": path.stem.partition("-seed")[0], **json.loads(path.read_bytes())["figures"]} for path in paths
    )


def on_test_table(model: str, corpora: tuple[str, ...], columns: Columns) -> str:
    runs = pd.concat([correction_runs(f"{model}_{name.lower()}_test").assign(corpus=name) for name in corpora])
    runs["corpus"] = pd.Categorical(runs["corpus"], corpora)
    return means_table(runs, {"corpus": "Corpus", "arm": "Run"}, columns)


def correction_table(part: str, columns: Columns) -> str:
    runs = correction_runs(part)
    if part == "ladder":
        runs["arm"] = pd.Categorical(runs["arm"], list(RUNGS))
    return means_table(runs, {"arm": "Run"}, columns)


def tables() -> dict[str, str]:
    results = {path.stem: pd.read_csv(path) for path in RESULTS.glob("*.csv")}
    drawn = {
        name: means_table(results[name], {"curve": "Objective", "mi_weight": "λ"}, columns)
        for name, columns in (SWEEPS | {"fair_longer": FAIR}).items()
    }
    drawn |= {part: correction_table(part, columns) for part, columns in CORRECTION.items()}
    drawn |= {f"{model}_on_test": on_test_table(model, *table) for model, table in ON_TEST.items()}
    models, by = results["architectures"], {"architecture": "Architecture"}
    geometry = {"within_8_clusters": ("Left within 8 clusters", 2), "latent_mean_cosine": ("Mean cosine", 3)}
    penalised = pd.concat([models[models["architecture"] == BEST], results["penalty"]])
    return drawn | {
        "penalty": means_table(penalised, by, STUDY),
        "architectures": means_table(models, by, STUDY),
        "geometry": means_table(models, by, geometry | {"classifier_time_ratio": ("Classifier's time", 0)}),
        "fits": fits_table(models),
    }


def redrawn(page: str) -> str:
    drawn = tables()
    return TABLE.sub(lambda found: f"{found[1]}{drawn[found[2]]}{found[3]}", page)


def plot_panels(runs: pd.DataFrame, columns: Columns, path: Path) -> None:
    legend: dict[str, Any]
    if columns == FAIR:
        rows, places, legend = 1, [1, 2, 3], {"loc": "outside right center"}
    else:  # leakage, transfer and own style get a row each, and the legend takes the third place
        rows, places, legend = 3, [1, 2, *range(4, 10)], {"loc": "center", "bbox_to_anchor": (0.83, 0.84)}
    figure = Figure(figsize=(12, 3.1 * rows + 0.5), layout="constrained")
    for place, measure in zip(places, columns, strict=True):
        axes = figure.add_subplot(rows, 3, place, xlabel="λ")
        axes.set_title(TITLES[measure], fontsize=10)
        axes.grid(alpha=0.25)
        draw_against_weight(axes, runs, measure)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), frameon=False, **legend)
    figure.savefig(path, dpi=80)


def main() -> None:
    for name, columns in SWEEPS.items():
        plot_panels(pd.read_csv(RESULTS / f"{name}.csv"), columns, DOCS / "figures" / f"{name}.png")
    plot_study(pd.read_csv(RESULTS / "architectures.csv"), DOCS / "figures")
    for name in PAGES:
        (DOCS / name).write_text(redrawn((DOCS / name).read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
