"""`train-eraser`: from vectors or an encoder to a saved, audited eraser."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...audit.checks import as_matrix, as_vectors
from ...columns.labels import text_of
from ...devices import choose_device
from ...erasure.chunks import rows_of
from ...erasure.estimator import Eraser
from ...erasure.fingerprints import FINGERPRINTS_FILE, fingerprints
from ...erasure.frontier import ladder
from ...erasure.rows import unit_rows
from ...erasure.settings import MapSettings
from ...erasure.training import MapFitter
from ...errors import UsageError
from ...inference.batching import with_progress
from ...inference.embedding import SentenceEmbedder
from ...inference.stock_eraser import load_encoder, save_with_encoder
from ...reports.eraser import eraser_summary
from ...results.audit import AuditReport
from ...results.eraser import Comparison, EraserResults
from ...training.hub import create_repo
from ..audit.rows import AuditRows, load_array, read_labelled_rows
from ..runs.folder import held
from .arguments import EraserArguments
from .budget import erasure_advice, most_faithful
from .folder import check_empty, push_eraser, write_reports
from .judging import ErasureJudge
from .rows import EraserRows, RowPlan, plan_rows

logger = logging.getLogger(__name__)

BEFORE = "Before"


def train_eraser(args: EraserArguments) -> dict[str, Any]:
    """Fits, saves and audits an eraser, prints a summary, and returns what `all_results.json` holds.

    With a `leakage_budget`, its `verdict` is `met`, `missed` or `too_few_rows`.
    """
    with held(Path(args.output_dir)):
        return fit_and_report(args)


def fit_and_report(args: EraserArguments) -> dict[str, Any]:
    folder = Path(args.output_dir)
    check_empty(folder)
    device = str(choose_device(args.device))
    table = read_labelled_rows(
        args.dataset,
        None if args.labels is None else Path(args.labels),
        args.attribute_columns,
        needs_texts=args.model is not None,
        text_column=args.text_column,
        label_column=args.label_column,
        group_column=args.group_column,
        encoding=args.encoding,
        vector_files=[] if args.vectors is None else [Path(args.vectors)],
    )
    name = args.hub_model_id or folder.resolve().name
    repo_id = create_repo(name, None, args.hub_private_repo) if args.push_to_hub else None
    if args.vectors is not None:
        embed, vectors_of = None, partial(rows_of, as_matrix(load_array(Path(args.vectors)), len(table)))
    else:
        embed = load_encoder(
            str(args.model), args.prompt_name, args.link_encoder, device, args.trust_remote_code, args.prompt
        )
        vectors_of = partial(embedded, embed, table)
    plan = plan_rows(table, vectors_of, args)

    settings, frontier = args.map_settings(), None
    if args.traces_frontier:
        frontier = trace_frontier(plan, settings, device)
        if args.leakage_budget is not None:
            chosen = most_faithful(frontier.erasers, args.leakage_budget, plan.final.sum() / frontier.rows)
            settings = replace(settings, strength=chosen.strength or settings.strength, width=chosen.width)
    logger.info(f"Fitting the eraser on {plan.fit.sum():,} rows.")
    fitted = plan.rows.take(plan.fit)
    seen = np.union1d(fingerprints(fitted.z), fingerprints(fitted.evidence.texts or ()))
    fitter = fitter_for(fitted, args.seed)
    eraser = eraser_with(settings, fitter, device).set_params(numbers_as_classes=not args.bins)
    eraser.save_pretrained(folder)
    if embed:
        save_with_encoder(embed.model, eraser.map_, folder)
    np.save(folder / FINGERPRINTS_FILE, seen)

    width = eraser.map_.linear.out_features
    results = EraserResults(eraser.attributes_, len(fitter.x), width, settings.strength, eraser.neighbours_kept_)
    results = replace(
        results, frontier=frontier, budget=args.leakage_budget, label=args.label_column, strict=args.strict
    )
    if not args.no_audit:
        results = audited(results, eraser, fitter, ErasureJudge(plan.rows.take(plan.final), args.seed))
    write_reports(args, results)
    print(eraser_summary(folder, results))
    if repo_id:
        push_eraser(str(folder), repo_id, None)
    return results.to_json()


def embedded(embed: SentenceEmbedder, table: AuditRows, rows: np.ndarray) -> np.ndarray:
    texts = table.texts or ()
    results = with_progress(embed(text_of(texts[row]) for row in rows), "Embedding", len(rows))
    return as_vectors(np.stack([result.vector for result in results]), len(rows))


def fitter_for(rows: EraserRows, seed: int) -> MapFitter:
    """The rows' vectors are scaled in place."""
    return MapFitter(unit_rows(rows.z), rows.attributes, seed)


def eraser_with(settings: MapSettings, fitter: MapFitter, device: str) -> Eraser:
    chosen = (settings.strength, settings.width, settings.steps, settings.objective)
    return Eraser(*chosen, random_state=settings.seed, device=device).fit_with(fitter, settings)


def trace_frontier(plan: RowPlan, given: MapSettings, device: str) -> Comparison:
    """It sees none of the rows of the final audit."""
    fitter, rows = fitter_for(plan.rows.take(plan.fit & ~plan.search), given.seed), plan.rows.take(plan.search)
    if not len(rows.z):
        raise UsageError("No rows are left to trace the frontier on. Give a validation split, or more groups.")
    logger.info(
        f"Tracing the frontier: erasers fit {len(fitter.x):,} rows, and are attacked on {len(rows.z):,} others."
    )
    judge = ErasureJudge(rows, given.seed)
    before, leace = judge(BEFORE, rows.z), judge.after_leace(fitter)
    trials = [
        judge("Trial", eraser_with(settings, fitter, device).transform(rows.z), settings.strength)
        for settings in ladder(given, fitter.default_width, fitter.widest)
    ]
    return Comparison(len(rows.z), before, leace, trials)


def audited(results: EraserResults, eraser: Eraser, fitter: MapFitter, judge: ErasureJudge) -> EraserResults:
    z = judge.rows.z
    logger.info(f"Auditing on {len(z):,} rows that the eraser never saw.")
    erased = eraser.transform(z)
    before, leace = judge(BEFORE, z, in_full=True), judge.after_leace(fitter)
    final = Comparison(len(z), before, leace, [judge("This eraser", erased, in_full=True)])
    return replace(
        results,
        final=final,
        advice=erasure_advice(final, fitter.attributes, results.budget),
        examples=judge.examples(erased),
        audit=AuditReport(judge.findings, [], judge.seed),
    )
