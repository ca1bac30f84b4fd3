"""What we say of a rewriter and its scores, in the terminal and in its card."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...audit.wording import information, leakage_verdict
from ...models.rewrite_status import STATUSES, StatusLimits
from ...reports.card import TrainedRun, command_line, render, usage
from ...reports.terminal import joined, table
from .result import RewriteScores, StyleResults, StyleScores

MOST_NAMED_LINES = 100  # for each reason
SCORES = {
    "style_accuracy": ("Style accuracy", ".1f"),
    "content_bleu": ("BLEU with input", ".1f"),
    "reference_bleu": ("BLEU with references", ".1f"),
    "content_cosine": ("Content cosine", ".3f"),
    "log_perplexity": ("Log-perplexity", ".2f"),
    "unchanged": ("Unchanged %", ".1f"),
}


def score_cells(scores: RewriteScores) -> dict[str, str]:
    """By title. A score that was asked for and could not be given is a dash."""
    stored = scores.to_json()
    return {
        title: "-" if stored[key] is None else format(stored[key], spec)
        for key, (title, spec) in SCORES.items()
        if key in stored
    }


def status_counts(scores: StyleScores) -> str:
    return f"By the model's own check: {', '.join(f'{count:,} {name}' for name, count in scores.statuses.items())}."


def rewrite_summary(counts: Mapping[str, int], failed: Mapping[str, Sequence[int]]) -> str:
    """`failed` has the output's line numbers, by reason."""
    lines = [f"{', '.join(f'{counts[status]:,} {status}' for status in STATUSES)}."]
    for reason, numbers in failed.items():
        more = f" and {len(numbers) - MOST_NAMED_LINES:,} more" if numbers[MOST_NAMED_LINES:] else ""
        named = ", ".join(map(str, numbers[:MOST_NAMED_LINES]))
        lines.append(f"Failed on line{'s' if len(numbers) > 1 else ''} {named}{more}: {reason}.")
    advice = "Every row was written. Add --jsonl to mark each with its status, or --accept_failed to exit with 0."
    return "\n".join([*lines, advice] if failed else lines)


def style_verdict(scores: StyleScores) -> str:
    if scores.attack is None:
        return f"Too few rows to tell: no attacker can be fitted on {scores.rows:,} rows."
    return leakage_verdict(scores.attack.leakage)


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
        parts += ["Sample rewrites:", *samples, "", score_table(tasks), "", status_counts(scores)]
        if scores.was_attacked:
            parts.append(f"The attribute in z. {style_verdict(scores)}")
        if attack := scores.attack:
            if attack.token_attacker_accuracy is not None:
                parts.append(f"From the maximum of the token states, they read {attack.token_attacker_accuracy:.1f}%.")
            parts.append(information(attack.information_lower_bound, attack.health))
    return "\n".join([*parts, f"Saved the model and its card in {folder}."])


def calibration_summary(folder: str, limits: StatusLimits, merits: tuple[float, float] | None) -> str:
    """`merits` are those of an editor's chosen rewrites, before and after its ranking was fitted."""
    lines = [
        f"A text now counts as in its style above log-odds of {limits.log_odds:g}, with no word over "
        f"{limits.leftover:g} for another. A rewrite may lose or invent {limits.drift:g} content words.",
        "Fluency is not checked, since the model has no backbone that fills in masked words."
        if limits.surprise is None
        else f"An edit may surprise the backbone by {limits.surprise:g} nats.",
        f"Saved in {folder}/config.json.",
    ]
    if merits:
        outcome = "The new weights are saved" if merits[1] > merits[0] else "The old weights stay"
        lines.insert(0, f"Merit of the chosen rewrites: {merits[0]:.3f} before, {merits[1]:.3f} after. {outcome}.")
    return "\n".join(lines)


def style_card(run: TrainedRun, results: StyleResults, summary: str, limits: str) -> str:
    """`summary` and `limits` are Markdown, about the kind of model."""
    stored, scores = results.to_json(), results.scores
    titles = {key: title for key, (title, _) in SCORES.items()}
    titles |= {"attacker_accuracy": "Attacker's balanced accuracy on z", "eval_loss": "Validation loss"}
    return render(
        "jobs/style/card.md.jinja",
        run,
        "text-generation",
        "style-transfer",
        {key: (title, stored.get(key)) for key, title in titles.items()},
        training=results.training,
        scores=scores,
        provenance=str(results.provenance),
        summary=summary,
        limits=limits,
        score_cells=score_cells,
        status_counts=status_counts,
        verdict=style_verdict,
        information=information,
        usage=usage(run.name, "style-transfer", f'"Your text.", to={json.dumps(run.config.written_styles[-1])}'),
        command=command_line("train-style", run),
    )
