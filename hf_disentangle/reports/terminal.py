from collections.abc import Mapping, Sequence
from pathlib import Path

from ..audit.task import TaskAudit
from ..errors import listed
from ..results.audit import AuditReport
from ..results.eraser import EraserResults
from ..results.fair import FairResults
from ..results.style import RewriteScores, StyleResults
from .decision import further_lines, opening_of, worst_case
from .eraser_wording import eraser_outcome, eraser_rows, trial_rows
from .wording import (
    GAPS,
    attack_verdict,
    budget_verdict,
    fair_rows,
    gap_cell,
    information,
    score_cells,
    status_counts,
    style_verdict,
)


def printable(text: str) -> str:
    """Users' text may hold escape codes, which a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]


def joined(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))


def score_table(systems: Mapping[str, RewriteScores]) -> str:
    first = next(iter(systems.values()))
    rows = [[name, *score_cells(scores).values()] for name, scores in systems.items()]
    lines = [*table([["", *score_cells(first)], *rows]), f"BLEU with input: {first.content_bleu.signature}"]
    if first.reference_bleu:
        lines.append(f"BLEU with references: {first.reference_bleu.signature}")
    return joined(lines)


def style_summary(folder: Path, results: StyleResults) -> str:
    parts = []
    if scores := results.scores:
        samples = (
            joined([f"  {source[:300]}", f"    → {target}: {rewrite[:300]}"])
            for source, target, rewrite in scores.samples
        )
        tasks = {f"{scores.rows:,} {scores.split} rows": scores.transfer}
        tasks |= {"The same, in their own style": scores.conditional} if scores.conditional else {}
        parts += [
            "Sample rewrites:",
            *samples,
            "",
            score_table(tasks),
            "",
            status_counts(scores),
            *([f"The attribute in z. {style_verdict(scores)}"] if scores.was_attacked else []),
        ]
        if attack := scores.attack:
            if attack.token_attacker_accuracy is not None:
                parts.append(f"From the maximum of the token states, they read {attack.token_attacker_accuracy:.1f}%.")
            parts.append(information(attack.information_lower_bound, attack.health))
    return "\n".join([*parts, f"Saved the model and its card in {folder}."])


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


def eraser_summary(folder: Path, results: EraserResults) -> str:
    lines = []
    for text, *neighbours in results.examples:
        lines.append(f"Nearest to: {text[:150]}")
        for title, texts in zip(("before", "after"), neighbours, strict=True):
            lines += [f"  {title:<7}{other[:110]}" for other in texts[:2]]
    for rows in (trial_rows(results), eraser_rows(results)):
        lines += ["", *table(rows)] if rows else []
    lines += ["", *eraser_outcome(results), f"Saved the eraser, of {results.width} dimensions, in {folder}."]
    return joined(lines + [f"Report: {folder / 'report.html'}"] * bool(results.final)).lstrip("\n")


def fair_summary(folder: Path, results: FairResults) -> str:
    accuracy = results.training.metrics["eval_accuracy"]
    lines = [f"z has {results.setting.latent_size} dimensions. Validation accuracy: {accuracy:.1f}."]
    if scores := results.scores:
        lines += [f"On {scores.rows:,} {scores.split} rows:", *table(fair_rows(scores))]
        lines += [f"{item.attribute}: {item.text}" if item.attribute else item.text for item in scores.advice]
        if scores.verdict:
            lines.append(budget_verdict(scores))
    return joined([*lines, f"Saved the model and its card in {folder}."])
