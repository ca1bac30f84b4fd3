"""The part of the trainer that writes: checkpoints, the saved model and its card, and pushes to the Hub."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import CommitInfo
from torch import Tensor, nn
from torch.nn.modules.module import _IncompatibleKeys
from transformers import Trainer
from transformers.trainer_utils import TrainOutput

from ..errors import RunStopped
from ..files.model_files import CARD_FILE
from .checkpoints import Checkpoints, on_any_process, read_state
from .hub import create_repo
from .narrowing import load_factors
from .publishing import Publisher


class SavingTrainer(Trainer):
    """Routes `Trainer`'s private hooks to `Checkpoints` and `Publisher`, and never saves non-finite weights."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.checkpoints, self.publisher = Checkpoints(self), Publisher(self)
        super().__init__(*args, **kwargs)
        self.resumed: str | None = None  # the checkpoint, while `train` runs
        self.stopped_early = False

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        self.resumed = self.checkpoints.to_resume(resume_from_checkpoint)
        self.stopped_early, self.publisher.card_step = False, None
        if self.resumed:
            self.checkpoints.check(self.resumed, read_state(self.resumed))
        outcome = super().train(self.resumed, *args, **kwargs)
        self.require_finite("weights", *self.model.parameters())
        return outcome

    def extra_state(self) -> dict[str, Any]:
        """What a checkpoint keeps beside `Trainer`'s state."""
        return {}

    def load_extra_state(self, state: dict[str, Any]) -> None:
        """Restores what `extra_state` gave."""

    def is_finite(self, *tensors: Tensor) -> bool:
        """On every process."""
        return not on_any_process(not all(tensor.isfinite().all() for tensor in tensors), self.args)

    def require_finite(self, what: str, *tensors: Tensor) -> None:
        if not self.is_finite(*tensors):
            raise RunStopped(
                f"The {what} became non-finite after {self.state.global_step} steps. "
                f"{self.checkpoints.what_is_kept()} Lower --learning_rate or --mi_weight."
            )

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        # A data loader draws from the global generator, so evaluating would change the weights trained afterwards.
        with torch.random.fork_rng(devices=[]):
            return super().evaluate(*args, **kwargs)

    # Checkpoints

    def _run_epoch(self, *args: Any, **kwargs: Any) -> None:
        # `Trainer`'s loop takes one more step when it resumes from a finished run's checkpoint.
        if self.state.global_step < self.state.max_steps and not self.stopped_early:
            super()._run_epoch(*args, **kwargs)

    def _get_output_dir(self, trial: object) -> str:
        return str(self.checkpoints.staging or super()._get_output_dir(trial))

    def _save_checkpoint(self, model: nn.Module, trial: object) -> None:
        self.require_finite("weights", *self.model.parameters())
        with self.checkpoints.staged(Path(self._get_output_dir(trial))):
            super()._save_checkpoint(model, trial)

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if self.args.should_save:
            self.checkpoints.write_state(output_dir, self.extra_state())

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: nn.Module | None = None) -> None:
        super()._load_from_checkpoint(resume_from_checkpoint, model)
        load_factors(self.model, resume_from_checkpoint)

    def _load_optimizer_and_scheduler(self, checkpoint: str) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        self.load_extra_state(state := read_state(checkpoint))
        self.stopped_early = state["stopped_early"]

    def _load_best_model(self) -> None:
        super()._load_best_model()
        load_factors(self.model, self.state.best_model_checkpoint)
        if not self.args.save_only_model:
            self.load_extra_state(read_state(self.state.best_model_checkpoint))

    def _issue_warnings_after_load(self, load_result: _IncompatibleKeys) -> None:
        # Tied weights are saved once, and a frozen backbone's not at all.
        unsaved = {*getattr(self.model, "all_tied_weights_keys", ()), *getattr(self.model, "fetched_keys", ())}
        missing = [key for key in load_result.missing_keys if key not in unsaved]
        super()._issue_warnings_after_load(load_result._replace(missing_keys=missing))

    # Saving and publishing

    def _save(self, output_dir: str | None = None, state_dict: dict[str, Any] | None = None) -> None:
        save_weights, folder = partial(super()._save, state_dict=state_dict), output_dir or self.args.output_dir
        if self.args.should_save:
            self.publisher.save(save_weights, folder)
        else:
            save_weights(folder)  # it writes nothing, but may have to gather sharded weights

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        super().create_model_card(*args, **kwargs)
        if self.is_world_process_zero():
            self.publisher.adopt_trainers_card()

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        self.push_in_progress = None
        if self.is_world_process_zero():
            self.hub_model_id = create_repo(
                self.args.hub_model_id or Path(self.args.output_dir).absolute().name,
                token or self.args.hub_token,
                self.args.hub_private_repo if private is None else private,
            )

    def push_to_hub(
        self,
        commit_message: str = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **card_settings: Any,
    ) -> CommitInfo | None:
        """Saves, then uploads the model, tokenizer, code, card and results. It always waits for the upload."""
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        if self.hub_model_id is None:
            self.init_hf_repo(token, private)
        self.save_model(_internal_call=True)
        if card_settings or self.publisher.needs_card(Path(self.args.output_dir, CARD_FILE)):
            self.create_model_card(**card_settings)
        return self.publisher.upload(commit_message, token, revision)

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        if self.args.hub_strategy == "every_save":
            self.publisher.upload_progress()
