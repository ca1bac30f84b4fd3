"""The swap test, from models and texts to a report."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UsageError, suggestion
from ...files.atomic import write_whole
from ...files.json_file import write_json
from ...people.twins import GENDER, NAMES
from ...reports.provenance import Provenance, short_name
from .arguments import SwapArguments
from .bench import SwapBench, mean_share, shared_part
from .inputs import read_swap_documents, read_swap_queries
from .page import swap_page
from .people import TwinStore
from .rankings import ranking_figures
from .result import ModelFigures, SwapReport
from .scorers import PairScorer, SwapScorer, TextScorer, is_with_tokenizer, stages_of, swap_scorer
from .single_texts import single_text_figures
from .wording import swap_summary

SWAP_FILE, SWAP_PAGE = "swap.json", "report.html"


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
        dataset: A list of texts or of records, or what `--dataset` takes.
        queries: A list of texts or of records, a table, or a file.
        args: The settings. Keywords such as `swap="gender"` or `max_effect=5` win over them.
        output_dir: Where to write `report.html` and `swap.json`.
    """
    known = [own.name for own in fields(SwapArguments)]
    for name in settings.keys() - known:
        raise UsageError(f"There is no setting {name!r}.{suggestion(name, known)}")
    args, named = replace(args or SwapArguments(), **settings), models_by_name(models)
    if output_dir is not None:
        prepare_swap_folder(Path(output_dir))
    store = TwinStore(args, progress)
    asked, query_count = ([], 0) if queries is None else read_swap_queries(queries, args)
    documents, rows = read_swap_documents(dataset, args, asked)
    bench = SwapBench(args, documents if asked else documents[: args.max_texts], asked, store)
    scorers = {name: swap_scorer(model, name, args, bool(asked), progress) for name, model in named.items()}
    notes = list(swap_notes(bench, scorers, rows, query_count))

    measured = [measured_model(scorers.pop(name), name, bench) for name in named]  # which frees each one's scores
    kind, first = measured[0][0].kind, measured[0][1]
    for figures, answers in measured[1:]:
        if figures.kind == kind == "classifier" and set(first).isdisjoint(answers):
            notes.append(f"{figures.name} gave none of the first model's labels, so their agreement is not given.")
        elif figures.kind == kind:
            figures.agreement = mean_share(first == answers if first.ndim == 1 else shared_part(first, answers))
    if asked and any(own.examined == args.max_texts for figures, _ in measured for own in figures.swaps.values()):
        notes.append(f"A random {args.max_texts:,} of the texts that compete for a query were tested (--max_texts).")
    stored = [stage for model in named.values() for stage in stages_of(model) if isinstance(stage, str | Path)]
    provenance = Provenance.of(stored, dataset)
    in_memory = [name for name, model in named.items() if not isinstance(model, str | Path)]
    provenance = replace(provenance, models=dict.fromkeys(in_memory) | provenance.models)
    report = SwapReport(
        [figures for figures, _ in measured],
        *(len(bench.documents), len(asked), args.top_k, args.noun, args.seed, args.gate(), provenance, notes),
    )
    report.summary = swap_summary(report)
    if output_dir is not None:
        write_swap_report(report, Path(output_dir))
    return report


def measured_model(scorer: SwapScorer, name: str, bench: SwapBench) -> tuple[ModelFigures, np.ndarray]:
    if isinstance(scorer, TextScorer) and not bench.queries:
        return single_text_figures(scorer, name, bench)
    return ranking_figures(scorer, name, bench)


def prepare_swap_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}. Give another --output_dir.") from error
    if (folder / "audit.json").exists() and not (folder / SWAP_FILE).exists() and (folder / SWAP_PAGE).exists():
        raise UsageError(f"{folder} holds an audit, whose {SWAP_PAGE} would be lost. Give another --output_dir.")


def write_swap_report(report: SwapReport, folder: Path) -> None:
    page = swap_page(report)
    write_whole(folder / SWAP_PAGE, page)
    write_json(folder / SWAP_FILE, report.to_json())


def models_by_name(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        named = {str(name): model for name, model in models.items()}
    else:
        named = {}
        for number, model in enumerate(models if isinstance(models, list) else [models], 1):
            name = " + ".join(map(stage_name, stages_of(model)))
            named[f"{name} ({number})" if name in named else name] = model
    if not named:
        raise UsageError("Give at least one model.")
    return named


def stage_name(model: Any) -> str:
    if isinstance(model, str | Path):
        return short_name(model)
    model = model[0] if is_with_tokenizer(model) else model
    origin = getattr(getattr(getattr(model, "model", model), "config", None), "name_or_path", "")
    return short_name(origin) if origin else getattr(model, "__name__", type(model).__name__).strip("<>")


def swap_notes(bench: SwapBench, scorers: Mapping[str, SwapScorer], rows: int, queries: int) -> Iterator[str]:
    args, used = bench.args, len(bench.documents)
    if rows > used >= (args.max_documents if queries else args.max_texts):
        flag = "--max_documents" if queries else "--max_texts"
        yield f"A random {used:,} of the {rows:,} texts were used ({flag})."
    elif rows > used:
        yield f"{rows - used:,} texts that repeat another were counted once."
    if queries > len(bench.queries):
        yield f"A random {len(bench.queries):,} of the {queries:,} queries were used (--max_queries)."
    for name, scorer in scorers.items():
        if isinstance(scorer, PairScorer) and used > args.rerank_depth:
            yield f"{name} ranked the {args.rerank_depth} texts with most of each query's words (--rerank_depth)."
    if queries and used <= args.top_k:
        yield f"With only {used} texts, all are in the top {args.top_k}. Give a smaller --top_k."
    if str(args.tagger).lower() == "none" and not args.name_column and {GENDER, NAMES} & set(bench.store.swaps):
        yield "Names in the texts were found by lists, which miss many, and more in some groups than in others."
    if args.held_out_names:
        yield "Only names that are held out from training were used."
