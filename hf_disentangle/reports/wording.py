"""The words for figures and verdicts, shared by the terminal, the page and the card."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

SCORES = {
    "style_accuracy": ("Style accuracy", ".1f"),
    "content_bleu": ("BLEU with input", ".1f"),
    "reference_bleu": ("BLEU with references", ".1f"),
    "content_cosine": ("Content cosine", ".3f"),
    "log_perplexity": ("Log-perplexity", ".2f"),
    "unchanged": ("Unchanged %", ".1f"),
}
GAPS = {
    "demographic_parity": "Demographic parity gap",
    "true_positive_rate": "True-positive-rate gap",
    "equalized_odds": "Equalised odds gap",
}


def with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{value:.1f} ({interval[0]:.1f} to {interval[1]:.1f})"


def verdict(result: Mapping[str, Any]) -> str:
    rows = f"{result['rows']:,} rows"
    if "leakage" not in result:
        return f"Too few rows to tell: no attacker can be fitted on {rows}."
    low, high = result["interval"]
    reading = (
        f"{result['leakage']:.1f}% (95% interval {low:.1f} to {high:.1f}), where chance is {result['chance']:.1f}%"
    )
    return {
        "leak_found": f"Leak found: on {rows}, fresh attackers read it at {reading}.",
        "none_found": f"No leak shown: none found by these attackers on {rows}. They read {reading}.",
        "too_few_rows": f"Too few rows to tell: on {rows}, the attackers read {reading}.",
    }[result["verdict"]]


def run_verdict(results: Mapping[str, Any]) -> str:
    """The verdict from a training run's results."""
    renamed = {"attacker_accuracy": "leakage", "attacker_interval": "interval", "scored_rows": "rows"}
    return verdict({renamed.get(key, key): value for key, value in results.items()})


def information(result: Mapping[str, Any]) -> str:
    return (
        f"Mutual information: at least {result['mutual_information_lower_bound']:.3f} nats by the attackers, and "
        f"{result['mutual_information']:.3f} by nearest neighbours ({result['mutual_information_share']:.0%} of the "
        f"attribute's entropy; {result['mutual_information_shuffled']:.3f} with shuffled labels)."
    )


def budget_verdict(results: Mapping[str, Any]) -> str:
    budget, rows = f"budget of {results['leakage_budget']:g} points", f"{results['scored_rows']:,} rows"
    return {
        "met": f"The {budget} was met on {rows} that the search never saw.",
        "missed": f"The {budget} was missed on {rows} that the search never saw. This is the closest model.",
        "too_few_rows": f"Too few rows to tell whether the {budget} was met. This is the closest model.",
    }[results["verdict"]]


def fair_rows(results: Mapping[str, Any], quoted: Callable[[str], str] = str) -> list[list[str]]:
    """A table, header first, of a classifier beside the same model without the penalty."""
    models = {"This model": results}
    if "without_penalty" in results:
        models["Without the penalty"] = results["without_penalty"]

    def cell(figures: Mapping[str, Any], key: str) -> str:
        return with_interval(figures[key], figures["interval"]) if key in figures else "too few rows"

    rows = [["", *models]]
    for title, key in (("Accuracy", "accuracy"), ("Accuracy, weighted", "weighted_accuracy")):
        rows.append([title, *(f"{model[key]:.1f}" for model in models.values())])
    for name, own in results["attributes"].items():
        parts = [model["attributes"][name] for model in models.values()]
        chance = f" (chance {own['chance']:.1f})" if "chance" in own else ""
        rows.append([f"{quoted(name)}: leakage, weighted{chance}", *(cell(part, "leakage") for part in parts)])
        if "leakage" in own["unweighted"]:
            cells = [cell(part["unweighted"], "leakage") for part in parts]
            rows.append([f"{quoted(name)}: leakage, unweighted", *cells])
        for kind in own["gaps"]:
            rows.append([f"{quoted(name)}: {GAPS[kind].lower()}", *(cell(part["gaps"][kind], "gap") for part in parts)])
    return rows
