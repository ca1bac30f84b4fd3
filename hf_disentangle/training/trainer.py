import copy
import inspect
import logging
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from torch import Tensor, nn
from torch.utils.data import DataLoader, Sampler
from transformers.trainer_utils import TrainOutput
from transformers.utils import ModelOutput

from ..audit.sample import DEFAULT_MAX_ROWS
from ..columns.attribute import Attribute
from ..errors import UsageError
from ..objectives.registry import find_objective
from ..stock.bottleneck import bottleneck_in
from ..stock.latents import head_parameters, latent_of, watching_head, without_adapter_wrapper
from .advice import Adviser
from .alternating import AlternatingSchedule
from .arguments import DisentangleArguments
from .attributes import DeclaredValues, training_attribute
from .collators import Collator, TermCollator
from .gradient_cap import TaskGradient
from .narrow_trainer import NarrowTrainer
from .penalty import IntersectionPenalty, Penalty
from .rebalancing import rebalancing_sampler
from .safe_trainer import SeededByEpoch
from .terms import LossTerm, Step, separate_randomness

logger = logging.getLogger(__name__)

MOST_OVERFLOWS = 20


class DisentangleTrainer(NarrowTrainer):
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
        if isinstance(model, getattr(sys.modules.get("sentence_transformers"), "SentenceTransformer", ())):
            raise UsageError(
                "A SentenceTransformer gives a wide vector, which this penalty cannot clean. Use `hf-disentangle "
                "train-eraser` or hf_disentangle.train_eraser. To train a classifier on its encoder, load it with "
                "AutoModelForSequenceClassification."
            )
        super().__init__(model, args, *trainer_args, **trainer_kwargs)
        if args._n_gpu > 1:
            logger.warning(
                f"Training on one of the {args._n_gpu} GPUs. To use them all, start with `accelerate launch`."
            )
        self.attribute_values, self.bins = attribute_values, args.bins
        self.penalties: list[Penalty] = []
        self.terms = list(terms)
        self.first_states = [copy.deepcopy(term.state_dict()) for term in terms] if self.model_init else []
        self.start_afresh()
        self.term_columns = {*args.attribute_columns, *(column for term in self.terms for column in term.columns)}
        self.model_columns = set(inspect.signature(without_adapter_wrapper(self.model).forward).parameters)
        # `Trainer` assumes that a forward with **kwargs divides its loss across batches. Stock classifiers do not, so
        # accumulation or more processes would multiply their loss, and shift the penalty's weight.
        self.model_accepts_loss_kwargs = "num_items_in_batch" in self.model_columns
        self.data_collator: Collator = TermCollator(
            self.data_collator, self.terms, hidden=self.term_columns - self.model_columns
        )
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
        if self.args.intersections and len(self.attributes) > 1:
            return [IntersectionPenalty(objective, self.args, self.attributes, num_labels)]
        return [Penalty(objective, self.args, attribute, num_labels) for attribute in self.attributes]

    def renew_penalties(self) -> None:
        """In place, since the collator shares the list of terms."""
        replaced, self.penalties = len(self.penalties), self.new_penalties()
        self.terms[:replaced] = self.penalties

    def start_afresh(self) -> None:
        """Forgets all that belongs to an earlier model."""
        self.narrow_model()
        self.renew_penalties()
        self.figures: dict[str, list[Tensor]] = defaultdict(list)
        self.draws, self.task_gradient, self.resumed_uncapped = 0, TaskGradient(), False
        self.overflows = 0  # batches in a row
        self.advice: Adviser | None = None

    def _hp_search_setup(self, trial: object) -> None:
        # `train` calls this after `model_init`, trial or not, and before it loads a checkpoint.
        super()._hp_search_setup(trial)
        if self.model_init is not None:
            self.start_afresh()
            for term, state in zip(self.terms[len(self.penalties) :], self.first_states, strict=True):
                term.load_state_dict(copy.deepcopy(state))
        advises = self.args.advises and self.penalties and self.args.mi_weight and self.is_world_process_zero()
        self.advice = Adviser(self.penalties, bottleneck_in(self.model) is not None) if advises else None

    def train(self, *args: Any, **kwargs: Any) -> TrainOutput:
        outcome = super().train(*args, **kwargs)
        if self.advice:
            self.advice.conclude()
        return outcome

    def audit(
        self,
        eval_dataset: Dataset | None = None,
        *,
        output_dir: str | Path | None = None,
        max_rows: int = DEFAULT_MAX_ROWS,
        seed: int = 0,
    ) -> dict[str, Any]:
        """Attacks `z` afresh on the evaluation set, prints the summary, and returns what `audit.json` holds.

        With `output_dir`, it also writes that file and `report.html` there.
        """
        from ..workflows.audit.trained import audit_trained

        return audit_trained(
            self, self.eval_dataset if eval_dataset is None else eval_dataset, output_dir, max_rows, seed
        )

    @property
    def penalty_cap(self) -> float:
        return 0.0 if self.resumed_uncapped else self.args.penalty_cap

    @contextmanager
    def evaluation_collator(self) -> Iterator[None]:
        own = self.data_collator
        self.data_collator = replace(own, is_training=False) if isinstance(own, TermCollator) else own
        try:
            yield
        finally:
            self.data_collator = own

    def get_eval_dataloader(self, *args: Any, **kwargs: Any) -> DataLoader[Any]:
        with self.evaluation_collator():
            return super().get_eval_dataloader(*args, **kwargs)

    def get_test_dataloader(self, *args: Any, **kwargs: Any) -> DataLoader[Any]:
        with self.evaluation_collator():
            return super().get_test_dataloader(*args, **kwargs)

    def _set_signature_columns_if_needed(self) -> None:
        super()._set_signature_columns_if_needed()
        self._signature_columns: list[str] = sorted({*self._signature_columns, *self.term_columns})

    def _get_train_sampler(self, train_dataset: Dataset | None = None) -> Sampler[int] | None:
        if not self.args.rebalance:
            return super()._get_train_sampler(train_dataset)
        is_regression = getattr(getattr(self.model, "config", None), "num_labels", None) == 1
        sampler = rebalancing_sampler(self.train_dataset, self.attributes, self.args.intersections, is_regression)
        return SeededByEpoch(sampler, self)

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
        self, model: nn.Module, batch: dict[str, Any], items: Tensor | None = None, capped: bool = False
    ) -> tuple[Tensor, Step | None]:
        with self.running_terms():
            for term in self.terms:
                batch = term.prepare(batch)
        with watching_head(self.model) as head_inputs:
            loss, outputs = super().compute_loss(model, self.model_inputs(batch), True, items)
        if not self.terms:
            self.overflowed(loss)
            return loss, None
        progress = self.state.global_step / max(self.state.max_steps, 1)
        latent = latent_of(outputs, head_inputs, batch, self.model)
        if self.overflowed(loss, latent):
            return loss, None
        limit = (
            self.gradient_limit(loss.mean() / self.share_of_step(items), [*head_inputs, latent][0]) if capped else None
        )
        return loss, Step(latent, outputs, batch, progress, self.accelerator, limit)

    def overflowed(self, *tensors: Tensor) -> bool:
        """Under float16, the scaler skips a step that overflows. The terms must not learn from it either."""
        self.overflows = 0 if self.accelerator.scaler is None or self.is_finite(*tensors) else self.overflows + 1
        return self.overflows > 0

    def gradient_limit(self, task_loss: Tensor, head_input: Tensor) -> Tensor | None:
        """Each penalty gets an equal part of the cap."""
        norm = self.task_gradient.measure(task_loss, head_input, self.accelerator)
        if norm is None or self.task_gradient.running is None:
            return None
        self.record({"task_gradient_norm": norm})
        return self.penalty_cap * self.task_gradient.running / len(self.penalties)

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
        loss, step = self.task_step(model, inputs, num_items_in_batch, bool(self.penalties and self.penalty_cap))
        if self.advice and step:
            self.advice.watch(step)
        if self.overflows:
            return (loss, None) if return_outputs else loss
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

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            # A term may have a figure on one process and none on another.
            parts = gather_object([{name: torch.stack(values).mean().item() for name, values in self.figures.items()}])
            names = dict.fromkeys(name for part in parts for name in part)
            logs = logs | {name: fmean(part[name] for part in parts if name in part) for name in names}
            self.figures.clear()
        super().log(logs, start_time)

    def extra_state(self) -> dict[str, Any]:
        return {
            "draws": self.draws,
            "bins": self.bins,
            "penalty_cap": self.penalty_cap,
            "task_gradient": self.task_gradient.running,
            "terms": [term.state_dict() for term in self.terms],
        }

    def before_resuming(self, state: dict[str, Any]) -> None:
        began_with = state.get("bins", 0)  # a checkpoint without the entry took every number as a class
        if began_with == self.bins or not (self.penalties or self.args.rebalance):
            return
        if began_with != 0:
            raise UsageError(f"The checkpoint was trained with bins={began_with}. Resume it so.")
        if any(attribute.is_numeric for attribute in self.attributes):
            logger.warning("The checkpoint took each number of an attribute as a class, so this run goes on unbinned.")
        self.bins, self.attributes = 0, [attribute.as_classes() for attribute in self.attributes]
        self.renew_penalties()

    def load_extra_state(self, state: dict[str, Any]) -> None:
        if len(state["terms"]) != len(self.terms):
            raise UsageError("The checkpoint was trained with other loss terms. Resume with the same --objective.")
        with self.running_terms():
            for term, term_state in zip(self.terms, state["terms"], strict=True):
                term.load_state_dict(term_state)
        self.draws, self.task_gradient.running = state["draws"], state.get("task_gradient")
        if self.penalties and self.penalty_cap and not state.get("penalty_cap"):
            self.resumed_uncapped = True
            logger.warning("The checkpoint was trained with no penalty_cap, so this run goes on without one.")
