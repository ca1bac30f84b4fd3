"""The words for figures and verdicts, shared by the terminal, the page and the card."""

from ..errors import listed
from .intervals import Estimate
from .leakage import Attack, Leakage
from .mutual_information import HealthCheck

GAPS = {
    "demographic_parity": "Demographic parity gap",
    "true_positive_rate": "True-positive-rate gap",
    "equalized_odds": "Equalised odds gap",
}


def with_interval(estimate: Estimate | None) -> str:
    return "too few rows" if estimate is None else f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"


def leakage_verdict(leakage: Leakage) -> str:
    found, rows = leakage.strongest, f"{leakage.rows:,} rows"
    reading = (
        f"{found.value:.1f}% (95% interval {found.low:.1f} to {found.high:.1f}), where chance is {leakage.chance:.1f}%"
    )
    if leakage.is_far_below_chance:
        return f"Leak found: on {rows}, fresh attackers read it far below chance, at {reading}."
    if leakage.verdict == "leak_found" and not leakage.leaks_on_average:
        return f"Leak found, though not on average: on {rows}, the attackers read {reading}."
    if leakage.obstacles and leakage.verdict == "too_few_rows":
        return f"Not measured: {'; '.join(leakage.obstacles)}. On {rows}, the attackers read {reading}."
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


def information(lower_bound: float, health: HealthCheck) -> str:
    return (
        f"Mutual information: at least {lower_bound:.3f} nats by the attackers, and "
        f"{health.mutual_information:.3f} by nearest neighbours ({health.mutual_information_share:.0%} of the "
        f"attribute's entropy; {health.mutual_information_shuffled:.3f} with shuffled labels)."
    )


def budget_outcome(verdict: str, points: float, row_count: int, closest: str) -> str:
    budget, rows = f"budget of {points:g} points", f"{row_count:,} rows"
    return {
        "met": f"The {budget} was met on {rows} that the search never saw.",
        "missed": f"The {budget} was missed on {rows} that the search never saw.{closest}",
        "too_few_rows": f"Too few rows to tell whether the {budget} was met.{closest}",
    }[verdict]
