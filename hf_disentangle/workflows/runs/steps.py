"""The steps that every training run takes, from its checks to its card."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path

from accelerate import PartialState

from ...objectives.registry import find_objective
from ...reports.card import TrainedRun
from ...reports.json_file import write_json
from ...results.training import TrainingResults
from ...training.hub import CARD_FILE, PICKLED_ARGUMENTS_FILE, RESULTS_FILE, require_shared_backbone, require_token
from ...training.safe_trainer import STAGING_FOLDER, WRITE_ERRORS, move_into_place
from ...training.trainer import DisentangleTrainer
from ...whole_files import write_whole
from .arguments import RunArguments
from .folder import SETTINGS_FILE, check_output_dir, chosen_settings, held


@contextmanager
def checked_run(args: RunArguments) -> Iterator[None]:
    """Refuses what would fail later, and holds the output folder while the run lasts."""
    with held(Path(args.output_dir)) if args.should_save else nullcontext():
        check_output_dir(args)
        PartialState().wait_for_everyone()  # so that no process finds another's files
        if args.push_to_hub:
            require_token(args.hub_token)
            require_shared_backbone(args.fetched_backbone)
        yield


def begin_run(args: RunArguments) -> None:
    if args.should_save:
        write_json(Path(args.output_dir, SETTINGS_FILE), chosen_settings(args))


def train_quietly(trainer: DisentangleTrainer, resume: str | bool) -> TrainingResults:
    with redirect_stdout(sys.stderr):  # the trainer prints its log
        metrics = dict(trainer.train(resume).metrics) | trainer.evaluate()
    earlier = Path(trainer.args.output_dir, RESULTS_FILE)
    if not metrics["train_loss"] and earlier.is_file():  # resumed only to be scored, so it took no step
        stored = json.loads(earlier.read_text("utf-8"))
        metrics |= {name: value for name, value in stored.items() if name.startswith("train_")}
    return TrainingResults(metrics, trainer.state.global_step)


def penalty_of(args: RunArguments) -> str | None:
    objective = find_objective(args.objective) if args.mi_weight else None
    return f"λ = {args.mi_weight:g} times {objective.description}" if objective else None


def trained_run(args: RunArguments, trainer: DisentangleTrainer) -> TrainedRun:
    name = Path(args.output_dir).resolve().name
    return TrainedRun(name, trainer.model.config, penalty_of(trainer.args), chosen_settings(args))


def finish_run(trainer: DisentangleTrainer, results: Mapping[str, object], card: str, summary: str) -> None:
    folder = Path(trainer.args.output_dir)
    write_json(folder / RESULTS_FILE, results)
    write_whole(folder / CARD_FILE, card)
    print(summary)
    if trainer.args.push_to_hub:
        trainer.upload("End of training")


def save_model(trainer: DisentangleTrainer) -> None:
    folder = Path(trainer.args.output_dir)
    staging = folder / STAGING_FOLDER
    try:
        trainer.save_model(str(staging), _internal_call=True)
        if trainer.args.should_save:
            (staging / PICKLED_ARGUMENTS_FILE).unlink()
            move_into_place(staging, folder)
    except WRITE_ERRORS as error:
        raise trainer.failed_write(f"the model in {folder}", error) from error
    finally:
        if trainer.args.should_save:
            shutil.rmtree(staging, ignore_errors=True)
