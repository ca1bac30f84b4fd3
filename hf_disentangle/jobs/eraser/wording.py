"""An eraser's figures and outcome in words, for the terminal, the page and the card."""

import json
import shlex
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from huggingface_hub import ModelCardData

from ...audit.page import audit_page
from ...audit.wording import budget_outcome, with_interval
from ...data.attribute import Attribute
from ...erasure.content import entangled_warning
from ...erasure.frontier import effective_rows, leakage_floor, rows_for_floor
from ...erasure.neighbours import COLLAPSED
from ...files.model_files import PAGE_FILE
from ...reports.card import Quoting, TrainedRun, code, code_in_table, command_line, filled
from ...reports.terminal import joined, table
from ..fair.result import Advice
from .result import BEFORE, LEACE, Comparison, EraserResults, Reading

WORTH_EXPLAINING = 5.0  # points above chance, when no budget says how many matter
LEFT = {"leak_found": "Some of it is left", "none_found": "No leak was shown", "too_few_rows": "Too few rows to tell"}


WITHIN_A_VALUE = "Neighbours kept, within a value"


def reading_cells(reading: Reading, label: str | None, quoted: Quoting) -> dict[str, str]:
    cells = {}
    for name, leakage in reading.leakage.items():
        chance = f" (chance {leakage.chance:.1f})" if leakage else ""
        for side, readings in reading.sides.items():
            title = f"Leakage of {quoted(name)}{f', {side}' if side else ''}{chance}"
            cells[title] = with_interval(one.strongest if (one := readings[name]) else None)
        if label and reading.beyond_label:
            beyond = reading.beyond_label[name]
            cells[f"{quoted(name)} within each {quoted(label)}"] = with_interval(beyond.strongest if beyond else None)
    cells[WITHIN_A_VALUE] = f"{reading.neighbours:.1f}"
    cells["Neighbours kept, among all rows"] = f"{reading.all_neighbours:.1f}"
    if label:
        cells[f"Probe's balanced accuracy on {quoted(label)}"] = with_interval(reading.probe)
    return cells


def cells_of_all(readings: list[Reading], label: str | None, quoted: Quoting) -> list[dict[str, str]]:
    """Where no value has rows enough, neighbours were sought among all rows alone."""
    cells = [reading_cells(reading, label, quoted) for reading in readings]
    if all(reading.neighbours == reading.all_neighbours for reading in readings):
        for each in cells:
            del each[WITHIN_A_VALUE]
    return cells


def eraser_rows(results: EraserResults, quoted: Quoting = str) -> list[list[str]]:
    """A table, header first. It is empty without an audit."""
    if results.final is None:
        return []
    readings = [results.final.before, results.passed_over or results.final.leace, *results.final.erasers]
    columns = cells_of_all(readings, results.label, quoted)
    rows = zip(columns[-1], *(column.values() for column in columns), strict=True)
    return [["", *(reading.name for reading in readings)], *map(list, rows)]


def trial_rows(results: EraserResults, quoted: Quoting = str) -> list[list[str]]:
    if results.frontier is None:
        return []
    trials = sorted(results.frontier.erasers, key=lambda trial: -trial.neighbours)
    named = {BEFORE: results.frontier.before, LEACE: results.frontier.leace}
    named |= {
        f"--width {trial.width} --strength {trial.settings.strength:g}": trial for trial in trials if trial.settings
    }
    rows = dict(zip(named, cells_of_all(list(named.values()), results.label, quoted), strict=True))
    return [["", *rows[BEFORE]], *([name, *cells.values()] for name, cells in rows.items())]


def eraser_outcome(results: EraserResults, quoted: Quoting = str) -> list[str]:
    """A paragraph an item."""
    kept = results.after.neighbours if results.after else results.fitted_neighbours
    lines = [*leakage_lines(results, quoted), *budget_lines(results, quoted)]
    if kept < COLLAPSED:
        lines.append(
            f"Warning: this eraser keeps only {kept:.0f}% of each row's neighbours, so search and clustering will "
            "change. For vectors that stay useful, allow more leakage or a wider output."
        )
    advice = [f"{quoted(item.attribute or '')}: {item.text}" for item in results.advice]
    return [*lines, *method_lines(results, quoted), *advice]


def leakage_lines(results: EraserResults, quoted: Quoting) -> Iterator[str]:
    if results.final is None:
        kept = results.fitted_neighbours
        yield f"It was not audited, so its leakage is unknown. The fitted rows keep {kept:.0f}% of their neighbours."
        return
    before, after = results.final.before, results.final.erasers[0]
    for name, leakage in after.leakage.items():
        if not leakage or not (was := before.leakage[name]):
            continue
        line = (
            f"On {leakage.rows:,} rows that the eraser never saw, fresh attackers read {quoted(name)} at "
            f"{leakage.strongest.value:.1f}%, against {was.strongest.value:.1f}% before. "
            f"Chance is {leakage.chance:.1f}%."
        )
        if (beyond := after.beyond_label.get(name)) and (was := before.beyond_label[name]):
            leakage = beyond
            line += (
                f" Within each {quoted(results.label or '')} they read it at {leakage.strongest.value:.1f}%, against "
                f"{was.strongest.value:.1f}% before."
            )
        yield f"{line} {LEFT[leakage.verdict]}{' there' if beyond else ''}."


def budget_lines(results: EraserResults, quoted: Quoting) -> Iterator[str]:
    budget, after = results.budget, results.after
    if not (budget and after and results.final):
        return
    judged = " It was judged within each label." if budget.beyond_label else ""
    yield budget_outcome(budget.verdict(after), budget.gate.limit, results.final.rows, "") + judged
    for failure in budget.decide(after).failures:
        reason = failure.reason if quoted is str else quoted(failure.reason)  # it may name the user's classes
        yield str(failure._replace(attribute=quoted(failure.attribute), reason=reason))
    if after.neighbours < budget.min_neighbours:
        yield f"It keeps {after.neighbours:.0f}% of the neighbours, and --min_neighbours is {budget.min_neighbours:g}."


def method_lines(results: EraserResults, quoted: Quoting) -> Iterator[str]:
    if results.is_packed:
        yield "The vectors were read as packed bits, and unpacked. If they are numbers, pass --no_packed_bits."
    if results.label:
        yield f"Only what {quoted(results.label)} does not explain was erased. The rest can still be read."
    if results.sides:
        yield f"The encoder reads a text in several ways ({', '.join(results.sides)}). The one eraser fits them all."
    if results.passed_over:
        within = f" within each {quoted(results.label)}" if results.label and results.passed_over.beyond_label else ""
        yield f"On these rows LEACE leaked less than the network{within} and kept more neighbours, so LEACE was saved."
    elif results.is_chosen and results.settings.method == "leace":
        yield "LEACE served the budget best in the search, so it was saved in place of the network."
    if results.settings.method == "projection":
        yield (
            "This projection may be applied to queries alone, against an index of the encoder's own vectors. The "
            "index then still holds the attribute, and the figures here are not those of the index."
        )


def content_advice(shares: dict[str, float]) -> list[Advice]:
    return [Advice(entangled_warning(share, "--label_column"), name) for name, share in shares.items()]


def leace_advice(attribute: str, in_leace: float, in_network: float) -> Advice:
    return Advice(
        "LEACE looks better only because the held-out rows are few. Attackers that also learn from the fitted rows "
        f"read {in_leace:.1f}% after LEACE, and {in_network:.1f}% after this eraser.",
        attribute,
    )


def erasure_advice(final: Comparison, fitted: list[Attribute], budget: float | None) -> list[Advice]:
    """Why some leakage is left. What a label explains was meant to stay."""
    after, advice = final.erasers[0], []
    limit = WORTH_EXPLAINING if budget is None else budget
    for attribute in fitted:
        leakage = (after.beyond_label or after.leakage)[attribute.name]
        if leakage is None or leakage.verdict == "too_few_rows":
            advice.append(Advice("Too few rows are held out to tell how much is left. Label more.", attribute.name))
            continue
        if leakage.above_chance <= limit:
            continue
        rows = effective_rows(attribute)
        floor = leakage_floor(after.width, rows)
        if leakage.above_chance > 2 * floor:
            cause = (
                "A linear eraser leaves what is not linear, and attackers read that."
                if after.settings and after.settings.method != "network"
                else "It is much of what these texts say, so texts that are alike share it, and it cannot go while "
                "they stay neighbours."
            )
            advice.append(Advice(f"{cause} Treat the vectors as still holding it.", attribute.name))
        if floor > limit or leakage.above_chance <= 2 * floor:
            labelled, aim = int(attribute.known.sum()), max(1.0, min(limit, floor * 0.7))
            needed = round(rows_for_floor(after.width, aim) * labelled / rows, -2)
            cause = (
                f"Too few rows: the error in what {labelled:,} labelled rows show of it can alone leave about "
                f"{floor:.0f} points above chance at this width. "
                f"About {needed:,.0f} rows would bring that to {aim:.0f}."
            )
            advice.append(Advice(cause, attribute.name))
    return advice


def eraser_summary(folder: Path, results: EraserResults) -> str:
    lines = []
    for text, *neighbours in results.examples:
        lines.append(f"Nearest to: {text[:150]}")
        for title, texts in zip(("before", "after"), neighbours, strict=True):
            lines += [f"  {title:<7}{other[:110]}" for other in texts[:2]]
    for rows in (trial_rows(results), eraser_rows(results)):
        lines += ["", *table(rows)] if rows else []
    lines += ["", *eraser_outcome(results), f"Saved the eraser, of {results.width} dimensions, in {folder}."]
    if (folder / PAGE_FILE).is_file():
        lines.append(f"Report: {folder / PAGE_FILE}")
    return joined([*lines, str(results.provenance)]).lstrip("\n")


def eraser_page(results: EraserResults, plot: bytes) -> str:
    """The audit's page, with what the eraser kept."""
    assert results.audit is not None
    tables = {"rows": eraser_rows(results), "trials": trial_rows(results), "outcome": eraser_outcome(results)}
    picture = b64encode(plot).decode()
    return audit_page(results.audit, "jobs/eraser/page.html.jinja", results=results, plot=picture, **tables)


def eraser_card(run: TrainedRun, results: EraserResults) -> str:
    flags, name = dict(run.settings), json.dumps(run.name)
    command, metadata = "train-eraser", ModelCardData(tags=["hf-disentangle", "concept-erasure"])
    example = f"from hf_disentangle import Eraser\n\nerased = Eraser.from_pretrained({name}).transform(vectors)"
    if model := flags.pop("model", None):
        command += f" {shlex.quote(model)}"
        metadata.library_name, metadata.pipeline_tag = "sentence-transformers", "sentence-similarity"
        metadata.base_model = model if "/" in model else None
        example = "from sentence_transformers import SentenceTransformer\n\n"
        example += f'SentenceTransformer({name}).encode("Your text.")'
    switches = [key for key, value in flags.items() if value is True]
    return filled(
        "jobs/eraser/card.md.jinja",
        run,
        metadata,
        results=results,
        outcome=eraser_outcome(results, code),
        rows=eraser_rows(results, code_in_table),
        trials=trial_rows(results, code_in_table),
        usage=example,
        command=command_line(command, replace(run, settings=flags), switches),
    )
