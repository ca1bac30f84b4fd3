import copy
import inspect
import logging
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from datasets import Dataset
from huggingface_hub import CommitInfo
from torch import Tensor, nn
from torch.nn.modules.module import _IncompatibleKeys
from torch.utils.data import DataLoader, Sampler
from transformers import Trainer
from transformers.trainer_pt_utils import LengthGroupedSampler
from transformers.trainer_utils import TrainOutput
from transformers.utils import ModelOutput

from ..audit.sample import DEFAULT_MAX_ROWS
from ..data.attribute import Attribute
from ..errors import RunStopped, UsageError
from ..files.model_files import CARD_FILE
from ..objectives.registry import find_objective
from ..pretrained.bottleneck import bottleneck_in
from ..pretrained.latents import head_parameters, latent_of, watching_head, without_adapter_wrapper
from .advice import Adviser, check_blind_critic, flips_sentence
from .alternating import AlternatingSchedule
from .arguments import AUTOMATIC, DisentangleArguments
from .attributes import DeclaredValues, training_attribute
from .checkpoints import Checkpoints, on_any_process, read_state
from .collators import Collator, TermCollator
from .flips import closing_flips
from .gradient_cap import TaskGradient
from .hiding import hidden_by_twins
from .hub import create_repo
from .migration import bins_it_began_with
from .narrowing import is_stock_classifier, load_factors, narrow, saved_width, suitable_width
from .penalty import IntersectionPenalty, Penalty
from .publishing import Publisher
from .rebalancing import SeededByEpoch, rebalancing_sampler
from .terms import LossTerm, Step, separate_randomness
from .training_rows import label_column_of, showing

logger = logging.getLogger(__name__)

MOST_OVERFLOWS = 20


class DisentangleTrainer(Trainer):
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
        self.checkpoints, self.publisher = Checkpoints(self), Publisher(self)
        super().__init__(model, args, *trainer_args, **trainer_kwargs)
        self.term_columns = {*args.attribute_columns, *(column for term in terms for column in term.columns)}
        self.train_dataset: Dataset = showing(self.train_dataset, self.term_columns)
        self.resumed: str | None = None  # the checkpoint, while `train` runs
        self.stopped_early = False
        if args._n_gpu > 1:
            logger.warning(
                f"Training on one of the {args._n_gpu} GPUs. To use them all, start with `accelerate launch`."
            )
        self.attribute_values, self.bins = attribute_values, args.bins
        self.penalties: list[Penalty] = []
        self.twins = hidden_by_twins(self) if args.hide and not args.is_command else None
        self.terms = [*terms, *filter(None, [self.twins])]
        self.first_states = [copy.deepcopy(term.state_dict()) for term in self.terms] if self.model_init else []
        self.start_afresh()
        self.model_columns = set(inspect.signature(without_adapter_wrapper(self.model).forward).parameters)
        # `Trainer` assumes that a forward with **kwargs divides its loss across batches. Stock classifiers do not, so
        # accumulation or more processes would multiply their loss, and shift the penalty's weight.
        self.model_accepts_loss_kwargs = "num_items_in_batch" in self.model_columns
        self.data_collator: Collator = TermCollator(
            self.data_collator, self.terms, hidden=self.term_columns - self.model_columns
        )
        if self.rebalances and self.train_dataset is not None and not hasattr(self.train_dataset, "__len__"):
            raise UsageError("A stream cannot be rebalanced. Turn rebalance off, or load the training set whole.")
        if args.schedule == "alternating":
            self.add_callback(AlternatingSchedule(self, showing(critic_dataset, self.term_columns)))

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
        if self.twins:
            self.processing_class = self.twins.blind(self.model)
        if self.args.bottleneck_size != AUTOMATIC:
            narrow(self, self.args.bottleneck_size)
        self.renew_penalties()
        self.rebalances: bool = self.suits_rebalancing() if self.args.rebalance is None else self.args.rebalance
        self.figures: dict[str, list[Tensor]] = defaultdict(list)
        self.draws, self.task_gradient, self.resumed_uncapped = 0, TaskGradient(), False
        self.overflows = 0  # batches in a row
        self.advice: Adviser | None = None

    @property
    def penalises(self) -> bool:
        return bool(self.penalties and self.args.mi_weight)

    def suits_rebalancing(self) -> bool:
        """A row's several labels, or soft ones, may hardly ever repeat, and then nothing can be balanced."""
        rows = self.train_dataset
        column = self.penalises and hasattr(rows, "__len__") and label_column_of(rows)
        return bool(column) and np.asarray(rows[0][column]).size == 1 and is_stock_classifier(self.model)

    def _hp_search_setup(self, trial: object) -> None:
        # `train` calls this after `model_init`, trial or not, and before it loads a checkpoint.
        super()._hp_search_setup(trial)
        if self.model_init is not None:
            self.start_afresh()
            for term, state in zip(self.terms[len(self.penalties) :], self.first_states, strict=True):
                term.load_state_dict(copy.deepcopy(state))
        if self.resumed:
            self.go_on_as_it_began(read_state(self.resumed))
        # Only now, since a checkpoint decides, and a model that is only audited must stay as it is.
        if self.args.bottleneck_size == AUTOMATIC and (self.resumed or self.penalises):
            narrow(self, saved_width(self.resumed) if self.resumed else suitable_width(self))
        advises = not self.args.is_command and self.penalises and self.is_world_process_zero()
        has_bottleneck = bottleneck_in(self.model) is not None
        self.advice = Adviser(self.penalties, has_bottleneck, self.rebalances) if advises else None

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        self.resumed = self.checkpoints.to_resume(resume_from_checkpoint)
        self.stopped_early, self.publisher.card_step = False, None
        if self.resumed:
            self.checkpoints.check(self.resumed, read_state(self.resumed))
        outcome = super().train(self.resumed, *args, **kwargs)
        self.require_finite("weights", *self.model.parameters())
        if self.advice:
            self.advice.conclude()
        for penalty in self.penalties if self.is_world_process_zero() else ():
            check_blind_critic(penalty)
        for swap, flips in closing_flips(self).items():
            outcome.metrics.update({f"flips_by_{swap}": flips.effect.value} if flips.effect else {})
            if self.is_world_process_zero():
                print(flips_sentence(flips, self.args.hide))
        return outcome

    def audit(
        self,
        eval_dataset: Dataset | None = None,
        *,
        output_dir: str | Path | None = None,
        max_rows: int = DEFAULT_MAX_ROWS,
        seed: int = 0,
        **gate_settings: Any,
    ) -> dict[str, Any]:
        """Attacks `z` afresh on the evaluation set, prints the summary, and returns what `audit.json` holds.

        With `output_dir`, it also writes that file and `report.html` there. `max_leakage` adds the gate's `decision`,
        and `strict`, `max_exposure`, `beyond_label` and `quotes` are as for `audit_vectors`.
        """
        from .auditing import audit_trained  # here, since training alone needs no attackers

        rows = showing(self.eval_dataset if eval_dataset is None else eval_dataset, self.term_columns)
        return audit_trained(self, rows, output_dir, max_rows, seed, **gate_settings)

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
        if not self.rebalances:
            sampler = super()._get_train_sampler(train_dataset)
            return SeededByEpoch(sampler, self) if isinstance(sampler, LengthGroupedSampler) else sampler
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
        divided = getattr(self, "loss_is_scaled_for_ga", None)  # which older transformers lack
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
        # The stock loop takes one more step when it resumes from a finished run's checkpoint.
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
            settings = {"bins": self.bins, "penalty_cap": self.penalty_cap, "rebalance": self.rebalances}
            progress = {"draws": self.draws, "task_gradient": self.task_gradient.running}
            terms = [term.state_dict() for term in self.terms]
            self.checkpoints.write_state(output_dir, {**settings, **progress, "terms": terms})

    def go_on_as_it_began(self, state: dict[str, Any]) -> None:
        """In all that was left to a default."""
        if self.args.rebalance is None:
            self.rebalances = state["rebalance"]
        if self.penalties and self.penalty_cap and not state["penalty_cap"]:
            self.resumed_uncapped = True
            logger.warning("The checkpoint was trained with no penalty_cap, so this run goes on without one.")
        if not (self.penalties or self.rebalances):
            return
        if state["bins"] not in (0, self.bins):
            raise UsageError(f"The checkpoint was trained with bins={state['bins']}. Resume it so.")
        has_critics_each = len(self.penalties) == len(self.attributes)
        bins = (
            bins_it_began_with(state, self.attributes) if has_critics_each else [state["bins"]] * len(self.attributes)
        )
        if any(own != self.bins for own in bins):
            logger.warning("A numeric attribute goes on with the classes or quantiles that the checkpoint gave it.")
            named = zip(self.args.attribute_columns, bins, strict=True)
            self.attributes = [training_attribute(self.train_dataset, n, self.attribute_values, b) for n, b in named]
            self.bins = state["bins"]
            self.renew_penalties()

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: nn.Module | None = None) -> None:
        super()._load_from_checkpoint(resume_from_checkpoint, model)
        load_factors(self.model, resume_from_checkpoint)

    def _load_optimizer_and_scheduler(self, checkpoint: str) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        self.load_terms(state := read_state(checkpoint))
        self.stopped_early = state["stopped_early"]

    def _load_best_model(self) -> None:
        super()._load_best_model()
        load_factors(self.model, self.state.best_model_checkpoint)
        if not self.args.save_only_model:
            self.load_terms(read_state(self.state.best_model_checkpoint))

    def load_terms(self, state: dict[str, Any]) -> None:
        if len(state["terms"]) != len(self.terms):
            raise UsageError("The checkpoint was trained with other loss terms. Resume with the same --objective.")
        with self.running_terms():
            for term, term_state in zip(self.terms, state["terms"], strict=True):
                term.load_state_dict(term_state)
        self.draws, self.task_gradient.running = state["draws"], state["task_gradient"]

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
            self.publisher.adopt_stock_card()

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
