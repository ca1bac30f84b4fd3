"""`train-fair`: from labelled rows to a saved, audited classifier that sees little of an attribute."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from accelerate.utils import broadcast_object_list
from transformers import PreTrainedModel, TrainerCallback

from ...audit.gate import LeakageGate
from ...data.labelled import load_labelled
from ...data.sources import open_dataset
from ...erasure.fingerprints import fingerprints, record_fitted
from ...reports.provenance import Provenance
from ...training.checkpoints import remove_checkpoints
from ...training.narrowing import default_width
from ...training.trainer import DisentangleTrainer
from ..runs.result import TrainingResults
from ..runs.reuse import reused
from ..runs.steps import begin_run, checked_run, finish_run, penalty_of, save_model, train_quietly, trained_run
from .arguments import FairArguments
from .budget_search import best_of, search
from .fitting import FairFitter, plain_model
from .judging import FairnessJudge
from .result import FairRecipe, FairResults, Selection, Setting, Trial, WeightedScores
from .scores import final_scores
from .selection import WorstGroupKeeper
from .wording import fair_advice, fair_card, fair_summary, trial_line

logger = logging.getLogger(__name__)

SIDE_RUNS = "_side_runs"  # the checkpoints of a search's trials and of the model without the penalty, until the end
WIDEST_BY_DEFAULT = 4  # times the default width


class Trained(NamedTuple):
    results: TrainingResults
    selection: Selection | None
    epochs: float


def train_fair(args: FairArguments, callbacks: list[TrainerCallback] | None = None) -> dict[str, Any]:
    """Trains, saves and audits a classifier that sees little of an attribute, and prints a summary.

    Args:
        args: The data, the model and the penalty.
        callbacks: More callbacks for the trainer.

    Returns:
        What `all_results.json` holds. With a `leakage_budget`, its `verdict` is `met`, `missed` or `too_few_rows`.

    Example:
        args = FairArguments("fair", dataset="biographies", label_column="field", attribute_column="gender")
        print(train_fair(args)["accuracy"])
    """
    with checked_run(args):
        return train_and_audit(args, callbacks)


def train_and_audit(args: FairArguments, callbacks: list[TrainerCallback] | None) -> dict[str, Any]:
    source = (args.dataset, args.encoding)
    columns = (args.text_column, args.label_column, args.attribute_columns)
    reading = (*columns, args.bins, args.seed, args.group_column, args.held_out_share)
    data = reused(lambda: load_labelled(open_dataset(*source), *reading), "labelled", source, repr(reading))
    fitter, folder = FairFitter(args, data, callbacks), Path(args.output_dir)
    trials: list[Trial] = []
    if (budget := args.gate()) is None:
        trainer = fitter.trainer(folder)
        begin_run(args)
        trained = train_one(trainer, args.resume)
    else:
        trainer, trained, trials = within_budget(fitter, budget)
    save_model(trainer)
    config, scores = trainer.model.config, None
    setting = Setting(config.latent_size, trainer.args.mi_weight, config.penalty_dropout)
    provenance = Provenance()
    if args.should_save:
        record_fitted(folder, fingerprints(data.texts[row] for row in fitter.train))
        provenance = Provenance.of([folder, *filter(None, [args.backbone])], args.dataset)

    if args.final_scores:
        twin = None
        if args.compare_without_penalty and penalty_of(trainer.args):
            logger.info("Training the same model without the penalty, to compare.")
            twin = side_run(fitter, Setting(setting.latent_size, 0.0, args.penalty_dropout))[0]
        if args.should_save:
            scores = final_scores(fitter, trainer, twin, provenance)
    recipe = FairRecipe(
        args.encoder,
        bool(penalty_of(trainer.args)),
        config.feature_dropout,
        trained.epochs,
        args.hide,
        args.rebalance,
        (args.learning_rate or 0) >= args.critic_learning_rate,
    )
    results = FairResults(trained.results, setting, recipe, trained.selection, trials, scores, provenance)
    stored = results.to_json(fair_advice(results))
    if args.should_save:
        remove_side_runs(folder / SIDE_RUNS)
        finish_run(trainer, stored, fair_card(trained_run(args, trainer), results), fair_summary(folder, results))
    return stored


def remove_side_runs(folder: Path) -> None:
    for path in (*folder.glob("*"), folder):
        remove_checkpoints(path)
        with suppress(OSError):
            path.rmdir()


def train_one(trainer: DisentangleTrainer, resume: str | bool) -> Trained:
    results, state = train_quietly(trainer, resume), trainer.state
    keeper = next((term for term in trainer.terms if isinstance(term, WorstGroupKeeper)), None)
    return Trained(results, keeper.selection(state.max_steps) if keeper else None, state.epoch or 0.0)


def side_run(fitter: FairFitter, setting: Setting) -> tuple[DisentangleTrainer, Trained]:
    args, changes = fitter.args, setting._asdict() | ({} if setting.mi_weight else {"objective": "none"})
    folder = Path(args.output_dir, SIDE_RUNS, "-".join(map(str, setting)))
    trainer = fitter.trainer(folder, **changes, save_total_limit=1)
    return trainer, train_one(trainer, bool(args.resume))


def within_budget(fitter: FairFitter, budget: LeakageGate) -> tuple[DisentangleTrainer, Trained, list[Trial]]:
    """The search sees the training and validation rows alone. It keeps only the weights that may still be chosen."""
    args, judge = fitter.args, FairnessJudge(fitter.data, "validation", fitter.args.seed)
    narrowest = args.min_latent_size
    first = Setting(narrowest, args.mi_weight, args.penalty_dropout)
    # Built first, so that a wrong Hub id or token stops the run before the search.
    final = fitter.trainer(Path(args.output_dir), **first._asdict())
    begin_run(args)
    trained: dict[Setting, tuple[PreTrainedModel, Trained]] = {}

    def measure(setting: Setting) -> WeightedScores:
        trainer, results = side_run(fitter, setting)
        scores = judge(fitter.outputs(trainer, judge.rows)) if args.should_save else None
        (scores,) = broadcast_object_list([scores])
        trained[setting] = plain_model(trainer).cpu(), results
        logger.info(trial_line(Trial(setting, scores)))
        return scores

    widest = args.latent_size or max(narrowest, WIDEST_BY_DEFAULT * default_width(len(fitter.data.labels.values)))
    trials = search(measure, first, widest, budget)
    chosen = best_of(trials, budget).setting
    final.model, results = trained[chosen]
    final.model.to(args.device)
    final.args.mi_weight = chosen.mi_weight
    return final, results, trials
