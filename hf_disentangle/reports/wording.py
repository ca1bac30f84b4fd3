"""The words for figures and verdicts, shared by the terminal, the page and the card."""

from collections.abc import Callable, Iterable

from ..audit.intervals import Estimate
from ..audit.leakage import Attack, Leakage
from ..audit.mutual_information import HealthCheck
from ..errors import listed
from ..results.fair import FairScores
from ..results.style import RewriteScores, StyleScores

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


def with_interval(estimate: Estimate | None) -> str:
    return "too few rows" if estimate is None else f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"


def score_cells(scores: RewriteScores) -> dict[str, str]:
    """By title. A score that was asked for and could not be given is a dash."""
    stored = scores.to_json()
    return {
        title: "-" if stored[key] is None else format(stored[key], spec)
        for key, (title, spec) in SCORES.items()
        if key in stored
    }


def leakage_verdict(leakage: Leakage) -> str:
    found, rows = leakage.strongest, f"{leakage.rows:,} rows"
    reading = (
        f"{found.value:.1f}% (95% interval {found.low:.1f} to {found.high:.1f}), where chance is {leakage.chance:.1f}%"
    )
    if leakage.is_far_below_chance:
        return f"Leak found: on {rows}, fresh attackers read it far below chance, at {reading}."
    if leakage.left_out and leakage.verdict == "too_few_rows":
        rare = listed(leakage.left_out)
        return f"Too few rows to tell for {rare}. On {rows} of the others, the attackers read {reading}."
    return {
        "leak_found": f"Leak found: on {rows}, fresh attackers read it at {reading}.",
        "none_found": f"No leak shown: none found by these attackers on {rows}. They read {reading}.",
        "too_few_rows": f"Too few rows to tell: on {rows}, the attackers read {reading}.",
    }[leakage.verdict]


def attack_verdict(attack: Attack) -> str:
    if attack.verdict == attack.leakage.verdict:
        return leakage_verdict(attack.leakage)
    found, chance = with_interval(attack.leakage.strongest), attack.leakage.chance
    return f"Leak found, though not on average: there the attackers read {found}, where chance is {chance:.1f}%."


def gap_cell(gap: Estimate | None) -> str:
    return with_interval(gap) if gap else "unknown"


def status_counts(scores: StyleScores) -> str:
    return f"By the model's own check: {', '.join(f'{count:,} {name}' for name, count in scores.statuses.items())}."


def style_verdict(scores: StyleScores) -> str:
    if scores.attack is None:
        return f"Too few rows to tell: no attacker can be fitted on {scores.rows:,} rows."
    return leakage_verdict(scores.attack.leakage)


def information(lower_bound: float, health: HealthCheck) -> str:
    return (
        f"Mutual information: at least {lower_bound:.3f} nats by the attackers, and "
        f"{health.mutual_information:.3f} by nearest neighbours ({health.mutual_information_share:.0%} of the "
        f"attribute's entropy; {health.mutual_information_shuffled:.3f} with shuffled labels)."
    )


def budget_verdict(scores: FairScores) -> str:
    assert scores.verdict is not None and scores.budget is not None
    return budget_outcome(scores.verdict, scores.budget, scores.rows, " This is the closest model.")


def budget_outcome(verdict: str, points: float, row_count: int, closest: str) -> str:
    budget, rows = f"budget of {points:g} points", f"{row_count:,} rows"
    return {
        "met": f"The {budget} was met on {rows} that the search never saw.",
        "missed": f"The {budget} was missed on {rows} that the search never saw.{closest}",
        "too_few_rows": f"Too few rows to tell whether the {budget} was met.{closest}",
    }[verdict]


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
