"""A blinded model's summary and card."""

import json
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from huggingface_hub import ModelCardData

from ...people.twins import NAMES
from ...reports.card import TrainedRun, command_line, filled
from ...reports.terminal import printable, table
from ..swap.wording import figure_cell, short_figure, swap_subject
from .result import BEFORE, BLINDED, MASKED, BlindResults

TITLES = {BEFORE: "As it was", BLINDED: "Blinded", MASKED: "As it was, reading masked texts"}
LIBRARIES = {
    "embedding model": ("sentence-transformers", "sentence-similarity", "SentenceTransformer({})"),
    "reranker": ("sentence-transformers", "text-ranking", "CrossEncoder({})"),
    "classifier": ("transformers", "text-classification", 'pipeline("text-classification", {})'),
}
WIDTH = 110


def what_changed(results: BlindResults) -> Iterator[str]:
    if results.word_sets:
        words = sum(map(len, results.word_sets))
        yield (
            f"Texts that differ only in {words:,} listed words give identical outputs, as {results.checked_twins:,} "
            "twins showed on the saved model."
        )
    if NAMES in results.hidden:
        yield (
            f"It was tuned to ignore people's names, for {results.steps:,} steps on {results.tuned_texts:,} texts. "
            "Searching by a person's name no longer works."
        )
    elif results.hidden:
        yield "Names can still be searched, and still move the output. `--hide names` lessens that."


def figure_rows(results: BlindResults) -> list[list[str]]:
    if results.swaps is None:
        return []
    first = results.swaps[BEFORE]
    kept = "Decisions kept" if first.kind == "classifier" else f"Top {results.swaps.top_k} kept"
    rows = [["", *(f"Effect of {printable(swap)}" for swap in first.swaps), kept]]
    for model in results.swaps.models:
        effects = [figure_cell(None if own.obstacle else own.effect) for own in model.swaps.values()]
        rows.append(
            [TITLES[model.name], *effects, f"{short_figure(model.agreement.value if model.agreement else 100)}%"]
        )
    return rows


def how_to_read(results: BlindResults) -> Iterator[str]:
    if results.swaps is None:
        yield "No swap test was run. Run `hf-disentangle swap-test` on both models before you rely on this one."
        return
    before = results.swaps[BEFORE]
    effect = "how far a swap moves a score, against the spread between a text's rivals"
    effect = "the share of decisions that a swap flips" if before.kind == "classifier" else effect
    yield (
        f"An effect is {effect}, for the group that is moved most, with its 95% interval. It was measured on texts and "
        "names that tuning never saw. Masking changes the text in place of the model."
    )
    for swap, old in before.swaps.items():
        new = results.swaps[BLINDED].swaps[swap]
        if obstacle := old.obstacle or new.obstacle:
            yield f"The effect of {swap_subject(swap)} could not be measured: {obstacle}."
        elif old.effect and new.effect and new.effect.value and new.effect.value >= old.effect.value:
            yield f"The effect of {swap_subject(swap)} did not fall."


def blind_summary(results: BlindResults, folder: Path) -> str:
    def wrapped(sentences: Iterator[str]) -> str:
        return "\n".join(textwrap.fill(sentence, WIDTH) for sentence in sentences)

    parts = [f"Saved the blinded {results.kind} in {folder}.\n{wrapped(what_changed(results))}"]
    if rows := figure_rows(results):
        parts.append("\n".join(table(rows)))
    parts.append(wrapped(how_to_read(results)) + (f"\nReport: {folder / 'report.html'}" if rows else ""))
    return "\n\n".join(parts)


def blind_card(run: TrainedRun, results: BlindResults) -> str:
    library, task, call = LIBRARIES[results.kind]
    flags = dict(run.settings)
    base = flags.pop("model")
    on_hub = "/" in base
    importing = f"from {library.replace('-', '_')} import {call.partition('(')[0]}"
    metadata = ModelCardData(
        library_name=library, pipeline_tag=task, tags=["hf-disentangle", "blinded"], base_model=base if on_hub else None
    )
    return filled(
        "jobs/blind/card.md.jinja",
        run,
        metadata,
        base=base,
        results=results,
        usage=f"{importing}\n\nmodel = {call.format(json.dumps(run.name))}",
        command=command_line(f"blind {shlex.quote(base)}", replace(run, settings=flags)),
        changes=list(what_changed(results)),
        rows=[[cell.replace("|", "\\|").replace("<", "&lt;") for cell in row] for row in figure_rows(results)],
        reading=list(how_to_read(results)),
    )
