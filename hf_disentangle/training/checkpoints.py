"""A trainer's checkpoints, of which none is lost to a kill or a full disk, and what a resumed run must keep to."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import reduce
from transformers import Trainer, TrainingArguments

from ..errors import RunStopped, UsageError, first_line, is_full_disk
from ..files.atomic import TEMPORARY_PREFIX
from ..files.folders import remove_written
from ..files.record import RECORD_FILE, record_all
from .migration import UNRECORDED
from .training_rows import rows_fingerprint

logger = logging.getLogger(__name__)

STATE_FILE = "disentangle_state.pt"
STAGING_FOLDER = f"{TEMPORARY_PREFIX}saving"
CHECKPOINT, CHECKPOINT_FORMAT_VERSION = "checkpoint", 1
HOW_TO_RESUME = "run the same command with --resume_from_checkpoint true"
NO_SPACE = 2**20  # bytes; torch does not say why a write failed


class Checkpoints:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.staging: Path | None = None  # while one is written

    @cached_property
    def data(self) -> str:
        """Tells the training rows apart from others. Set it if the trainer's data set does not hold them."""
        trainer = self.trainer
        trainer._set_signature_columns_if_needed()
        columns = trainer._signature_columns if trainer.args.remove_unused_columns else None
        return rows_fingerprint(trainer.train_dataset, columns)

    def to_resume(self, asked: str | bool | None) -> str | None:
        args = self.trainer.args
        if args.should_save:
            shutil.rmtree(Path(args.output_dir, STAGING_FOLDER), ignore_errors=True)  # from a kill mid-save
        if asked is not True:
            return str(asked) if asked else None
        found = last_checkpoint(args.output_dir)
        if found is None and any(Path(args.output_dir).glob("checkpoint-*")):
            raise UsageError(
                f"No checkpoint in {args.output_dir} has its optimiser and critics (--save_only_model leaves "
                "them out), so the run cannot resume. Start again in another --output_dir."
            )
        logger.warning(f"Resuming from {found}." if found else "No checkpoint was saved yet: starting at step 0.")
        return str(found) if found else None

    def check(self, checkpoint: str, state: dict[str, Any]) -> None:
        args, precision = self.trainer.args, self.trainer.accelerator.mixed_precision
        if state["precision"] != precision:
            raise UsageError(
                f"{checkpoint} was trained with mixed precision {state['precision']!r}, and this run has "
                f"{precision!r}. Set --bf16 or --fp16 as they were."
            )
        # With `ignore_data_skip`, a user says that the run need not see the rows that it would have seen.
        is_other = args.should_save and not args.ignore_data_skip and state["data"] and state["data"] != self.data
        if on_any_process(bool(is_other), args):
            raise UsageError(
                f"{checkpoint} was trained on other rows than these. Give the data as it was, in the same order, or "
                "begin a new run in another --output_dir."
            )
        if state["threads"] != torch.get_num_threads() and args.device.type == "cpu":
            logger.warning(
                f"{checkpoint} was trained with {state['threads']} thread(s), and sums round by that count. To end "
                f"bit for bit as an unbroken run would, first call torch.set_num_threads({state['threads']})."
            )

    @contextmanager
    def staged(self, run_dir: Path) -> Iterator[None]:
        """The trainer writes into a staging folder, which is renamed, so a folder named checkpoint-N is complete."""
        args, state = self.trainer.args, self.trainer.state
        name = f"checkpoint-{state.global_step}"
        self.staging = staging = run_dir / STAGING_FOLDER
        try:
            yield
            best = run_dir / f"checkpoint-{state.best_global_step}"
            if best.name == name or best.is_dir():
                state.best_model_checkpoint = str(best)
            self.trainer.accelerator.wait_for_everyone()
            if args.should_save:
                state.save_to_json(str(staging / name / "trainer_state.json"))
                record_all(staging / name, CHECKPOINT)
                move_into_place(staging / name, run_dir / name)
        except Exception as error:  # torch, safetensors and tokenizers each report a full disk by a class of their own
            stopped = self.failed_write(run_dir / name, error)
            shutil.rmtree(staging, ignore_errors=True)
            raise stopped from error
        finally:
            self.staging = None
        if args.should_save:
            shutil.rmtree(staging)
            if (args.save_total_limit or 0) > 0:
                remove_checkpoints(run_dir, args.save_total_limit, state.best_model_checkpoint)
        self.trainer.accelerator.wait_for_everyone()

    def write_state(self, folder: str, trainer_state: dict[str, Any]) -> None:
        state, control = self.trainer.state, self.trainer.control
        common = {
            "format_version": CHECKPOINT_FORMAT_VERSION,
            "threads": torch.get_num_threads(),
            "precision": self.trainer.accelerator.mixed_precision,
            "stopped_early": control.should_training_stop and state.global_step < state.max_steps,
            "data": self.data,
        }
        torch.save(common | trainer_state, Path(folder, STATE_FILE))

    def what_is_kept(self) -> str:
        found = last_checkpoint(self.trainer.args.output_dir)
        return f"The last good checkpoint, {found}, is whole." if found else "No checkpoint had been saved yet."

    def failed_write(self, what: object, error: Exception) -> RunStopped:
        folder = Path(self.trainer.args.output_dir)
        is_full = is_full_disk(error) or (folder.is_dir() and shutil.disk_usage(folder).free < NO_SPACE)
        fix = "The disk is full. Free some space" if is_full else "Mend that"
        return RunStopped(
            f"Could not write {what} ({first_line(error)}). {self.what_is_kept()} {fix}, and {HOW_TO_RESUME}."
        )


def checkpoints_in(folder: str | Path, *needed: str) -> list[Path]:
    """Those that have the `needed` files, from the earliest."""
    steps = {path: path.name.removeprefix("checkpoint-") for path in Path(folder).glob("checkpoint-*")}
    found = (path for path in steps if steps[path].isdecimal() and all((path / name).is_file() for name in needed))
    return sorted(found, key=lambda path: int(steps[path]))


def last_checkpoint(output_dir: str | Path) -> Path | None:
    return next(reversed(checkpoints_in(output_dir, STATE_FILE, "optimizer.pt", "trainer_state.json")), None)


def remove_checkpoints(folder: str | Path, keep: int = 0, best: str | None = None) -> None:
    """All but `keep`, which are the latest, the best and then the later ones. What the user put in one stays."""
    found = checkpoints_in(folder, RECORD_FILE)
    protected = {*found[-1:], *(path for path in found if best and path == Path(best))} if keep else set()
    for path in [path for path in found if path not in protected][: max(len(found) - keep, 0)]:
        remove_written(path, CHECKPOINT)
        with suppress(OSError):
            path.rmdir()


def latest_state(folder: str | Path) -> dict[str, Any] | None:
    """Of a checkpoint, or of a run. A search's checkpoints lie in subfolders."""
    complete = (path for path in Path(folder).rglob(STATE_FILE) if STAGING_FOLDER not in path.relative_to(folder).parts)
    latest = max(complete, key=lambda path: path.stat().st_mtime, default=None)
    return read_state(latest.parent) if latest else None


def read_state(checkpoint: str | Path) -> dict[str, Any]:
    path = Path(checkpoint) / STATE_FILE
    if not path.is_file():
        raise UsageError(f"{checkpoint} has no {STATE_FILE}. Resume from a whole checkpoint of this trainer.")
    state = torch.load(path, map_location="cpu", weights_only=True)
    if state["format_version"] > CHECKPOINT_FORMAT_VERSION:
        raise UsageError(
            f"{checkpoint} has format version {state['format_version']}, and this code reads up to "
            f"{CHECKPOINT_FORMAT_VERSION}. Upgrade hf-disentangle."
        )
    return UNRECORDED | state


def on_any_process(flag: bool, args: TrainingArguments) -> bool:
    return flag if args.world_size == 1 else bool(reduce(torch.tensor(float(flag), device=args.device), "sum"))


def move_into_place(source: Path, target: Path) -> None:
    if not target.exists():
        source.rename(target)
        return
    for path in source.iterdir():
        if path.is_dir():
            move_into_place(path, target / path.name)
        else:
            path.replace(target / path.name)
