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
from ...files.earlier_releases import report_in
from ...files.folders import claim_folder, is_empty, remove_written, saving
from ...files.json_file import write_json
from ...files.model_files import LOCAL_REPORTS, MODEL, MODEL_FILES, RESULTS_FILE, SETTINGS_FILE
from ...files.record import RECORD_FILE, edit_file, read_record
from ...training.checkpoints import HOW_TO_RESUME, latest_state
from ...training.migration import RETIRED_SETTINGS, settings_it_began_with
from .arguments import RunSettings

LOCK_FILE = f"{TEMPORARY_PREFIX}lock"
RUN = "run"  # the job of what outlasts a saved model

# These leave the trained weights alone, or only say how far to go, so a resumed run may change them.
FREE_PREFIXES = (
    "resume_", "output_dir", "hub_", "push_", "log", "report_", "run_name", "disable_tqdm", "save_", "eval_",
    "per_device_eval", "max_eval", "final_scores", "dataloader_pin", "local_rank", "do_",
    "max_steps", "num_train_epochs", "dataset", "num_beams", "compare_", "conditional_scores", "brief_scores",
    "max_fluency_rows",
)  # fmt: skip
# As a prefix, the first would free a loss term's weight too. The kind is checked against the checkpoint's model.
FREE_NAMES = ("language_model", "kind", "strict", "max_exposure", "quotes", *RETIRED_SETTINGS)
PATH_SETTINGS = ("dataset", "start_from", "backbone", "model", "queries", "tagger", "words", "language_model")
PRIVATE = ("hub_token", "resume_from_checkpoint", "output_dir", "local_rank", "push_to_hub", "hub_model_id")


def chosen_settings(args: RunSettings) -> dict[str, Any]:
    """The settings that differ from their defaults. Paths are cut to their last part, since cards show these."""
    chosen = {}
    for field in fields(args):
        value: Any = args.given.get(field.name)
        value = value.value if isinstance(value, Enum) else value
        default = field.default_factory() if field.default_factory is not MISSING else field.default
        if field.init and field.name not in PRIVATE and value != default:
            chosen[field.name] = value
    return without_paths(json.loads(json.dumps(chosen, default=str)))


def without_paths(settings: dict[str, Any]) -> dict[str, Any]:
    def shortened(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [shortened(name, item) for item in value]
        if not isinstance(value, str) or not value or name.startswith("prompt"):
            return value
        is_path = Path(value).is_absolute() or (name in PATH_SETTINGS and Path(value).exists())
        return Path(value).resolve().name if is_path else value

    return {name: shortened(name, value) for name, value in settings.items()}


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


def resumed_state(args: RunSettings) -> dict[str, Any] | None:
    return latest_state(args.output_dir if args.resume is True else str(args.resume)) if args.resume else None


def check_output_dir(args: RunSettings) -> None:
    """A resumed run also gets the defaults that it began with."""
    folder, resume = Path(args.output_dir), args.resume
    if isinstance(resume, str) and not Path(resume).is_dir():
        raise UsageError(f"There is no checkpoint folder {resume}. Give one, or true for the latest.")
    holds_a_run = not is_empty(folder) and (folder / SETTINGS_FILE).is_file()
    if not is_empty(folder) and not (resume and holds_a_run):
        fix = f" To go on with its run, {HOW_TO_RESUME}." if holds_a_run else ""
        raise UsageError(f"The output folder {folder} is not empty. Name another --output_dir.{fix}")
    stored = (folder if holds_a_run or not isinstance(resume, str) else Path(resume).parent) / SETTINGS_FILE
    before = without_paths(json.loads(stored.read_text("utf-8"))) if stored.is_file() else {}
    began_with, chosen = settings_it_began_with(args, before, resumed_state(args)), chosen_settings(args)
    for name in began_with.keys() - chosen.keys():
        setattr(args, name, began_with[name])
        args.given[name] = began_with[name]
    if holds_a_run:
        require_same_settings(args, before | began_with)
        earlier = report_in(folder / RESULTS_FILE)
        args.earlier_metrics = {name: value for name, value in earlier.items() if name.startswith("train_")}
        if args.should_save and "leakage_budget" in earlier:
            remove_written(folder, MODEL, [RESULTS_FILE])
    if args.should_save:
        remove_written(folder, "swap-test")  # a closing test's
        # A run that an earlier release began has no record. Its model is set aside when the new one is saved.
        is_recorded = SETTINGS_FILE in read_record(folder / RECORD_FILE)
        claim_folder(folder, MODEL, [*MODEL_FILES, *LOCAL_REPORTS] if is_recorded else [])


def store_settings(args: RunSettings) -> None:
    path = Path(args.output_dir, SETTINGS_FILE)
    if path.is_file():
        edit_file(path, json.dumps(chosen_settings(args), indent=2, ensure_ascii=False) + "\n")
    else:
        with saving(path.parent, RUN) as draft:
            write_json(draft / SETTINGS_FILE, chosen_settings(args))


def require_same_settings(args: RunSettings, before: dict[str, Any]) -> None:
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
