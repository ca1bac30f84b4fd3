"""What we say of an audit in the terminal."""

from ..audit.task import TaskAudit
from ..errors import listed
from ..results.audit import AuditReport
from .decision import further_lines, opening_of, worst_case
from .terminal import joined
from .wording import GAPS, attack_verdict, gap_cell, information


def audit_summary(report: AuditReport) -> str:
    lines = []
    for finding in report.findings:
        attack = finding.attack
        attackers = ", ".join(f"{name} {estimate.value:.1f}" for name, estimate in attack.attackers.items())
        details = [
            attack_verdict(attack),
            *further_lines(finding),
            *(f"Words that tell {name}: {listed(words)}." for name, words in (finding.words or {}).items()),
            f"By attacker: {attackers}.",
            information(attack.information_lower_bound, finding.health),
            *(task_lines(finding.task) if finding.task else ()),
            *attack.notes,
        ]
        lines += [f"{finding.attribute} in {finding.model}", *(f"  {line}" for line in details)]
    for model, attribute, attack in report.intersections:
        details = [attack_verdict(attack), *filter(None, [worst_case(attack)]), *attack.notes]
        lines += [f"{attribute} in {model}", *(f"  {line}" for line in details)]
    return joined(lines + report.notes)


def gate_summary(report: AuditReport) -> str:
    assert report.gate is not None
    opening = opening_of(report)
    if not opening.reasons:
        worst = max(report.findings, key=lambda finding: finding.leakage.above_chance)
        excess = f"{worst.leakage.above_chance:+.1f} points from chance"
        return joined(
            [f"Passed: {worst.attribute} in {worst.model} is {excess}, and the limit is {report.gate.limit:g}."]
        )
    steps = (" ".join(filter(None, step)) for step in opening.steps)
    return joined([*(f"FAILED: {reason}" for reason in opening.reasons), *steps])


def task_lines(task: TaskAudit) -> list[str]:
    within = (
        f"{name} {attack.leakage.strongest.value:.1f}" if attack else f"{name} (too few rows)"
        for name, attack in task.within_label.items()
    )
    fairness, probe = task.fairness, " (by a linear probe)" if task.by_linear_probe else ""
    worst = f"{fairness.worst_group}: {fairness.per_group[fairness.worst_group].value:.1f}"
    return [
        f"{task.label} alone gives {task.label_alone.value:.1f}. Within it: {', '.join(within)}.",
        f"Task accuracy{probe}: {fairness.accuracy.value:.1f}; worst group, {worst}.",
        *(f"{GAPS[kind]}: {gap_cell(gap)}." for kind, gap in fairness.gaps.items()),
    ]
