"""An eraser's figures and outcome in words, for the terminal, the page and the card."""

import json
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from huggingface_hub import ModelCardData

from ..erasure.neighbours import COLLAPSED
from ..results.eraser import EraserResults, Reading
from .card import TrainedRun, code, code_in_table, command_line, filled
from .terminal import joined, table
from .wording import budget_outcome, with_interval

Quoting = Callable[[str], str]


def reading_cells(reading: Reading, label: str | None, quoted: Quoting) -> dict[str, str]:
    cells = {}
    for name, own in reading.leakage.items():
        chance = f" (chance {own.chance:.1f})" if own else ""
        cells[f"Leakage of {quoted(name)}{chance}"] = with_interval(own.strongest if own else None)
    cells["Neighbours kept, within a value"] = f"{reading.neighbours:.1f}"
    cells["Neighbours kept, among all rows"] = f"{reading.all_neighbours:.1f}"
    if label:
        cells[f"Probe's balanced accuracy on {quoted(label)}"] = with_interval(reading.probe)
    return cells


def eraser_rows(results: EraserResults, quoted: Quoting = str) -> list[list[str]]:
    """A table, header first. It is empty without an audit."""
    if results.final is None:
        return []
    readings = [results.final.before, results.final.leace, *results.final.erasers]
    columns = [reading_cells(reading, results.label, quoted) for reading in readings]
    rows = zip(columns[-1], *(column.values() for column in columns), strict=True)
    return [["", *(reading.name for reading in readings)], *map(list, rows)]


def trial_rows(results: EraserResults, quoted: Quoting = str) -> list[list[str]]:
    if results.frontier is None:
        return []
    trials = sorted(results.frontier.erasers, key=lambda trial: -trial.neighbours)
    named = {"Before": results.frontier.before, "LEACE": results.frontier.leace}
    named |= {f"--width {trial.width} --strength {trial.strength:g}": trial for trial in trials}
    rows = {name: reading_cells(reading, None, quoted) for name, reading in named.items()}
    return [["", *rows["Before"]], *([name, *cells.values()] for name, cells in rows.items())]


def eraser_outcome(results: EraserResults, quoted: Quoting = str) -> list[str]:
    """A paragraph an item."""
    lines = []
    if results.final is None:
        kept = results.fitted_neighbours
        lines.append(
            f"It was not audited, so its leakage is unknown. The fitted rows keep {kept:.0f}% of their neighbours."
        )
    else:
        after, rows = results.final.erasers[0], results.final.rows
        kept = after.neighbours
        for name, own in after.leakage.items():
            if own and (before := results.final.before.leakage[name]):
                left = {"leak_found": "Some of it is left", "none_found": "No leak was shown"}.get(
                    own.verdict, "Too few rows to tell"
                )
                lines.append(
                    f"On {own.rows:,} rows that the eraser never saw, fresh attackers read {quoted(name)} at "
                    f"{own.strongest.value:.1f}%, against {before.strongest.value:.1f}% before. "
                    f"Chance is {own.chance:.1f}%. {left}."
                )
        if results.verdict and results.budget is not None:
            lines.append(budget_outcome(results.verdict, results.budget, rows, ""))
    if kept < COLLAPSED:
        lines.append(
            f"Warning: this eraser keeps only {kept:.0f}% of each row's neighbours, so search and clustering will "
            "change. For vectors that stay useful, allow more leakage or a wider output."
        )
    return lines + [f"{quoted(item.attribute or '')}: {item.text}" for item in results.advice]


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


def eraser_card(run: TrainedRun, results: EraserResults) -> str:
    flags, name = dict(run.settings), json.dumps(run.name)
    command, metadata = "train-eraser", ModelCardData(tags=["hf-disentangle", "concept-erasure"])
    example = f"from hf_disentangle import Eraser\n\nerased = Eraser.from_pretrained({name}).transform(vectors)"
    if model := flags.pop("model", None):
        command += f" {shlex.quote(model)}"
        metadata.library_name, metadata.pipeline_tag = "sentence-transformers", "sentence-similarity"
        metadata.base_model = model if "/" in model else None
        example = (
            f'from sentence_transformers import SentenceTransformer\n\nSentenceTransformer({name}).encode("Your text.")'
        )
    switches = [key for key, value in flags.items() if value is True]
    return filled(
        "eraser_card.md.jinja",
        run,
        metadata,
        results=results,
        outcome=eraser_outcome(results, code),
        rows=eraser_rows(results, code_in_table),
        trials=trial_rows(results, code_in_table),
        usage=example,
        command=command_line(command, replace(run, settings=flags), switches),
    )
