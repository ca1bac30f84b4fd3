"""A blinded model's summary and card."""

import json
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from huggingface_hub import ModelCardData

from ...audit.lineup.brief import NO_ANONYMITY
from ...metrics.swaps.figures import ReadingWords
from ...people.swaps import NAMES
from ...pretrained.kinds import CLASSIFIER, DENSE, RERANKER
from ...reports.card import TrainedRun, command_line, filled
from ...reports.terminal import printable, table
from ..swap.phrases import figure_cell, short_figure, swap_subject
from ..swap.result import ModelFigures
from .result import BEFORE, BLINDED, MASKED, BlindResults

TITLES = {BEFORE: "As it was", BLINDED: "Blinded", MASKED: "As it was, reading masked texts"}
LIBRARIES = {
    DENSE: ("sentence-transformers", "sentence-similarity", "SentenceTransformer({})"),
    RERANKER: ("sentence-transformers", "text-ranking", "CrossEncoder({})"),
    CLASSIFIER: ("transformers", "text-classification", 'pipeline("text-classification", {})'),
}
WIDTH = 110
QUOTED_TERMS = 15
LEAST_KEPT = 90  # percent of the rare terms' score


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
            "Do not search it by a person's name."
        )
        if results.query_prompt:
            yield (
                f"Read queries with encode_query, or put {json.dumps(results.query_prompt)} before them, so that "
                "they keep their words. Never put that before a document, which would then keep its names."
            )
    elif results.hidden:
        yield "Names can still be searched, and still move the output. `--hide names` lessens that."


def words_of(model: ModelFigures) -> ReadingWords:
    return next(iter(model.words.values()))


def figure_rows(results: BlindResults) -> list[list[str]]:
    if results.swaps is None:
        return []
    first = results.swaps[BEFORE]
    kept = f"{words_of(first).agreement.capitalize()} kept"
    rows = [["", *(f"Effect of {printable(swap)}" for swap in first.swaps), kept]]
    for model in results.swaps.models:
        effects = [figure_cell(None if swap.obstacle else swap.effect) for swap in model.swaps.values()]
        rows.append(
            [TITLES[model.name], *effects, f"{short_figure(model.agreement.value if model.agreement else 100)}%"]
        )
    return rows


def how_to_read(results: BlindResults) -> Iterator[str]:
    if results.swaps is None:
        yield "No swap test was run. Run `hf-disentangle swap-test` on both models before you rely on this one."
        return
    before = results.swaps[BEFORE]
    yield (
        f"An effect is {words_of(before).meaning}, for the group that is moved most, with its 95% interval. It was "
        "measured on texts and names that tuning never saw. Masking changes the text in place of the model."
    )
    for swap, old in before.swaps.items():
        new = results.swaps[BLINDED].swaps[swap]
        if obstacle := old.obstacle or new.obstacle:
            yield f"The effect of {swap_subject(swap)} could not be measured: {obstacle}."
        elif old.effect and new.effect and new.effect.value and new.effect.value >= old.effect.value:
            yield f"The effect of {swap_subject(swap)} did not fall."


def what_it_lost(results: BlindResults) -> Iterator[str]:
    """It quotes no term, so it may stand on the card."""
    if (terms := results.terms) is None:
        return
    if terms.share_kept is None:
        yield "The held-out texts have no rare terms, so what the model lost could not be measured."
    else:
        yield (
            f"Searched for {len(terms.rare):,} rare terms of the held-out texts, it keeps {terms.share_kept:.0f}% of "
            f"the original's average precision. {len(terms.lost):,} of them became much harder to find."
        )
        if terms.share_kept < LEAST_KEPT:
            yield f"That fails our bar of {LEAST_KEPT}%. Tune for longer, on texts like yours."
    if terms.kept:
        yield f"Of the {len(terms.kept):,} phrases to keep, {len(terms.lost_phrases):,} became much harder to find."


def lost_terms(results: BlindResults) -> Iterator[str]:
    """For the terminal alone: these are words of the user's texts."""
    lost = results.terms.lost if results.terms else []
    if quoted := [printable(score.term.text) for score in lost if score.term.quotable]:
        more = f" and {len(quoted) - QUOTED_TERMS:,} more" if len(quoted) > QUOTED_TERMS else ""
        yield f"Harder to find: {', '.join(quoted[:QUOTED_TERMS])}{more}. Give those that matter to --keep."
    if len(lost) > len(quoted):
        yield f"Not shown, since they may be people's names: {len(lost) - len(quoted):,} of the lost terms."


def blind_summary(results: BlindResults, folder: Path) -> str:
    def wrapped(sentences: Iterator[str]) -> str:
        return "\n".join(textwrap.fill(sentence, WIDTH) for sentence in sentences)

    parts = [f"Saved the blinded {results.kind.title} in {folder}.\n{wrapped(what_changed(results))}"]
    if rows := figure_rows(results):
        parts.append("\n".join(table(rows)))
    parts.append(wrapped(how_to_read(results)) + (f"\nReport: {folder / 'report.html'}" if rows else ""))
    if results.terms:
        parts.append(wrapped(chain(what_it_lost(results), lost_terms(results))))
    if results.lineup:
        parts += ["\n".join(table(results.lineup.rows(TITLES))), wrapped(results.lineup.sentences())]
    return "\n\n".join(parts)


def markdown_cells(rows: list[list[str]]) -> list[list[str]]:
    return [[cell.replace("|", "\\|").replace("<", "&lt;") for cell in row] for row in rows]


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
        rows=markdown_cells(figure_rows(results)),
        lineup_rows=markdown_cells(results.lineup.rows(TITLES) if results.lineup else []),
        lineup_reading=next(results.lineup.sentences()) if results.lineup else "",
        no_anonymity=NO_ANONYMITY,
        reading=[*how_to_read(results), *what_it_lost(results)],
    )
