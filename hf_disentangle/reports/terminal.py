from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .wording import GAPS, SCORES, budget_verdict, fair_rows, information, run_verdict, verdict, with_interval


def printable(text: str) -> str:
    """Users' text may hold escape codes, which a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]


def joined(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))


def score_table(systems: Mapping[str, Mapping[str, Any]]) -> str:
    first = next(iter(systems.values()))
    keys = [key for key in SCORES if key in first]
    rows = [
        [name, *("-" if scores[key] is None else format(scores[key], SCORES[key][1]) for key in keys)]
        for name, scores in systems.items()
    ]
    lines = [*table([["", *(SCORES[key][0] for key in keys)], *rows]), f"BLEU with input: {first['bleu_signature']}"]
    if "reference_bleu_signature" in first:
        lines.append(f"BLEU with references: {first['reference_bleu_signature']}")
    return joined(lines)


def style_summary(folder: Path, samples: Sequence[Sequence[str]], results: Mapping[str, Any]) -> str:
    parts = [joined([f"  {source[:300]}", f"    → {target}: {rewrite[:300]}"]) for source, target, rewrite in samples]
    if "style_accuracy" in results:
        parts = ["Sample rewrites:", *parts, ""]
        tasks = {f"{results['scored_rows']:,} {results['scored_split']} rows": results}
        tasks |= {"The same, in their own style": results["conditional"]} if "conditional" in results else {}
        parts += [score_table(tasks), ""]
        parts += [f"The attribute in z. {run_verdict(results)}"]
    if "token_attacker_accuracy" in results:
        parts.append(f"From the maximum of the token states, they read {results['token_attacker_accuracy']:.1f}%.")
    if "mutual_information" in results:
        parts.append(information(results))
    return "\n".join([*parts, f"Saved the model and its card in {folder}."])


def audit_summary(report: Mapping[str, Any]) -> str:
    lines = []
    for result in report["results"]:
        attackers = ", ".join(f"{name} {figures['leakage']:.1f}" for name, figures in result["attackers"].items())
        details = [verdict(result), f"By attacker: {attackers}.", information(result)]
        if task := result.get("task"):
            within = (
                f"{name} {part['leakage']:.1f}" if "leakage" in part else f"{name} (too few rows)"
                for name, part in task["within_label"].items()
            )
            worst = task["worst_group"]
            probe = " (by a linear probe)" if task["predictions"] == "linear_probe" else ""
            details += [
                f"{task['label']} alone gives {task['label_alone']['leakage']:.1f}. Within it: {', '.join(within)}.",
                f"Task accuracy{probe}: {task['accuracy']:.1f}; worst group, {worst['name']}: {worst['accuracy']:.1f}.",
                *(f"{GAPS[kind]}: {with_interval(gap['gap'], gap['interval'])}." for kind, gap in task["gaps"].items()),
            ]
        lines += [f"{result['attribute']} in {result['model']}", *(f"  {line}" for line in details + result["notes"])]
    return joined(lines + report["notes"])


def fair_summary(folder: Path, results: Mapping[str, Any]) -> str:
    lines = [f"z has {results['latent_size']} dimensions. Validation accuracy: {results['eval_accuracy']:.1f}."]
    if "attributes" in results:
        lines += [f"On {results['scored_rows']:,} {results['scored_split']} rows:", *table(fair_rows(results))]
        lines += [": ".join(item.values()) for item in results["advice"]]
    if "verdict" in results:
        lines.append(budget_verdict(results))
    return joined([*lines, f"Saved the model and its card in {folder}."])
