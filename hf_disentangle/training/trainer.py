"""The public trainer: it sets up the penalties, the bottleneck and rebalancing, and says how the run went."""

import copy
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset
from torch import Tensor, nn
from torch.utils.data import Sampler
from transformers.trainer_pt_utils import LengthGroupedSampler
from transformers.trainer_utils import TrainOutput

from ..audit.sample import DEFAULT_MAX_ROWS
from ..data.attribute import Attribute
from ..errors import UsageError
from ..objectives.registry import find_objective
from ..pretrained.bottleneck import bottleneck_in
from .advice import Adviser, check_blind_critic, flips_sentence
from .alternating import AlternatingSchedule
from .arguments import AUTOMATIC, DisentangleArguments
from .attributes import DeclaredValues, training_attribute
from .checkpoints import read_state
from .flips import closing_flips
from .gradient_cap import TaskGradient
from .hiding import hidden_by_twins
from .migration import bins_it_began_with
from .narrowing import is_pretrained_classifier, narrow, saved_width, suitable_width
from .penalty import Penalty
from .rebalancing import SeededByEpoch, rebalancing_sampler
from .term_trainer import TermTrainer
from .terms import LossTerm, Step
from .training_rows import label_column_of, showing

logger = logging.getLogger(__name__)


class DisentangleTrainer(TermTrainer):
    """A `Trainer` that adds the penalty set in its `DisentangleArguments`, and trains the penalty's critics.

    It takes all of `Trainer`'s arguments. `train()` returns `Trainer`'s result, and `audit()` shows how much of the
    attribute is left.

    Args:
        model: A pretrained classifier, or any model whose output has `loss` and `latent`.
        args: `DisentangleArguments`, which name the `attribute_column`.
        attribute_values: The attribute's values, for a training set that cannot be scanned for them. With several
            attributes, a mapping from their columns.
        critic_dataset: The second data set of the alternating schedule. By default, half of the training set.
        terms: Further `LossTerm`s to add.

    Example:
        >>> args = DisentangleArguments("runs/fair", attribute_column="gender")
        >>> trainer = DisentangleTrainer(
        ...     model, args, train_dataset=train, eval_dataset=validation, processing_class=tokenizer
        ... )
        >>> trainer.train()
        >>> trainer.audit()["verdict"]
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
        super().__init__(model, args, *trainer_args, terms=terms, **trainer_kwargs)
        if args._n_gpu > 1:
            logger.warning(
                f"Training on one of the {args._n_gpu} GPUs. To use them all, start with `accelerate launch`."
            )
        self.attribute_values, self.bins = attribute_values, args.bins
        self.penalties: list[Penalty] = []
        self.twins = hidden_by_twins(self) if args.hide and not args.is_command else None
        if self.twins:
            self.terms.append(self.twins)
        self.first_states = [copy.deepcopy(term.state_dict()) for term in self.terms] if self.model_init else []
        self.start_afresh()
        if self.rebalances and self.train_dataset is not None and not hasattr(self.train_dataset, "__len__"):
            raise UsageError("A stream cannot be rebalanced. Turn rebalance off, or load the training set whole.")
        if args.schedule == "alternating":
            self.add_callback(AlternatingSchedule(self, showing(critic_dataset, self.term_columns)))

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        outcome = super().train(resume_from_checkpoint, *args, **kwargs)
        if self.advice:
            self.advice.conclude()
        for penalty in self.penalties if self.is_world_process_zero() else ():
            check_blind_critic(penalty)
        for swap, flips in closing_flips(self).items():
            if flips.effect:
                outcome.metrics[f"flips_by_{swap}"] = flips.effect.value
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
        """Trains fresh attackers to read the attribute from `z`, and prints the summary.

        Args:
            eval_dataset: Rows that the model did not train on. By default, the trainer's evaluation set.
            output_dir: Where to write `audit.json` and `report.html`.
            max_rows: Subsample to this many.
            seed: For the attackers and their splits.
            gate_settings: `max_leakage` adds the gate's `decision`. `strict`, `max_exposure`, `beyond_label` and
                `quotes` are as for `audit_vectors`.

        Returns:
            What `audit.json` holds.

        Example:
            >>> assert trainer.audit(max_leakage=5)["decision"] == "passed"
        """
        from .auditing import audit_trained  # here, since training alone needs no attackers

        rows = showing(self.eval_dataset if eval_dataset is None else eval_dataset, self.term_columns)
        return audit_trained(self, rows, self.trained_attribute, output_dir, max_rows, seed, **gate_settings)

    # Setting up a run

    @cached_property
    def attributes(self) -> list[Attribute]:
        columns = self.args.attribute_columns
        return [training_attribute(self.train_dataset, name, self.attribute_values, self.bins) for name in columns]

    def trained_attribute(self, name: str) -> Attribute | None:
        return self.attributes[self.args.attribute_columns.index(name)] if self.train_dataset else None

    def new_penalties(self) -> list[Penalty]:
        objective = find_objective(self.args.objective)
        if objective is None or self.train_dataset is None:
            return []
        num_labels = self.model.config.num_labels if self.args.condition_on_label else 0
        if self.args.intersections and len(self.attributes) > 1:
            return [Penalty(objective, self.args, self.attributes, num_labels)]
        return [Penalty(objective, self.args, [attribute], num_labels) for attribute in self.attributes]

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
        self.reset_counters()
        self.task_gradient, self.resumed_uncapped = TaskGradient(), False
        self.advice: Adviser | None = None

    @property
    def penalises(self) -> bool:
        return bool(self.penalties and self.args.mi_weight)

    def suits_rebalancing(self) -> bool:
        """A row's several labels, or soft ones, may hardly ever repeat, and then nothing can be balanced."""
        rows = self.train_dataset
        column = self.penalises and hasattr(rows, "__len__") and label_column_of(rows)
        return bool(column) and np.asarray(rows[0][column]).size == 1 and is_pretrained_classifier(self.model)

    def _hp_search_setup(self, trial: object) -> None:
        # `train` calls this after `model_init`, trial or not, and before it loads a checkpoint.
        super()._hp_search_setup(trial)
        if self.model_init is not None:
            self.start_afresh()
            for term, state in zip(self.terms[len(self.penalties) :], self.first_states, strict=True):
                term.load_state_dict(copy.deepcopy(state))
        if self.resumed:
            self.restore_settings(read_state(self.resumed))
        # Only now, since a checkpoint decides, and a model that is only audited must stay as it is.
        if self.args.bottleneck_size == AUTOMATIC and (self.resumed or self.penalises):
            narrow(self, saved_width(self.resumed) if self.resumed else suitable_width(self))
        advises = not self.args.is_command and self.penalises and self.is_world_process_zero()
        has_bottleneck = bottleneck_in(self.model) is not None
        self.advice = Adviser(self.penalties, has_bottleneck, self.rebalances) if advises else None

    def _get_train_sampler(self, train_dataset: Dataset | None = None) -> Sampler[int] | None:
        if not self.rebalances:
            sampler = super()._get_train_sampler(train_dataset)
            return SeededByEpoch(sampler, self) if isinstance(sampler, LengthGroupedSampler) else sampler
        is_regression = getattr(getattr(self.model, "config", None), "num_labels", None) == 1
        sampler = rebalancing_sampler(self.train_dataset, self.attributes, self.args.intersections, is_regression)
        return SeededByEpoch(sampler, self)

    # The cap

    @property
    def penalty_cap(self) -> float:
        return 0.0 if self.resumed_uncapped else self.args.penalty_cap

    def before_terms(self, step: Step, task_loss: Tensor) -> Step:
        """Each penalty gets an equal part of the cap."""
        if self.advice:
            self.advice.watch(step)
        if not (self.penalties and self.penalty_cap):
            return step
        norm = self.task_gradient.measure(task_loss, step.head_input, self.accelerator)
        if norm is None or self.task_gradient.running is None:
            return step
        self.record({"task_gradient_norm": norm})
        return replace(step, gradient_limit=self.penalty_cap * self.task_gradient.running / len(self.penalties))

    # Resuming

    def extra_state(self) -> dict[str, Any]:
        settings = {"bins": self.bins, "penalty_cap": self.penalty_cap, "rebalance": self.rebalances}
        return {**super().extra_state(), **settings, "task_gradient": self.task_gradient.running}

    def load_extra_state(self, state: dict[str, Any]) -> None:
        super().load_extra_state(state)
        self.task_gradient.running = state["task_gradient"]

    def restore_settings(self, state: dict[str, Any]) -> None:
        """A resumed run goes on as it began, in all that was left to a default."""
        if self.args.rebalance is None:
            self.rebalances = state["rebalance"]
        if self.penalties and self.penalty_cap and not state["penalty_cap"]:
            self.resumed_uncapped = True
            logger.warning("The checkpoint was trained with no penalty_cap, so this run goes on without one.")
        if not (self.penalties or self.rebalances):
            return
        if state["bins"] not in (0, self.bins):
            raise UsageError(f"The checkpoint was trained with bins={state['bins']}. Resume it so.")
        bins = [state["bins"]] * len(self.attributes)
        if len(self.penalties) == len(self.attributes):  # each has critics of its own
            bins = bins_it_began_with(state, self.attributes)
        if any(count != self.bins for count in bins):
            logger.warning("A numeric attribute goes on with the classes or quantiles that the checkpoint gave it.")
            named = zip(self.args.attribute_columns, bins, strict=True)
            self.attributes = [training_attribute(self.train_dataset, n, self.attribute_values, b) for n, b in named]
            self.bins = state["bins"]
            self.renew_penalties()
