import inspect
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from datasets import Dataset
from torch import Tensor, nn
from torch.utils.data import Sampler
from transformers.utils import ModelOutput

from ..attribute import Attribute
from ..errors import UsageError
from ..latents import head_parameters, latent_of, watching_head, without_adapter_wrapper
from ..objectives.registry import find_objective
from .alternating import AlternatingSchedule
from .arguments import DisentangleArguments
from .attributes import DeclaredValues, training_attribute
from .collators import Collator, TermCollator
from .hub import PublishingTrainer
from .penalty import Penalty
from .rebalancing import rebalancing_sampler
from .safe_trainer import SeededByEpoch
from .terms import LossTerm, Step, separate_randomness

logger = logging.getLogger(__name__)


class DisentangleTrainer(PublishingTrainer):
    """A `Trainer` that adds the penalty set in its `DisentangleArguments`, and trains the penalty's critics.

    Args:
        attribute_values: The attribute's values, for a training set that cannot be scanned for them. With several
            attributes, a mapping from their columns.
        critic_dataset: The second data set of the alternating schedule. By default, half of the training set.
        terms: Further `LossTerm`s to add.
    """

    def __init__(
        self,
        model: nn.Module | None = None,
        args: DisentangleArguments | None = None,
        *trainer_args: Any,
        attribute_values: DeclaredValues = None,
        critic_dataset: Dataset | None = None,
        terms: Sequence[LossTerm] = (),
        **trainer_kwargs: Any,
    ) -> None:
        if not isinstance(args, DisentangleArguments):
            raise UsageError("Pass args=DisentangleArguments(attribute_column=...) in place of TrainingArguments.")
        super().__init__(model, args, *trainer_args, **trainer_kwargs)
        self.attribute_values, self.bins = attribute_values, args.bins
        self.penalties = self.new_penalties()
        self.terms = [*self.penalties, *terms]
        self.term_columns = {*args.attribute_columns, *(column for term in self.terms for column in term.columns)}
        self.model_columns = set(inspect.signature(without_adapter_wrapper(self.model).forward).parameters)
        # `Trainer` assumes that a forward with **kwargs divides its loss across batches. Stock classifiers do not, so
        # accumulation or more processes would multiply their loss, and shift the penalty's weight.
        self.model_accepts_loss_kwargs = "num_items_in_batch" in self.model_columns
        self.data_collator: Collator = TermCollator(
            self.data_collator, self.terms, hidden=self.term_columns - self.model_columns
        )
        self.figures: dict[str, list[Tensor]] = defaultdict(list)
        self.draws = 0
        if args.rebalance and self.train_dataset is not None and not hasattr(self.train_dataset, "__len__"):
            raise UsageError("A stream cannot be rebalanced. Turn rebalance off, or load the training set whole.")
        if args.schedule == "alternating":
            self.add_callback(AlternatingSchedule(self, critic_dataset))

    @cached_property
    def attributes(self) -> list[Attribute]:
        columns = self.args.attribute_columns
        return [training_attribute(self.train_dataset, name, self.attribute_values, self.bins) for name in columns]

    def new_penalties(self) -> list[Penalty]:
        objective = find_objective(self.args.objective)
        if objective is None or self.train_dataset is None:
            return []
        num_labels = self.model.config.num_labels if self.args.condition_on_label else 0
        return [Penalty(objective, self.args, attribute, num_labels) for attribute in self.attributes]

    def _set_signature_columns_if_needed(self) -> None:
        super()._set_signature_columns_if_needed()
        self._signature_columns: list[str] = sorted({*self._signature_columns, *self.term_columns})

    def _get_train_sampler(self, train_dataset: Dataset | None = None) -> Sampler[int] | None:
        if not self.args.rebalance:
            return super()._get_train_sampler(train_dataset)
        return SeededByEpoch(rebalancing_sampler(self.train_dataset, self.attributes), self)

    @contextmanager
    def running_terms(self) -> Iterator[None]:
        self.draws += 1
        with (
            separate_randomness(self.args.device, self.args.seed, self.draws),
            torch.autocast(self.args.device.type, enabled=False),
        ):
            yield

    def record(self, figures: dict[str, Tensor]) -> None:
        for name, value in figures.items():
            self.figures[name].append(value.detach().float())

    def task_step(
        self, model: nn.Module, batch: dict[str, Any], items: Tensor | None = None
    ) -> tuple[Tensor, Step | None]:
        with self.running_terms():
            for term in self.terms:
                batch = term.prepare(batch)
        with watching_head(self.model) as head_inputs:
            loss, outputs = super().compute_loss(model, self.model_inputs(batch), True, items)
        if not self.terms:
            return loss, None
        progress = self.state.global_step / max(self.state.max_steps, 1)
        return loss, Step(latent_of(outputs, head_inputs, batch), outputs, batch, progress, self.accelerator)

    def model_inputs(self, batch: dict[str, Any]) -> dict[str, Any]:
        return {key: batch[key] for key in batch if key in self.model_columns or key not in self.term_columns}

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
        self.record({"task_loss": loss.mean() / share})
        for term in self.terms:
            assert step is not None
            with self.running_terms():
                term_loss, figures = term.loss(step)
            self.record(figures)
            if term_loss is not None:
                loss = loss + share * term_loss
        return (loss, step.outputs if step else None) if return_outputs else loss

    def share_of_step(self, num_items_in_batch: Tensor | None) -> float:
        """Under accumulation, `Trainer` divides the loss by the number of batches unless the model already has."""
        divided = self.loss_is_scaled_for_ga
        if divided is None:
            divided = (self.model_accepts_loss_kwargs and num_items_in_batch is not None) or self.compute_loss_func
        return 1 / getattr(self, "current_gradient_accumulation_steps", 1) if divided else 1.0

    def training_step(
        self, model: nn.Module, inputs: dict[str, Any], num_items_in_batch: Tensor | None = None
    ) -> Tensor:
        loss = super().training_step(model, inputs, num_items_in_batch)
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

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            means = {name: torch.stack(values).mean() for name, values in self.figures.items()}
            logs = logs | {name: self.accelerator.reduce(mean, "mean").item() for name, mean in means.items()}
            self.figures.clear()
        super().log(logs, start_time)

    def extra_state(self) -> dict[str, Any]:
        return {"draws": self.draws, "bins": self.bins, "terms": [term.state_dict() for term in self.terms]}

    def before_resuming(self, state: dict[str, Any]) -> None:
        began_with = state.get("bins", 0)  # a checkpoint without the entry took every number as a class
        if began_with == self.bins or not (self.penalties or self.args.rebalance):
            return
        if began_with != 0:
            raise UsageError(f"The checkpoint was trained with bins={began_with}. Resume it so.")
        if any(attribute.is_numeric for attribute in self.attributes):
            logger.warning("The checkpoint took each number of an attribute as a class, so this run goes on unbinned.")
        self.bins, self.attributes = 0, [attribute.as_classes() for attribute in self.attributes]
        for penalty, attribute in zip(self.penalties, self.attributes, strict=False):
            penalty.attribute = attribute

    def load_extra_state(self, state: dict[str, Any]) -> None:
        if len(state["terms"]) != len(self.terms):
            raise UsageError("The checkpoint was trained with other loss terms. Resume with the same --objective.")
        with self.running_terms():
            for term, term_state in zip(self.terms, state["terms"], strict=True):
                term.load_state_dict(term_state)
        self.draws = state["draws"]
