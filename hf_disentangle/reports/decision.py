"""What the person who signs off reads first: the decision, what was found, and what to do next."""

import math
import shlex
from pathlib import Path
from typing import NamedTuple

from ..audit.finding import Finding
from ..audit.leakage import Attack
from ..erasure.stored import ERASER_CONFIG
from ..errors import listed
from ..results.audit import AuditReport

MOST_NAMED = 12


class NextStep(NamedTuple):
    text: str
    command: str | None = None


class Opening(NamedTuple):
    """`tone` is a verdict's name."""

    title: str
    tone: str
    limit: str
    found: str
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
        limit = f"The limit is {gate.limit:g} points above chance{judged}."
    return Opening(
        title, tone, limit, plain_finding(worst.attribute, worst.model, worst.attack), reasons, next_steps(report)
    )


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
    kinds = {failure.kind for failure in report.failures}
    if report.gate is None:
        kinds = {"leak_found": {"leak"}, "too_few_rows": {"too_few_rows"}, "none_found": set()}[
            report.worst.attack.verdict
        ]
    steps = []
    if kinds & {"leak", "exposure"}:
        steps.append(removal(report))
    if "below_chance" in kinds:
        steps.append(
            NextStep("Check that the labels are in the vectors' order, and that no eraser was fitted on these rows.")
        )
    if rare := sorted({name for finding in report.findings for name in finding.leakage.left_out}):
        flags = shlex.join(["--waive_class", *rare])
        steps.append(NextStep("Add rows of the classes that were left out. To go on without them, add this:", flags))
    if kinds & {"too_few_rows", "uncertain"}:
        steps.append(NextStep("Audit more rows, above all of the rarest class. A few thousand give a clear answer."))
    if report.gate is None:
        steps.append(NextStep("To pass or fail a release, run the audit with a limit:", "--max_leakage 5"))
    return steps or [NextStep("Nothing is needed now. Audit again whenever the model or the data changes.")]


def removal(report: AuditReport) -> NextStep:
    failed = {failure.model for failure in report.failures if failure.kind in ("leak", "exposure")}
    model = report.worst.model if not failed or report.worst.model in failed else min(failed)
    own = [finding for finding in report.findings if finding.model == model]
    if "word_ngrams" in own[0].attack.attackers:
        return NextStep("Rewrite or remove what gives it away, beginning with the telling words. Then audit again.")
    if Path(model, ERASER_CONFIG).is_file():
        return NextStep("Fit the eraser again, on more labelled rows or with a higher --strength. Then audit it again.")
    is_model = model in report.provenance.models
    source = [model] if is_model else ["--vectors", model if Path(model).suffix == ".npy" else "YOUR_VECTORS.npy"]
    columns = [finding.attribute for finding in own]
    data = [*(report.data_flags or ["--dataset", "YOUR_DATA"]), "--attribute_column", *columns]
    command = shlex.join(["hf-disentangle", "train-eraser", *source, *data, "--output_dir", "erased"])
    return NextStep("Take it out of the vectors. This command ends by auditing what is left:", command)


def worst_case(attack: Attack) -> str | None:
    if (exposure := attack.leakage.exposure) is None:
        return None
    if not exposure.share:
        return f"Worst case: no rows were shown to be exposed, though up to {exposure.high:.1f}% could be."
    ranked = sorted(exposure.by_class.items(), key=lambda pair: -pair[1])
    classes = ", ".join(f"{share:.0f}% of {listed([name])}" for name, share in ranked[:MOST_NAMED])
    classes += f" and {len(ranked) - MOST_NAMED:,} more classes" * (len(ranked) > MOST_NAMED)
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
    first, *_, last = (point.reading for point in attack.curve)
    if not attack.leakage.is_precise:
        outlook = "which are too few to show a trend"
    elif last.value - first.value > max(1.0, 0.75 * math.hypot(first.margin, last.margin)):
        outlook = "so more rows would probably read more"
    else:
        outlook = "so there is no sign that more would read more"
    return f"By rows to learn from: {readings}, {outlook}."


def further_lines(finding: Finding) -> list[str]:
    return [line for say in (worst_case, ordering, more_rows) if (line := say(finding.attack))]
