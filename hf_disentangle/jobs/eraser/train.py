"""`train-eraser`: from vectors or an encoder to a saved, audited eraser."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...audit.result import AuditReport
from ...data.labels import text_of
from ...data.matrices import as_matrix, as_vectors
from ...data.vector_files import read_vector_file
from ...devices import choose_device
from ...erasure.chunks import rows_of
from ...erasure.content import entangled_attributes
from ...erasure.estimator import Eraser
from ...erasure.frontier import ladder
from ...erasure.packed_bits import packing_of
from ...erasure.settings import MapSettings
from ...erasure.training import MapFitter
from ...errors import RunStopped, whole_message
from ...files.folders import claim_empty_folder, saving
from ...pretrained.batching import with_progress
from ...pretrained.embedding import SentenceEmbedder
from ...pretrained.erased_encoder import load_encoder
from ...training.hub import create_repo, push_folder
from ..runs.folder import held
from .arguments import EraserArguments
from .budget import is_better, most_faithful
from .folder import save_eraser, write_reports
from .judging import ErasureJudge, leaks_more
from .result import BEFORE, LEACE, NETWORK, SAVED, Budget, Comparison, EraserResults
from .rows import RowPlan, SidesOf, plan_rows, read_eraser_table
from .wording import content_advice, eraser_summary, erasure_advice, leace_advice

logger = logging.getLogger(__name__)


def train_eraser(args: EraserArguments) -> dict[str, Any]:
    """Fits, saves and audits an eraser, and prints a summary.

    Args:
        args: An encoder with texts, or saved vectors, and the attributes to erase.

    Returns:
        What `all_results.json` holds. With a `leakage_budget`, its `verdict` is `met`, `missed` or `too_few_rows`.

    Example:
        results = train_eraser(EraserArguments(vectors="vectors.npy", labels="gender.txt", output_dir="eraser"))
        print(results["after"]["neighbours_kept"])
    """
    folder = Path(args.output_dir)
    with held(folder):
        claim_empty_folder(folder)
        run = EraserRun(args)
        results = run.fit()
        if not args.no_audit:
            try:
                results = run.audit(results)
            except Exception as error:
                raise RunStopped(
                    f"The audit could not run: {whole_message(error)} The eraser in {folder} is whole, and its "
                    "leakage is unknown. Measure it with `hf-disentangle audit`."
                ) from error
        print(eraser_summary(folder, results))
        if run.repo_id:
            push_folder(folder, run.repo_id, message="Upload the eraser", verdict=results.verdict)
    return results.to_json()


class EraserRun:
    """Whatever can be refused is, before the fit. The eraser is saved before its audit, so that no fit is lost."""

    def __init__(self, args: EraserArguments) -> None:
        self.args, self.device, gate = args, str(choose_device(args.device)), args.gate()
        self.budget = Budget(gate, args.min_neighbours, args.beyond_label) if gate else None
        table, name = read_eraser_table(args), args.hub_model_id or Path(args.output_dir).resolve().name
        self.repo_id = create_repo(name, None, args.hub_private_repo) if args.push_to_hub else None
        self.embed, self.packing = None, None
        if args.vectors is not None:
            z = as_matrix(read_vector_file(args.vectors, args.vectors_column, args.encoding))
            table = table.without_blank_end(len(z))
            self.packing = packing_of(as_matrix(z, len(table)), args.packed_bits)
            sides_of: SidesOf = partial(saved_side, z, self.packing)
        else:
            reading = (args.prompt, args.truncate_dim, args.link_encoder, self.device, args.trust_remote_code)
            self.embed = load_encoder(str(args.model), *reading)
            sides_of = partial(embedded_sides, self.embed, table[args.text_column])
        self.plan: RowPlan = plan_rows(table, sides_of, args)

    def fit(self) -> EraserResults:
        args, plan, settings, frontier = self.args, self.plan, self.args.map_settings(), None
        if args.traces_frontier:
            frontier = self.trace_frontier(settings)
            if self.budget:
                candidates = [*frontier.erasers, frontier.leace] if args.allows_leace else frontier.erasers
                chosen = most_faithful(candidates, self.budget)
                settings = chosen.settings or settings
        logger.info(f"Fitting the eraser on {plan.fit.sum():,} rows.")
        self.fitter = plan.rows.take(plan.fit).fitter(args.seed)
        results = EraserResults(
            attributes=[attribute.name for attribute in self.fitter.attributes],
            fit_rows=self.fitter.rows,
            label=args.label_column,
            sides=list(filter(None, plan.rows.sides)),
            is_packed=bool(self.packing),
            is_chosen=args.method == "auto",
            frontier=frontier,
            budget=self.budget,
            advice=content_advice(entangled_attributes(self.fitter)),
        )
        return self.keep(settings, results)

    def keep(self, settings: MapSettings, results: EraserResults) -> EraserResults:
        self.eraser = self.eraser_with(settings, self.fitter)
        width, kept = self.eraser.map_.linear.out_features, self.eraser.neighbours_kept_
        results = replace(results, settings=settings, width=width, fitted_neighbours=kept)
        seen = self.plan.rows.take(self.plan.fit | self.plan.search)
        return save_eraser(self.args, self.eraser, self.embed, seen, results)

    def eraser_with(self, settings: MapSettings, fitter: MapFitter) -> Eraser:
        as_classes = None if self.args.bins is None else not self.args.bins
        tuning = (settings.strength, settings.width, settings.steps, settings.objective, as_classes, settings.seed)
        eraser = Eraser(*tuning, self.device, settings.method, self.args.packed_bits)
        return eraser.fit_with(fitter, settings, self.packing)

    def trace_frontier(self, given: MapSettings) -> Comparison:
        """It sees none of the rows of the final audit."""
        plan, leace = self.plan, MapSettings(seed=given.seed, method="leace")
        fitter, rows = plan.rows.take(plan.fit & ~plan.search).fitter(given.seed), plan.rows.take(plan.search)
        logger.info(
            f"Tracing the frontier: erasers fit {fitter.rows:,} rows, and are attacked on {len(rows.z):,} others."
        )
        judge = ErasureJudge(rows, given.seed, within_labels=self.args.beyond_label)
        before, linear = judge(BEFORE), judge(LEACE, self.eraser_with(leace, fitter), leace)
        rungs = ladder(given, fitter.default_width, fitter.widest)
        trials = [judge("Trial", self.eraser_with(rung, fitter), rung) for rung in rungs]
        return Comparison(len(rows.z), before, linear, trials)

    def audit(self, results: EraserResults) -> EraserResults:
        args, rows = self.args, self.plan.rows.take(self.plan.final)
        logger.info(f"Auditing on {len(rows.z):,} rows that the eraser never saw.")
        judge, leace = ErasureJudge(rows, args.seed, quotes=args.quotes), MapSettings(seed=args.seed, method="leace")
        before, passed_over = judge(BEFORE, in_full=True), None
        after = judge(SAVED, self.eraser, results.settings, in_full=True)
        if results.settings.method == "leace":
            rival, linear = self.eraser, replace(after, name=LEACE)
        else:
            rival = self.eraser_with(leace, self.fitter)
            linear = judge(LEACE, rival, leace)
        # A budget's search has weighed LEACE already, and its verdict must come from rows that chose nothing.
        seems_better = args.allows_leace and not self.budget and is_better(linear, after)
        if seems_better and (shown := leaks_more(rival, self.eraser, self.plan, args.seed)):
            results = replace(results, advice=[*results.advice, leace_advice(*shown)])
        elif seems_better:
            results, passed_over = self.keep(leace, results), replace(after, name=NETWORK)
            after = judge(SAVED, self.eraser, leace, in_full=True)
        final = Comparison(len(rows.z), before, linear, [after])
        results = replace(
            results,
            final=final,
            passed_over=passed_over,
            advice=results.advice + erasure_advice(final, self.fitter.attributes, args.leakage_budget),
            examples=judge.examples(self.eraser) if args.quotes else [],
            audit=AuditReport(list(judge.findings.values()), [], args.seed, provenance=results.provenance),
        )
        with saving(args.output_dir, adds=True) as draft:
            write_reports(args, results, draft)
        return results


def saved_side(z: np.ndarray, packing: str | None, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {"": rows_of(z, rows, packing)}


def embedded_sides(embed: SentenceEmbedder, texts: list[object], rows: np.ndarray) -> dict[str, np.ndarray]:
    sides = {}
    for name, side in embed.sides().items():
        results = with_progress(side(text_of(texts[row]) for row in rows), f"Embedding {name}".strip(), len(rows))
        sides[name] = as_vectors(np.stack([result.vector for result in results]), len(rows))
    return sides
