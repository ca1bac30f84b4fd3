"""The steps that every training run takes, from its checks to its card."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Any

from accelerate import PartialState

from ...files.folders import saving
from ...files.json_file import write_json
from ...files.model_files import CARD_FILE, PICKLED_ARGUMENTS_FILE, RESULTS_FILE
from ...objectives.registry import find_objective
from ...reports.card import TrainedRun
from ...training.arguments import PenaltySettings
from ...training.hub import push_folder, require_shared_backbone, require_token
from ...training.trainer import DisentangleTrainer
from ...training.training_rows import rows_fingerprint
from .arguments import RunSettings
from .folder import check_output_dir, chosen_settings, held, store_settings
from .result import TrainingResults

COMPARED_ROWS = 1000


@contextmanager
def checked_run(args: RunSettings) -> Iterator[None]:
    """Refuses what would fail later, and holds the output folder while the run lasts."""
    with held(Path(args.output_dir)) if args.should_save else nullcontext():
        check_output_dir(args)
        PartialState().wait_for_everyone()  # so that no process finds another's files
        if args.push_to_hub:
            require_token(args.hub_token)
            require_shared_backbone(args.fetched_backbone)
        yield


def begin_run(args: RunSettings) -> None:
    if args.should_save:
        store_settings(args)


def train_quietly(trainer: DisentangleTrainer, resume: str | bool) -> TrainingResults:
    if not hasattr(trainer.train_dataset, "__len__"):  # our own streams repeat, so their start tells them apart
        trainer.checkpoints.data = rows_fingerprint(list(islice(trainer.train_dataset, COMPARED_ROWS)))
    with redirect_stdout(sys.stderr):  # the trainer prints its log
        metrics = dict(trainer.train(resume).metrics) | trainer.evaluate()
    if not metrics["train_loss"]:  # resumed only to be scored, so it took no step
        metrics |= getattr(trainer.args, "earlier_metrics", {})
    return TrainingResults(metrics, trainer.state.global_step)


def penalty_of(args: PenaltySettings) -> str | None:
    objective = find_objective(args.objective) if args.mi_weight and args.attribute_columns else None
    return f"λ = {args.mi_weight:g} times {objective.description}" if objective else None


def trained_run(args: RunSettings, trainer: DisentangleTrainer) -> TrainedRun:
    name = Path(args.output_dir).resolve().name
    return TrainedRun(name, trainer.model.config, penalty_of(trainer.args), chosen_settings(args))


def finish_run(trainer: DisentangleTrainer, results: Mapping[str, Any], card: str, summary: str) -> None:
    """It does not push if `results` have a `leakage_budget` whose `verdict` is not met."""
    args = trainer.args
    with saving(args.output_dir, adds=True) as draft:
        write_json(draft / RESULTS_FILE, results)
        (draft / CARD_FILE).write_text(card, "utf-8")
    print(summary)
    if args.push_to_hub:
        place = (trainer.hub_model_id, args.hub_token, args.hub_revision)
        verdict = results.get("verdict") if "leakage_budget" in results else None
        push_folder(args.output_dir, *place, "End of training", verdict)


def save_model(trainer: DisentangleTrainer) -> None:
    """In place of the model, card and reports that an earlier part of the run left."""
    folder = Path(trainer.args.output_dir)
    try:
        with saving(folder) if trainer.args.should_save else nullcontext(folder) as draft:
            trainer.save_model(str(draft), _internal_call=True)
            (draft / PICKLED_ARGUMENTS_FILE).unlink(missing_ok=True)
    except Exception as error:  # each library reports a full disk by a class of its own
        raise trainer.checkpoints.failed_write(f"the model in {folder}", error) from error
