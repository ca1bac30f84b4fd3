"""`train-fair`: from labelled rows to a saved, audited classifier that sees little of an attribute."""

import logging
import shutil
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import PreTrainedModel, TrainerCallback

from ...data.labelled import load_labelled
from ...data.sources import open_dataset
from ...reports.fair import fair_card, fair_summary
from ...reports.terminal import printable
from ...results.fair import FairResults, Setting, Trial, WeightedScores
from ...results.training import TrainingResults
from ...training.trainer import DisentangleTrainer
from ..runs.reuse import reused
from ..runs.steps import begin_run, checked_run, finish_run, penalty_of, save_model, train_quietly, trained_run
from .arguments import FairArguments
from .budget_search import best_of, search
from .fitting import FairFitter
from .judging import FairnessJudge
from .scores import final_scores

logger = logging.getLogger(__name__)

SIDE_RUNS = "_side_runs"  # the checkpoints of a search's trials and of the model without the penalty, until the end
WIDEST_BY_DEFAULT = 4  # times the default width


def train_fair(args: FairArguments, callbacks: list[TrainerCallback] | None = None) -> dict[str, Any]:
    """Trains, saves and audits a classifier, prints a summary, and returns what `all_results.json` holds.

    With a `leakage_budget`, its `verdict` is `met`, `missed` or `too_few_rows`.
    """
    with checked_run(args):
        return train_and_audit(args, callbacks)


def train_and_audit(args: FairArguments, callbacks: list[TrainerCallback] | None) -> dict[str, Any]:
    source = (args.dataset, args.encoding)
    reading = (args.text_column, args.label_column, args.attribute_columns, args.bins, args.seed)
    reading += (args.group_column, args.held_out_share)
    data = reused(lambda: load_labelled(open_dataset(*source), *reading), "labelled", source, repr(reading))
    fitter, folder = FairFitter(args, data, callbacks), Path(args.output_dir)
    trials: list[Trial] = []
    if args.leakage_budget is None:
        trainer = fitter.trainer(folder)
        begin_run(args)
        training = train_quietly(trainer, args.resume)
    else:
        trainer, training, trials = within_budget(fitter, args.leakage_budget)
    save_model(trainer)
    config, scores = trainer.model.config, None
    setting = Setting(config.latent_size, trainer.args.mi_weight, config.penalty_dropout)

    if args.final_scores:
        judge, twin = FairnessJudge(data, args.eval_split, args.seed), None
        if args.compare_without_penalty and penalty_of(trainer.args):
            logger.info("Training the same model without the penalty, to compare.")
            plain = side_run(fitter, Setting(setting.latent_size, 0.0, args.penalty_dropout))[0]
            twin = fitter.outputs(plain, judge.rows)
        if args.should_save:
            scores = final_scores(args, judge, fitter.outputs(trainer, judge.rows), twin)
    results = FairResults(training, setting, trials, scores)
    if args.should_save:
        shutil.rmtree(folder / SIDE_RUNS, ignore_errors=True)
        card = fair_card(trained_run(args, trainer), results)
        finish_run(trainer, results.to_json(), card, fair_summary(folder, results))
    return results.to_json()


def side_run(fitter: FairFitter, setting: Setting) -> tuple[DisentangleTrainer, TrainingResults]:
    args, changes = fitter.args, setting._asdict() | ({} if setting.mi_weight else {"objective": "none"})
    trainer = fitter.trainer(
        Path(args.output_dir, SIDE_RUNS, "-".join(map(str, setting))), **changes, save_total_limit=1
    )
    return trainer, train_quietly(trainer, bool(args.resume))


def within_budget(fitter: FairFitter, budget: float) -> tuple[DisentangleTrainer, TrainingResults, list[Trial]]:
    """The search sees the training and validation rows alone. It keeps only the weights that may still be chosen."""
    args, judge = fitter.args, FairnessJudge(fitter.data, "validation", fitter.args.seed)
    narrowest = args.min_latent_size
    first = Setting(narrowest, args.mi_weight, args.penalty_dropout)
    # Built first, so that a wrong Hub id or token stops the run before the search.
    final = fitter.trainer(Path(args.output_dir), **first._asdict())
    begin_run(args)
    trained: dict[Setting, tuple[PreTrainedModel, TrainingResults]] = {}

    def measure(setting: Setting) -> WeightedScores:
        trainer, results = side_run(fitter, setting)
        scores = judge(fitter.outputs(trainer, judge.rows)) if args.should_save else None
        (scores,) = broadcast_object_list([scores])
        trained[setting] = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).cpu(), results
        leaks = (
            f"{name} {part.strongest.value:.1f}" if part else f"{name} unknown" for name, part in scores.leakage.items()
        )
        logger.info(printable(f"{described(setting)}: accuracy {scores.accuracy:.1f}, leakage of {', '.join(leaks)}."))
        return scores

    widest = args.latent_size or max(narrowest, WIDEST_BY_DEFAULT * fitter.default_width)
    trials = search(measure, first, widest, budget)
    chosen = best_of(trials, budget).setting
    final.model, results = trained[chosen]
    final.model.to(args.device)
    final.args.mi_weight = chosen.mi_weight
    return final, results, trials


def described(setting: Setting) -> str:
    dropout = f", penalty dropout {setting.penalty_dropout:g}" if setting.penalty_dropout else ""
    return f"Width {setting.latent_size}, λ = {setting.mi_weight:g}{dropout}"
