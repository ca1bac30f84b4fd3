"""A run's output folder: who may write into it, and the settings that it was started with."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields
from enum import Enum
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...errors import UsageError
from ...files.atomic import TEMPORARY_PREFIX
from ...files.folders import is_empty
from ...files.model_files import SETTINGS_FILE
from ...training.checkpoints import HOW_TO_RESUME, latest_state
from ...training.migration import RETIRED_SETTINGS, settings_it_began_with
from .arguments import RunArguments

LOCK_FILE = f"{TEMPORARY_PREFIX}lock"

# These leave the trained weights alone, or only say how far to go, so a resumed run may change them.
FREE_PREFIXES = (
    "resume_", "output_dir", "hub_", "push_", "log", "report_", "run_name", "disable_tqdm", "save_", "eval_",
    "per_device_eval", "max_eval", "final_scores", "dataloader_pin", "local_rank", "do_",
    "max_steps", "num_train_epochs", "dataset", "num_beams", "compare_", "conditional_scores", "brief_scores",
    "max_fluency_rows",
)  # fmt: skip
# As a prefix, the first would free a loss term's weight too. The kind is checked against the checkpoint's model.
FREE_NAMES = ("language_model", "kind", "strict", "max_exposure", "quotes", *RETIRED_SETTINGS)
PRIVATE = ("hub_token", "resume_from_checkpoint", "output_dir", "local_rank", "push_to_hub", "hub_model_id")


def chosen_settings(args: RunArguments) -> dict[str, Any]:
    """The settings that differ from their defaults. Paths are cut to their last part, since cards show these."""
    chosen = {}
    for field in fields(args):
        value: Any = args.given.get(field.name)
        value = value.value if isinstance(value, Enum) else value
        default = field.default_factory() if field.default_factory is not MISSING else field.default
        if field.init and field.name not in PRIVATE and value != default:
            is_path = field.name in ("dataset", "start_from", "backbone") and Path(value).exists()
            chosen[field.name] = Path(value).resolve().name if is_path else value
    return json.loads(json.dumps(chosen, default=str))


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Keeps other runs out. The system drops the lock with its process, so a killed run does not block its resuming."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--output_dir {folder} is a file. Name a new or empty folder.")
    is_new, lock = not folder.exists(), FileLock(folder / LOCK_FILE, blocking=False)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire()
    except Timeout as error:
        raise UsageError(f"Another run is using {folder}. Wait for it to end, or name another --output_dir.") from error
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            (folder / LOCK_FILE).unlink(missing_ok=True)
            if is_new:
                folder.rmdir()  # only if the run was refused before it wrote anything


def resumed_state(args: RunArguments) -> dict[str, Any] | None:
    return latest_state(args.output_dir if args.resume is True else str(args.resume)) if args.resume else None


def check_output_dir(args: RunArguments) -> None:
    """A resumed run also gets the defaults that it began with."""
    folder, resume = Path(args.output_dir), args.resume
    if isinstance(resume, str) and not Path(resume).is_dir():
        raise UsageError(f"There is no checkpoint folder {resume}. Give one, or true for the latest.")
    holds_a_run = not is_empty(folder) and (folder / SETTINGS_FILE).is_file()
    if not is_empty(folder) and not (resume and holds_a_run):
        fix = f" To go on with its run, {HOW_TO_RESUME}." if holds_a_run else ""
        raise UsageError(f"The output folder {folder} is not empty. Name another --output_dir.{fix}")
    stored = (folder if holds_a_run or not isinstance(resume, str) else Path(resume).parent) / SETTINGS_FILE
    before = json.loads(stored.read_text("utf-8")) if stored.is_file() else {}
    began_with, chosen = settings_it_began_with(args, before, resumed_state(args)), chosen_settings(args)
    for name in began_with.keys() - chosen.keys():
        setattr(args, name, began_with[name])
        args.given[name] = began_with[name]
    if holds_a_run:
        require_same_settings(args, before | began_with)


def require_same_settings(args: RunArguments, before: dict[str, Any]) -> None:
    now, free = chosen_settings(args), (*FREE_NAMES, *getattr(args, "unused_settings", ()))
    changed = [
        f"--{name} {before[name]}" if name in before else f"no --{name}"
        for name in sorted(before.keys() | now.keys())
        if before.get(name) != now.get(name) and not name.startswith(FREE_PREFIXES) and name not in free
    ]
    if changed:
        raise UsageError(
            f"The run in {args.output_dir} began with {', '.join(changed)}. Resume it so, or use --start_from."
        )


def backbone_name(name: str) -> str:
    """A folder is recorded in full, so that the saved model finds it from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name
