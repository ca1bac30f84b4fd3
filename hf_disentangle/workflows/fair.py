"""`train-fair`: from labelled rows to a saved, audited classifier that sees little of an attribute."""

import logging
import shutil
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list

from ..data.labelled import load_labelled
from ..data.sources import open_dataset
from ..reports.card import fair_card
from ..reports.terminal import fair_summary, printable
from ..training.trainer import DisentangleTrainer
from .budget_search import Setting, Trial, best_of, search
from .fair_arguments import FairArguments
from .fair_fitting import FairFitter
from .fair_judging import Judge, Reading
from .fair_scores import final_scores
from .reuse import reused
from .running import begin_run, check_run, finish_run, penalty_of, save_model, train_quietly

logger = logging.getLogger(__name__)

SIDE_RUNS = "_side_runs"  # the checkpoints of a search's trials and of the model without the penalty, until the end
WIDEST_BY_DEFAULT = 4  # times the default width


def train_fair(args: FairArguments, callbacks: list[Any] | None = None) -> dict[str, Any]:
    """Trains, saves and audits a classifier, prints a summary, and returns what `all_results.json` holds.

    With a `leakage_budget`, its `verdict` is `met`, `missed` or `too_few_rows`.
    """
    check_run(args)
    source = (args.dataset, args.encoding)
    reading = (args.text_column, args.label_column, args.attribute_columns, args.bins, args.seed)
    data = reused(lambda: load_labelled(open_dataset(*source), *reading), "labelled", source, repr(reading))
    fitter, folder = FairFitter(args, data, callbacks), Path(args.output_dir)
    if args.leakage_budget is None:
        trainer = fitter.trainer(folder)
        begin_run(args)
        results = train_quietly(trainer, args.resume)
    else:
        trainer, results = within_budget(fitter, args.leakage_budget)
    save_model(trainer)
    results |= {"latent_size": trainer.model.config.latent_size, "mi_weight": trainer.args.mi_weight}

    if args.final_scores:
        judge, twin = Judge(data, args.eval_split, args.seed), None
        if args.compare_without_penalty and penalty_of(trainer.args):
            logger.info("Training the same model without the penalty, to compare.")
            plain = side_run(fitter, Setting(results["latent_size"], 0.0, args.penalty_dropout))[0]
            twin = fitter.outputs(plain, judge.rows)
        if args.should_save:
            results |= final_scores(args, judge, fitter.outputs(trainer, judge.rows), twin)
    if args.should_save:
        shutil.rmtree(folder / SIDE_RUNS, ignore_errors=True)
        finish_run(args, trainer, results, fair_card, fair_summary(folder, results))
    return results


def side_run(fitter: FairFitter, setting: Setting) -> tuple[DisentangleTrainer, dict[str, Any]]:
    args, changes = fitter.args, setting._asdict() | ({} if setting.mi_weight else {"objective": "none"})
    trainer = fitter.trainer(
        Path(args.output_dir, SIDE_RUNS, "-".join(map(str, setting))), **changes, save_total_limit=1
    )
    return trainer, train_quietly(trainer, bool(args.resume))


def within_budget(fitter: FairFitter, budget: float) -> tuple[DisentangleTrainer, dict[str, Any]]:
    """The search sees the training and validation rows alone. It keeps only the weights that may still be chosen."""
    args, judge = fitter.args, Judge(fitter.data, "validation", fitter.args.seed)
    narrowest = args.min_latent_size
    first = Setting(narrowest, args.mi_weight, args.penalty_dropout)
    # Built first, so that a wrong Hub id or token stops the run before the search.
    final = fitter.trainer(Path(args.output_dir), **first._asdict())
    begin_run(args)
    trained: dict[Setting, tuple[Any, dict[str, Any]]] = {}

    def measure(setting: Setting) -> Reading:
        trainer, results = side_run(fitter, setting)
        reading = judge(fitter.outputs(trainer, judge.rows)) if args.should_save else None
        (reading,) = broadcast_object_list([reading])
        trained[setting] = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).cpu(), results
        leaks = (
            f"{name} {part['leakage']:.1f}" if part else f"{name} unknown" for name, part in reading.leakage.items()
        )
        logger.info(printable(f"{described(setting)}: accuracy {reading.accuracy:.1f}, leakage of {', '.join(leaks)}."))
        return reading

    widest = args.latent_size or max(narrowest, WIDEST_BY_DEFAULT * fitter.default_width)
    trials = search(measure, first, widest, budget)
    chosen = best_of(trials, budget).setting
    final.model, results = trained[chosen]
    final.model.to(args.device)
    final.args.mi_weight = chosen.mi_weight
    return final, results | {"penalty_dropout": chosen.penalty_dropout, "search": list(map(as_json, trials))}


def described(setting: Setting) -> str:
    dropout = f", penalty dropout {setting.penalty_dropout:g}" if setting.penalty_dropout else ""
    return f"Width {setting.latent_size}, λ = {setting.mi_weight:g}{dropout}"


def as_json(trial: Trial) -> dict[str, Any]:
    return {
        **trial.setting._asdict(),
        "accuracy": trial.reading.accuracy,
        "points_above_chance": trial.reading.excess(),
    }
