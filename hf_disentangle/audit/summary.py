"""What we say of an audit in the terminal."""

from ..errors import listed
from ..reports.terminal import joined
from .decision import further_lines, opening_of, verdict_caveats, worst_case
from .result import AuditReport
from .task import TaskAudit
from .wording import GAPS, attack_verdict, gap_cell, information


def audit_summary(report: AuditReport) -> str:
    """Every verdict comes before any of the details."""
    verdicts, details = list[str](), list[str]()
    for finding in report.findings:
        attack, title = finding.attack, f"{finding.attribute} in {finding.model}"
        attackers = ", ".join(f"{name} {estimate.value:.1f}" for name, estimate in attack.attackers.items())
        verdicts += [title, *indented(attack_verdict(attack), *verdict_caveats(finding))]
        if len(report.findings) > 1:
            details.append(f"More on {title}")
        details += indented(
            *further_lines(finding),
            *(f"Words that tell {name}: {listed(words)}." for name, words in (finding.words or {}).items()),
            f"By attacker: {attackers}.",
            information(attack.information_lower_bound, finding.health),
            *(task_lines(finding.task) if finding.task else ()),
            *attack.notes,
        )
    for model, attribute, attack, _ in report.intersections:
        verdicts += [f"{attribute} in {model}", *indented(attack_verdict(attack), worst_case(attack), *attack.notes)]
    return joined([*verdicts, *details, *report.notes, str(report.provenance)])


def indented(*lines: str | None) -> list[str]:
    return [f"  {line}" for line in lines if line]


def gate_summary(report: AuditReport) -> str:
    assert report.gate is not None
    opening = opening_of(report)
    lines = [f"FAILED: {reason}" for reason in opening.reasons]
    if not lines:
        judged = [(finding, leakage) for finding in report.findings if (leakage := finding.judged(report.beyond_label))]
        worst, leakage = max(judged, key=lambda pair: pair[1].above_chance)
        excess = f"{leakage.above_chance:+.1f} points from chance{' beyond the label' if report.beyond_label else ''}"
        lines = [f"Passed: {worst.attribute} in {worst.model} is {excess}, and the limit is {report.gate.limit:g}."]
    return joined([*lines, *map(str, opening.steps)])


def task_lines(task: TaskAudit) -> list[str]:
    within = (
        f"{name} {attack.leakage.strongest.value:.1f}" if attack else f"{name} (too few rows)"
        for name, attack in task.within_label.items()
    )
    fairness, probe = task.fairness, " (by a linear probe)" if task.by_linear_probe else ""
    worst = f"{fairness.worst_group}: {fairness.per_group[fairness.worst_group].value:.1f}"
    return [
        f"By value of {task.label}: {', '.join(within)}.",
        f"Task accuracy{probe}: {fairness.accuracy.value:.1f}; worst group, {worst}.",
        *(f"{GAPS[kind]}: {gap_cell(gap)}." for kind, gap in fairness.gaps.items()),
    ]
