"""The part of the trainer that adds `LossTerm`s to the model's loss. It knows no term by name."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers.utils import ModelOutput

from ..errors import UsageError
from ..pretrained.latents import head_parameters, latent_of, watching_head, without_adapter_wrapper
from .collators import Collator, TermCollator
from .saving_trainer import SavingTrainer
from .terms import LossTerm, Step, separate_randomness
from .training_rows import showing

MOST_OVERFLOWS = 20


class TermTrainer(SavingTrainer):
    """Batches the terms' columns, runs the terms at each step, logs their figures and checkpoints their state."""

    def __init__(self, *args: Any, terms: Sequence[LossTerm] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.terms = list(terms)
        self.term_columns = {*self.args.attribute_columns, *(column for term in terms for column in term.columns)}
        self.train_dataset: Dataset = showing(self.train_dataset, self.term_columns)
        self.model_columns = set(inspect.signature(without_adapter_wrapper(self.model).forward).parameters)
        # `Trainer` assumes that a forward with **kwargs divides its loss across batches. Pretrained classifiers do not,
        # so accumulation or more processes would multiply their loss, and shift the penalty's weight.
        self.model_accepts_loss_kwargs = "num_items_in_batch" in self.model_columns
        self.data_collator: Collator = TermCollator(
            self.data_collator, self.terms, hidden=self.term_columns - self.model_columns
        )
        self.reset_counters()

    def reset_counters(self) -> None:
        self.figures: dict[str, list[Tensor]] = defaultdict(list)
        self.draws = 0  # of random streams, by the terms
        self.overflows = 0  # batches in a row

    # Batches

    @contextmanager
    def evaluation_collator(self) -> Iterator[None]:
        collator = self.data_collator
        self.data_collator = replace(collator, is_training=False) if isinstance(collator, TermCollator) else collator
        try:
            yield
        finally:
            self.data_collator = collator

    def get_eval_dataloader(self, *args: Any, **kwargs: Any) -> DataLoader[Any]:
        with self.evaluation_collator():
            return super().get_eval_dataloader(*args, **kwargs)

    def get_test_dataloader(self, *args: Any, **kwargs: Any) -> DataLoader[Any]:
        with self.evaluation_collator():
            return super().get_test_dataloader(*args, **kwargs)

    def _set_signature_columns_if_needed(self) -> None:
        super()._set_signature_columns_if_needed()
        self._signature_columns: list[str] = sorted({*self._signature_columns, *self.term_columns})

    def model_inputs(self, batch: dict[str, Any]) -> dict[str, Any]:
        return {key: batch[key] for key in batch if key in self.model_columns or key not in self.term_columns}

    # Steps

    @contextmanager
    def running_terms(self) -> Iterator[None]:
        self.draws += 1
        with (
            separate_randomness(self.args.device, self.args.seed, self.draws),
            torch.autocast(self.args.device.type, enabled=False),
        ):
            yield

    def task_step(
        self, model: nn.Module, batch: dict[str, Any], items: Tensor | None = None
    ) -> tuple[Tensor, Step | None]:
        """The model's loss, and its forward pass for the terms, unless there are none or it overflowed."""
        with self.running_terms():
            for term in self.terms:
                batch = term.prepare(batch)
        with watching_head(self.model) as head_inputs:
            loss, outputs = super().compute_loss(model, self.model_inputs(batch), True, items)
        if not self.terms:
            self.overflowed(loss)
            return loss, None
        latent = latent_of(outputs, head_inputs, batch, self.model)
        if self.overflowed(loss, latent):
            return loss, None
        progress = self.state.global_step / max(self.state.max_steps, 1)
        return loss, Step(latent, outputs, batch, progress, self.accelerator, head_input=[*head_inputs, latent][0])

    def before_terms(self, step: Step, task_loss: Tensor) -> Step:
        """The step as the terms should get it."""
        return step

    def overflowed(self, *tensors: Tensor) -> bool:
        """Under float16, the scaler skips a step that overflows. The terms must not learn from it either."""
        self.overflows = 0 if self.accelerator.scaler is None or self.is_finite(*tensors) else self.overflows + 1
        return self.overflows > 0

    def compute_loss(
        self,
        model: nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Tensor | None = None,
    ) -> Tensor | tuple[Tensor, ModelOutput | None]:
        if not model.training:
            # The task's loss alone: choosing a checkpoint by the penalised loss would pick the best-fooled critic.
            return super().compute_loss(model, self.model_inputs(inputs), return_outputs, num_items_in_batch)
        loss, step = self.task_step(model, inputs, num_items_in_batch)
        share = self.share_of_step(num_items_in_batch)
        task_loss = loss.mean() / share
        if not self.overflows:
            self.record({"task_loss": task_loss})
        if step:
            step = self.before_terms(step, task_loss)
            for term in self.terms:
                with self.running_terms():
                    term_loss, figures = term.loss(step)
                self.record(figures)
                if term_loss is not None:
                    loss = loss + share * term_loss
        return (loss, step.outputs if step else None) if return_outputs else loss

    def share_of_step(self, num_items_in_batch: Tensor | None) -> float:
        """Under accumulation, `Trainer` divides the loss by the number of batches unless the model already has."""
        divided = getattr(self, "loss_is_scaled_for_ga", None)  # which transformers 5.18 lacks
        if divided is None:
            divided = (self.model_accepts_loss_kwargs and num_items_in_batch is not None) or self.compute_loss_func
        return 1 / getattr(self, "current_gradient_accumulation_steps", 1) if divided else 1.0

    def training_step(
        self, model: nn.Module, inputs: dict[str, Any], num_items_in_batch: Tensor | None = None
    ) -> Tensor:
        loss = super().training_step(model, inputs, num_items_in_batch)
        if 0 < self.overflows <= MOST_OVERFLOWS:
            return torch.zeros_like(loss)
        self.require_finite("loss", loss)
        if self.args.schedule == "alternating":
            for parameter in head_parameters(self.model):
                parameter.grad = None
        elif self.accelerator.sync_gradients:
            self.update_terms()
        return loss

    def update_terms(self, fresh: Step | None = None) -> None:
        for term in self.terms:
            with self.running_terms():
                self.record(term.update(fresh))

    # Logs and checkpoints

    def record(self, figures: dict[str, Tensor]) -> None:
        for name, value in figures.items():
            self.figures[name].append(value.detach().float())

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            # A term may have a figure on one process and none on another.
            parts = gather_object([{name: torch.stack(values).mean().item() for name, values in self.figures.items()}])
            names = dict.fromkeys(name for part in parts for name in part)
            logs = logs | {name: fmean(part[name] for part in parts if name in part) for name in names}
            self.figures.clear()
        super().log(logs, start_time)

    def extra_state(self) -> dict[str, Any]:
        return {"draws": self.draws, "terms": [term.state_dict() for term in self.terms]}

    def load_extra_state(self, state: dict[str, Any]) -> None:
        if len(state["terms"]) != len(self.terms):
            raise UsageError("The checkpoint was trained with other loss terms. Resume with the same --objective.")
        with self.running_terms():
            for term, term_state in zip(self.terms, state["terms"], strict=True):
                term.load_state_dict(term_state)
        self.draws = state["draws"]
