"""A `Trainer` that loses nothing to a kill, a full disk or a diverged loss."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import reduce
from datasets import Dataset
from torch import Tensor, nn
from torch.nn.modules.module import _IncompatibleKeys
from torch.utils.data import Sampler, WeightedRandomSampler
from transformers import Trainer, TrainingArguments
from transformers.trainer_pt_utils import LengthGroupedSampler
from transformers.trainer_utils import TrainOutput, rotate_checkpoints

from ..errors import RunStopped, UsageError, first_line, is_full_disk
from ..whole_files import TEMPORARY_PREFIX

logger = logging.getLogger(__name__)

STATE_FILE = "disentangle_state.pt"
STAGING_FOLDER = f"{TEMPORARY_PREFIX}saving"
CHECKPOINT_FORMAT_VERSION = 1
HOW_TO_RESUME = "run the same command with --resume_from_checkpoint true"
NO_SPACE = 2**20  # bytes; torch does not say why a write failed
WRITE_ERRORS = Exception  # torch, safetensors and tokenizers each report a full disk by a class of their own


def last_checkpoint(output_dir: str | Path) -> Path | None:
    whole = [
        folder
        for folder in Path(output_dir).glob("checkpoint-*")
        if folder.name.removeprefix("checkpoint-").isdecimal()
        and all((folder / name).is_file() for name in (STATE_FILE, "optimizer.pt", "trainer_state.json"))
    ]
    return max(whole, key=lambda folder: int(folder.name.removeprefix("checkpoint-")), default=None)


class SeededByEpoch(Sampler[int]):
    """A sampler with a `generator` left unset draws from the global generator, so a resumed epoch would differ."""

    def __init__(self, sampler: LengthGroupedSampler | WeightedRandomSampler, trainer: Trainer) -> None:
        self.sampler, self.trainer = sampler, trainer

    def __len__(self) -> int:
        return len(self.sampler)

    def __iter__(self) -> Iterator[int]:
        seed = self.trainer.args.data_seed + int(self.trainer.state.epoch or 0)
        self.sampler.generator = torch.Generator().manual_seed(seed)
        return iter(self.sampler)


class SafeTrainer(Trainer):
    staging: Path | None = None
    stopped_early = False

    def extra_state(self) -> dict[str, Any]:
        """What a subclass adds to each checkpoint."""
        return {}

    def load_extra_state(self, state: dict[str, Any]) -> None:
        """Restores what `extra_state` gave."""

    def before_resuming(self, state: dict[str, Any]) -> None:
        """Sees the checkpoint's state before the data loader is built."""

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        if resume_from_checkpoint is True:
            found = last_checkpoint(self.args.output_dir)
            if found is None and any(Path(self.args.output_dir).glob("checkpoint-*")):
                raise UsageError(
                    f"No checkpoint in {self.args.output_dir} has its optimiser and critics (--save_only_model leaves "
                    "them out), so the run cannot resume. Start again in another --output_dir."
                )
            logger.warning(f"Resuming from {found}." if found else "No checkpoint was saved yet: starting at step 0.")
            resume_from_checkpoint = str(found) if found else None
        if self.args.should_save:
            shutil.rmtree(Path(self.args.output_dir) / STAGING_FOLDER, ignore_errors=True)  # from a kill mid-save
        if resume_from_checkpoint:
            self.before_resuming(read_state(resume_from_checkpoint))
        self.stopped_early = False
        outcome = super().train(resume_from_checkpoint, *args, **kwargs)
        self.require_finite("weights", *self.model.parameters())
        return outcome

    def what_is_kept(self) -> str:
        found = last_checkpoint(self.args.output_dir)
        return f"The last good checkpoint, {found}, is whole." if found else "No checkpoint had been saved yet."

    def failed_write(self, what: object, error: Exception) -> RunStopped:
        folder = Path(self.args.output_dir)
        is_full = is_full_disk(error) or (folder.is_dir() and shutil.disk_usage(folder).free < NO_SPACE)
        fix = "The disk is full. Free some space" if is_full else "Mend that"
        return RunStopped(
            f"Could not write {what} ({first_line(error)}). {self.what_is_kept()} {fix}, and {HOW_TO_RESUME}."
        )

    def is_finite(self, *tensors: Tensor) -> bool:
        """On every process."""
        return not on_any_process(not all(tensor.isfinite().all() for tensor in tensors), self.args)

    def require_finite(self, what: str, *tensors: Tensor) -> None:
        if not self.is_finite(*tensors):
            raise RunStopped(
                f"The {what} became non-finite after {self.state.global_step} steps. {self.what_is_kept()} "
                "Lower --learning_rate or --mi_weight."
            )

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        # A data loader draws from the global generator, so evaluating would change the weights trained afterwards.
        with torch.random.fork_rng(devices=[]):
            return super().evaluate(*args, **kwargs)

    def _get_train_sampler(self, train_dataset: Dataset | None = None) -> Sampler[int] | None:
        sampler = super()._get_train_sampler(train_dataset)
        return SeededByEpoch(sampler, self) if isinstance(sampler, LengthGroupedSampler) else sampler

    def _run_epoch(self, *args: Any, **kwargs: Any) -> None:
        # The stock loop takes one more step when it resumes from a finished run's checkpoint.
        if self.state.global_step < self.state.max_steps and not self.stopped_early:
            super()._run_epoch(*args, **kwargs)

    def _get_output_dir(self, trial: object) -> str:
        return str(self.staging) if self.staging else super()._get_output_dir(trial)

    def _save_checkpoint(self, model: nn.Module, trial: object) -> None:
        """Writes into a staging folder and renames, so a folder named checkpoint-N is always whole."""
        self.require_finite("weights", *self.model.parameters())
        run_dir = Path(self._get_output_dir(trial))
        name = f"checkpoint-{self.state.global_step}"
        self.staging = staging = run_dir / STAGING_FOLDER
        try:
            super()._save_checkpoint(model, trial)
            best = run_dir / f"checkpoint-{self.state.best_global_step}"
            if best.name == name or best.is_dir():
                self.state.best_model_checkpoint = str(best)
            self.accelerator.wait_for_everyone()
            if self.args.should_save:
                self.state.save_to_json(str(staging / name / "trainer_state.json"))
                move_into_place(staging / name, run_dir / name)
        except WRITE_ERRORS as error:
            stopped = self.failed_write(run_dir / name, error)
            shutil.rmtree(staging, ignore_errors=True)
            raise stopped from error
        finally:
            self.staging = None
        if self.args.should_save:
            shutil.rmtree(staging)
            rotate_checkpoints(str(run_dir), self.args.save_total_limit, self.state.best_model_checkpoint)
        self.accelerator.wait_for_everyone()

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if self.args.should_save:
            state = {
                "format_version": CHECKPOINT_FORMAT_VERSION,
                "threads": torch.get_num_threads(),
                "precision": self.accelerator.mixed_precision,
                "stopped_early": self.control.should_training_stop and self.state.global_step < self.state.max_steps,
                **self.extra_state(),
            }
            torch.save(state, Path(output_dir) / STATE_FILE)

    def _load_optimizer_and_scheduler(self, checkpoint: str) -> None:
        state = read_state(checkpoint)
        if state["precision"] != self.accelerator.mixed_precision:
            raise UsageError(
                f"{checkpoint} was trained with mixed precision {state['precision']!r}, and this run has "
                f"{self.accelerator.mixed_precision!r}. Set --bf16 or --fp16 as they were."
            )
        if state["threads"] != torch.get_num_threads() and self.args.device.type == "cpu":
            logger.warning(
                f"{checkpoint} was trained with {state['threads']} thread(s), and sums round by that count. To end "
                f"bit for bit as an unbroken run would, first call torch.set_num_threads({state['threads']})."
            )
        super()._load_optimizer_and_scheduler(checkpoint)
        self.stopped_early = state["stopped_early"]
        self.load_extra_state(state)

    def _load_best_model(self) -> None:
        super()._load_best_model()
        if not self.args.save_only_model:
            self.load_extra_state(read_state(self.state.best_model_checkpoint))

    def _issue_warnings_after_load(self, load_result: _IncompatibleKeys) -> None:
        # Tied weights are saved once, and a frozen backbone's not at all.
        unsaved = {*getattr(self.model, "all_tied_weights_keys", ()), *getattr(self.model, "fetched_keys", ())}
        missing = [key for key in load_result.missing_keys if key not in unsaved]
        super()._issue_warnings_after_load(load_result._replace(missing_keys=missing))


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
    return state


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
