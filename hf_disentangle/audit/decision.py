"""What the person who signs off reads first: the decision, what was found, and what to do next."""

import shlex
from typing import NamedTuple

from ..errors import listed
from .finding import Finding
from .leakage import Attack
from .result import AuditReport, Origin
from .sample import DEFAULT_MAX_ROWS
from .wording import with_interval

MOST_NAMED = 12
#: By kind of failure.
CHECKS = {
    "below_chance": "Check that the labels are in the vectors' order, and that no eraser was fitted on these rows.",
    "fitted_rows": "Audit rows that the eraser never saw.",
    "equal_vectors": "Give the texts beside the vectors, so that copies can be told from other rows with one vector.",
    "not_measured": "Mend what kept it from being measured, and audit again. Until then, these readings mean little.",
}
#: By origin, for those that an eraser is not the answer to.
CURES = {
    "texts": "Rewrite or remove what gives it away, and audit again. --quotes lists the telling words.",
    "erased": "These vectors were erased already. Fit that eraser again, on more labelled rows or with a higher "
    "--strength, and audit it on rows that it never saw.",
    "trained": "Train the model with the penalty, or with a higher --mi_weight or a narrower vector. Then audit again.",
}


class NextStep(NamedTuple):
    text: str
    command: str | None = None

    def __str__(self) -> str:
        return f"{self.text} {self.command}" if self.command else self.text


class Opening(NamedTuple):
    """`tone` is a verdict's name."""

    title: str
    tone: str
    limit: str
    found: str
    beside: list[str]
    reasons: list[str]
    steps: list[NextStep]


def opening_of(report: AuditReport) -> Opening:
    worst, gate = report.worst, report.gate
    reasons = list(map(str, report.failures))
    if gate is None:
        titles = {"leak_found": "Leak found", "too_few_rows": "Too few rows to tell", "none_found": "No leak found"}
        title, tone, limit = titles[worst.attack.verdict], worst.attack.verdict, "No limit was set."
    else:
        title, tone = ("Failed", "leak_found") if reasons else ("Passed", "none_found")
        judged = ", by the upper end of the interval" if gate.strict else ""
        scope = " within each label" if report.beyond_label else ""
        limit = f"The limit is {gate.limit:g} points above chance{scope}{judged}."
    beside = [
        f"{finding.attribute} in {finding.model}. {line}" if len(report.findings) > 1 else line
        for finding in report.findings
        for line in verdict_caveats(finding)
    ]
    found = plain_finding(
        worst.attribute, f"{worst.model} behind masking" if report.mask else worst.model, worst.attack
    )
    return Opening(title, tone, limit, found, beside, reasons, next_steps(report))


def plain_finding(attribute: str, model: str, attack: Attack) -> str:
    leakage = attack.leakage
    average = (
        f"From {model}, an attacker gets {attribute} right {leakage.strongest.value:.0f} times in 100, "
        f"where guessing gives {leakage.chance:.0f}"
    )
    if attack.leakage.exposure and attack.leakage.exposure.share:
        return f"{average}, and is almost certain about {attack.leakage.exposure.share:.1f}% of rows."
    if leakage.is_far_below_chance:
        return f"{average}, so the opposite guess does far better."
    if attack.verdict == "leak_found":
        return f"{average}." if leakage.leaks_on_average else f"{average}, and can put its values in order."
    return f"{average}, and that difference could be luck."


def next_steps(report: AuditReport) -> list[NextStep]:
    kinds, findings = {failure.kind for failure in report.failures}, report.findings
    if report.gate is None:
        kinds = {"not_measured" if finding.leakage.obstacles else finding.verdict for finding in findings}
        if report.worst.attack.verdict == "leak_found":  # which may be an intersection's
            kinds.add("leak_found")
    steps = [NextStep(text) for kind, text in CHECKS.items() if kind in kinds]
    if kinds & {"leak", "exposure", "leak_found"}:
        steps += [*explained_by_label(report), removal(report)]
    if rare := sorted({name for finding in findings for name in finding.leakage.left_out}):
        flags = shlex.join(["--waive_class", *rare])
        steps.append(NextStep("Add rows of the classes that were left out. To go on without them, add this:", flags))
    if kinds & {"too_few_rows", "uncertain"}:
        needed = max((failure.rows_needed or 0 for failure in report.failures), default=0)
        text = f"Audit {f'about {needed:,}' if needed else 'more'} rows, with as many of the rarest class as you can."
        steps.append(NextStep(text, f"--max_rows {needed}" if needed > DEFAULT_MAX_ROWS else None))
    if report.gate is None:
        return [*steps, NextStep("To pass or fail a release, run the audit with a limit:", "--max_leakage 5")]
    if not steps and not report.gate.strict:
        steps.append(NextStep("The reading alone was judged, so a leak past the limit is not ruled out."))
    if not kinds and any(finding.attack.still_rises for finding in findings):
        steps.append(NextStep("Audit again with as many labelled rows as an attacker could get."))
    return steps or [NextStep("Nothing is needed now. Audit again whenever the model or the data changes.")]


def explained_by_label(report: AuditReport) -> list[NextStep]:
    pooled = [
        finding.task and finding.task.beyond_label for finding in report.findings if finding.verdict == "leak_found"
    ]
    limit = report.gate.limit if report.gate else 0
    is_explained = all(
        leakage and (leakage.verdict != "leak_found" or leakage.above_chance <= limit) for leakage in pooled
    )
    text = "The label explains this leak. If the vectors have to tell the label, judge only the rest:"
    return [NextStep(text, "--beyond_label")] if pooled and is_explained and not report.beyond_label else []


def removal(report: AuditReport) -> NextStep:
    failed = {failure.model for failure in report.failures if failure.kind in ("leak", "exposure")}
    model = report.worst.model if not failed or report.worst.model in failed else min(failed)
    source, findings = report.source_of(model), [finding for finding in report.findings if finding.model == model]
    origin = report.origins.get(source, Origin())
    kind = "erased" if origin.kind == "vectors" and findings[0].leakage.looks_fitted else origin.kind
    if kind in CURES:
        return NextStep(CURES[kind])
    data = [source] if kind == "encoder" else ["--vectors", "OTHER_VECTORS.npy"]
    attributes = [finding.attribute for finding in findings]
    data += ["--dataset", "OTHER_ROWS", *origin.flags, "--attribute_column", *attributes]
    text = "Fit an eraser on other labelled rows than these, and audit its output here."
    if kind == "vectors":
        text += " If an eraser made these vectors, fit it again on its inputs instead."
    return NextStep(text, shlex.join(["hf-disentangle", "train-eraser", *data, "--output_dir", "erased"]))


def worst_case(attack: Attack) -> str | None:
    if (exposure := attack.leakage.exposure) is None:
        return None
    if not exposure.share:
        return f"Worst case: no rows were shown to be exposed, though up to {exposure.high:.1f}% could be."
    ranked = sorted(exposure.by_class.items(), key=lambda pair: -pair[1])
    classes = ", ".join(f"{share:.0f}% of {listed([name])}" for name, share in ranked[:MOST_NAMED])
    if len(ranked) > MOST_NAMED:
        classes += f" and {len(ranked) - MOST_NAMED:,} more classes"
    return (
        f"Worst case: on {exposure.share:.1f}% of rows ({exposure.low:.1f} to {exposure.high:.1f}), an attacker is "
        f"right at least 9 times in 10.{f' Exposed: {classes}.' if classes else ''}"
    )


def ordering(attack: Attack) -> str | None:
    if attack.regression is None:
        return None
    value, (low, high) = attack.regression.value, attack.regression.to_json()["interval"]
    return f"As a quantity: guesses and true values have a rank correlation of {value:.2f} ({low:.2f} to {high:.2f})."


def more_rows(attack: Attack) -> str | None:
    if len(attack.curve) < 2:
        return None
    readings = ", ".join(f"{point.reading.value:.1f} from {point.fit_rows:,}" for point in attack.curve)
    if attack.still_rises:
        return f"The reading still rises with the rows to learn from ({readings}), so more would probably read more."
    trend = "so there is no sign that more would read more"
    trend = trend if attack.leakage.is_precise else "which are too few to show a trend"
    return f"By rows to learn from: {readings}, {trend}."


def beyond_the_label(finding: Finding) -> str | None:
    if (task := finding.task) is None:
        return None
    if (beyond := task.beyond_label) is None:
        return f"Beyond {task.label}: too few rows within each label to tell."
    return (
        f"Beyond {task.label}, the attackers read {with_interval(beyond.strongest)} among rows that share a label, "
        f"where chance is {beyond.chance:.1f}. The label alone gives {task.label_alone.value:.1f}."
    )


def verdict_caveats(finding: Finding) -> list[str]:
    """What changes the meaning of a verdict, and so stands beside it."""
    trend = more_rows(finding.attack) if finding.attack.still_rises else None
    return list(filter(None, [beyond_the_label(finding), trend]))


def further_lines(finding: Finding) -> list[str]:
    attack = finding.attack
    return list(filter(None, [worst_case(attack), ordering(attack), None if attack.still_rises else more_rows(attack)]))
