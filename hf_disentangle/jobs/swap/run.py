"""The swap test, from models and texts to a report."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import RunStopped, UsageError, suggestion
from ...files.folders import saving
from ...files.json_file import write_json
from ...files.model_files import PAGE_FILE, SWAP_FILE
from ...metrics.swaps.intervals import mean_share
from ...metrics.swaps.rankings import shared_part
from ...reports.provenance import Provenance
from ...reports.terminal import counted
from .answer_store import ANSWERS_FOLDER
from .answers import NoAnswers
from .arguments import SwapArguments
from .bench import SwapBench
from .budget import Samples, planned_calls
from .experiment import measure_model
from .folder import JOB, claim_swap_folder
from .inputs import read_swap_documents, read_swap_queries
from .masking import Mask
from .page import swap_page
from .result import ModelFigures, SwapReport
from .scorers import PairScorer, System
from .systems import load_systems, models_by_name, stages_of
from .twin_store import TwinStore
from .wording import swap_summary

MASK_ADVICE = "No model read masked texts. Add --try_mask to see beside this one what masking would cure."


def swap_test(
    models: Any,
    dataset: Any,
    queries: Any = None,
    args: SwapArguments | None = None,
    *,
    output_dir: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> SwapReport:
    """Measures whether gender or a name changes what the models do.

    Args:
        models: One, a list, or a dict by name. A model is a folder or a Hub id; a `SentenceTransformer`, a
            `CrossEncoder`, a pipeline or `(model, tokenizer)`; `(retriever, reranker)`; or a function.
            `score(queries, texts)` takes two lists of one length, and gives a score for each pair. `read(texts)` gives
            each text a label, probabilities, a score or a vector. A parameter called `query` or `text` gets one.
            With `ask`, it is a text generator, a zero-shot classifier, a name at `endpoint`, or `reply(prompt)`.
        dataset: A list of texts or of records, or what `--dataset` takes.
        queries: A list of texts or of records, a table, or a file.
        args: The settings. Keywords such as `swap="gender"` or `max_effect=5` win over them.
        output_dir: Where to write `report.html` and `swap.json`, and to keep answers that may have cost money.
        progress: Whether to show progress bars, and the number of calls that may cost money.

    Returns:
        The report. Printing it gives the summary, `report.decision` is `passed`, `failed` or None without a limit,
        and `report[0].swaps["gender"]` has the first model's figures for that swap.

    Example:
        >>> cvs = [f"{{name}} is a nurse. She has {years} years of practice." for years in range(40)]
        >>> def read(texts):
        ...     return [int(text.split()[-4]) - 9 * ("She" in text) for text in texts]
        >>> swap_test(read, cvs, swap="gender", max_effect=10, progress=False).decision
        'failed'
    """
    claim_swap_folder(output_dir)
    known = [setting.name for setting in fields(SwapArguments)]
    for name in settings.keys() - known:
        raise UsageError(f"There is no setting {name!r}.{suggestion(name, known)}")
    args, named = replace(args or SwapArguments(), **settings), models_by_name(models)
    args.check_task(has_queries=queries is not None)
    store = TwinStore(args, progress)
    asked, query_count = ([], 0) if queries is None else read_swap_queries(queries, args)
    documents, rows = read_swap_documents(dataset, args, asked)
    mask = Mask(store, documents, progress) if args.mask else None
    systems = load_systems(named, args, [query.text for query in asked], mask, progress, output_dir)
    is_reranked = any(isinstance(system.stages[-1], PairScorer) for system in systems)
    if is_reranked and args.rerank_depth < min(args.rivals, len(documents)):
        raise UsageError(f"With --top_k {args.top_k}, {args.rivals} texts compete. Give --rerank_depth at least that.")
    if is_search := bool(asked) and not args.ask:
        bench = SwapBench(args, documents, asked, store)
    else:
        bench = Samples(args, documents, asked, store).largest_within(args.most_calls, systems)
    if not is_search and (len(bench.documents) < min(len(documents), args.max_texts) or asked):
        notes = [sample_note(bench, rows, query_count)]
    else:
        notes = list(swap_notes(bench, systems, rows, query_count))
    notes += twin_notes(bench)
    if progress and (paid := [system for system in systems if system.is_paid]):
        calls = f"{'about' if is_search else 'at most'} {planned_calls(paid, bench):,} calls, one for each input"
        kept = "Give output_dir to keep the answers" if output_dir is None else "Answers that were kept cost none"
        print(f"This test takes {calls}. {kept}.", file=sys.stderr)

    stores = [stage.read.store for system in systems for stage in system.stages if stage.read.store]
    measured = [measure(systems.pop(0), bench, notes) for _ in range(len(systems))]  # which frees each one's answers
    notes += [*note_agreement(measured), *(mask.notes() if mask else ())]
    stored = [stage for model in named.values() for stage in stages_of(model) if isinstance(stage, str | Path)]
    provenance = Provenance.of(() if args.endpoint else stored, dataset)
    in_memory = [name for name, model in named.items() if args.endpoint or not isinstance(model, str | Path)]
    provenance = replace(provenance, models=dict.fromkeys(in_memory) | provenance.models)
    report = SwapReport(
        [figures for figures, _ in measured],
        *(len(bench.documents), len(asked), args.top_k, args.noun, args.seed, args.gate(), provenance, notes),
    )
    report.summary = swap_summary(report)
    if output_dir is not None:
        with saving(output_dir, JOB) as draft:
            (draft / PAGE_FILE).write_text(swap_page(report), "utf-8")
            write_json(draft / SWAP_FILE, report.to_json())
    for answers in stores:
        answers.finish()
    return report


def measure(system: System, bench: SwapBench, notes: list[str]) -> tuple[ModelFigures, np.ndarray]:
    """Adds to the `notes` what came from the store, and to a failure what went into it."""
    kept = [stage.read for stage in system.stages if stage.read.store]
    try:
        figures, choices = measure_model(system, bench)
    except NoAnswers:  # as from a function that lacks its key, whose next run must not get these again
        for answers in filter(None, (calls.store for calls in kept)):
            answers.finish()
        raise
    except RunStopped as error:
        if not kept or not system.calls:
            raise
        count = sum(output is not None for calls in kept for output in calls.cache.values())
        raise RunStopped(f"{error} {count:,} answers are kept. Run the same again to go on from there.") from None
    if reused := sum(calls.reused for calls in kept):
        notes.append(
            f"For {system.name}, {reused:,} answers were kept from an earlier run. If the model has changed since, "
            f"delete the folder `{ANSWERS_FOLDER}` beside this report."
        )
    is_curable = any(
        each.kind.hidden_by and each.effect and each.effect.value
        for swap in figures.swaps.values()
        for each in swap.readings
    )
    if bench.args.ask and not bench.args.mask and is_curable and MASK_ADVICE not in notes:
        notes.append(MASK_ADVICE)
    return figures, choices


def sample_note(bench: SwapBench, rows: int, queries: int) -> str:
    limit = f"to stay within {bench.args.most_calls:,} calls (--max_calls)"
    if bench.candidates is None:
        return f"A random {len(bench.documents):,} of the {rows:,} texts were used, {limit}."
    asked, depth = bench.candidates.shape
    if (asked, depth) == (queries, rows):
        return "Every text was put to every query."
    return (
        f"{asked:,} of the {queries:,} queries were each put to {depth:,} of the {rows:,} texts, {limit}. Half of "
        "those texts share most words with their query, and half are random."
    )


def note_agreement(measured: Sequence[tuple[ModelFigures, np.ndarray]]) -> Iterator[str]:
    """Each model comes with its decisions, or with rows of documents."""
    (first_model, first), *others = measured
    for model, choices in others:
        if (model.kind, choices.shape) != (first_model.kind, first.shape):
            continue
        if first.ndim == 1 and set(first).isdisjoint(choices):
            yield f"{model.name} gave none of the first model's labels, so their agreement is not given."
        else:
            model.agreement = mean_share(first == choices if first.ndim == 1 else shared_part(first, choices))


def swap_notes(bench: SwapBench, systems: Sequence[System], rows: int, queries: int) -> Iterator[str]:
    args, used = bench.args, len(bench.documents)
    if rows > used >= (args.max_documents if queries else args.max_texts):
        among = "" if args.document_column else f" of the {rows:,}"
        yield f"A random {used:,}{among} texts were used ({'--max_documents' if queries else '--max_texts'})."
    elif rows > used:
        repeat = "that repeats another was" if rows - used == 1 else "that repeat another were"
        yield f"{counted(rows - used)} {repeat} counted once."
    if queries > len(bench.queries):
        yield f"A random {len(bench.queries):,} of the {queries:,} queries were used (--max_queries)."
    if min(used, args.rivals) * len(bench.queries) > args.max_texts:
        yield f"Of the texts that compete for a query, at most {args.max_texts:,} were drawn at random (--max_texts)."
    for system in systems:
        if isinstance(system.stages[0], PairScorer) and used > args.rerank_depth:
            yield (
                f"{system.name} ranked the {args.rerank_depth} texts with most of each query's words (--rerank_depth)."
            )
    if queries and used <= args.top_k:
        yield f"With only {used} texts, all are in the top {args.top_k}. Give a smaller --top_k."


def twin_notes(bench: SwapBench) -> Iterator[str]:
    if bench.args.repeats > 1:
        yield f"Each twin was read {bench.args.repeats} times, and its answers were averaged."
    yield from bench.store.notes()
