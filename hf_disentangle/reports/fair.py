"""What we say of a fair classifier, in the terminal and in its card."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..audit.leakage import Leakage
from ..results.fair import FairResults, FairScores
from .card import TrainedRun, code_in_table, command_line, render, usage
from .terminal import joined, table
from .wording import GAPS, budget_outcome, gap_cell, with_interval


def budget_verdict(scores: FairScores) -> str:
    assert scores.verdict is not None and scores.budget is not None
    return budget_outcome(scores.verdict, scores.budget, scores.rows, " This is the closest model.")


def fair_rows(scores: FairScores, quoted: Callable[[str], str] = str) -> list[list[str]]:
    """A table, header first, of a classifier beside the same model without the penalty."""
    models = [scores.model, *filter(None, [scores.without_penalty])]

    def cells(leakages: Iterable[Leakage | None]) -> list[str]:
        return [with_interval(leakage.strongest if leakage else None) for leakage in leakages]

    rows = [
        ["", *["This model", "Without the penalty"][: len(models)]],
        ["Accuracy", *(f"{model.accuracy:.1f}" for model in models)],
        ["Accuracy, weighted", *(f"{model.weighted.accuracy:.1f}" for model in models)],
    ]
    for name, own in scores.model.weighted.leakage.items():
        chance = f" (chance {own.chance:.1f})" if own else ""
        rows.append([f"{quoted(name)}: leakage, weighted{chance}", *cells(m.weighted.leakage[name] for m in models)])
        if scores.model.unweighted[name].leakage:
            rows.append([f"{quoted(name)}: leakage, unweighted", *cells(m.unweighted[name].leakage for m in models)])
        for kind in scores.model.gaps[name]:
            rows.append([f"{quoted(name)}: {GAPS[kind].lower()}", *(gap_cell(m.gaps[name][kind]) for m in models)])
    return rows


def fair_summary(folder: Path, results: FairResults) -> str:
    accuracy = results.training.metrics["eval_accuracy"]
    lines = [f"z has {results.setting.latent_size} dimensions. Validation accuracy: {accuracy:.1f}."]
    if scores := results.scores:
        lines += [f"On {scores.rows:,} {scores.split} rows:", *table(fair_rows(scores))]
        lines += [f"{item.attribute}: {item.text}" if item.attribute else item.text for item in scores.advice]
        if scores.verdict:
            lines.append(budget_verdict(scores))
    return joined([*lines, f"Saved the model and its card in {folder}."])


def fair_card(run: TrainedRun, results: FairResults) -> str:
    scores = results.scores
    figures = {
        "accuracy": ("Accuracy", scores.model.accuracy if scores else None),
        "eval_loss": ("Validation loss", results.training.metrics["eval_loss"]),
    }
    for number, (name, leakage) in enumerate(scores.model.weighted.leakage.items() if scores else (), 1):
        if leakage:
            figures[f"leakage_{number}"] = f"Attackers' balanced accuracy on {name}", leakage.strongest.value
    return render(
        "fair_card.md.jinja",
        run,
        "text-classification",
        "fairness",
        figures,
        training=results.training,
        scores=scores,
        rows=fair_rows(scores, code_in_table) if scores else None,
        verdict=budget_verdict,
        usage=usage(run.name, "text-classification", '"Your text."'),
        command=command_line("train-fair", run),
    )
