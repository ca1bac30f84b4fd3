"""Ends training, and chooses the model to keep, by the worst group on validation.

Average accuracy goes on rising while a model learns a small group's few rows by heart, and fails that group's others.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import broadcast_object_list
from torch import Tensor
from transformers import TrainerCallback, TrainerControl, TrainerState

from ...audit.groups import all_groups, worst_group
from ...data.labelled import LabelledRows
from ...models import FairForSequenceClassification
from ...training.terms import LossTerm
from .arguments import FairArguments
from .result import Check, Selection

MOST_CHECKED_ROWS = 1000  # of a group
CHECKS, CHECKS_OF_FROZEN = 10, 20
PATIENCE = 0.4  # the share of a run's checks that may fall short in a row
LEAST_TOLERANCE, MOST_TOLERANCE = 2.0, 5.0  # points
PRIOR_SHIFTS = (0.0, 0.5, 1.0)  # from the labels' shares as they are to equal shares


class WorstGroupKeeper(LossTerm, TrainerCallback):
    """Keeps the latest model that is about as good as the best, since the penalty has had longest to clean that one.

    It is a term so that checkpoints hold its state.
    """

    def __init__(
        self,
        model: FairForSequenceClassification,
        data: LabelledRows,
        logits_of: Callable[[np.ndarray], np.ndarray],
        seed: int,
        shifts: Sequence[float] = PRIOR_SHIFTS,
        is_frozen: bool = False,
    ) -> None:
        self.is_frozen = is_frozen
        validation, rng = data.splits["validation"], np.random.default_rng(seed)
        by_group = all_groups(data.labels.ids[validation], [attribute.ids[validation] for attribute in data.attributes])
        groups = [validation[rng.permutation(rows)[:MOST_CHECKED_ROWS]] for rows in by_group]
        self.rows = np.unique(np.concatenate(groups))
        self.groups, self.labels = [np.searchsorted(self.rows, rows) for rows in groups], data.labels.ids[self.rows]
        counts = np.bincount(data.labels.ids[data.splits["train"]], minlength=len(data.labels.values)).clip(1)
        self.log_shares = np.log(counts / counts.max())
        self.model, self.logits_of, self.shifts = model, logits_of, shifts
        self.checks: list[Check] = []
        self.kept: dict[str, Tensor] = {}

    def check(self, step: int) -> Check:
        """Rare labels make the worst groups, so the decision may also be shifted their way."""
        logits = self.logits_of(self.rows)
        readings = {
            shift: worst_group((logits - shift * self.log_shares).argmax(1) == self.labels, self.groups)
            for shift in self.shifts
        }
        shift = max(readings, key=lambda candidate: readings[candidate].merit)
        return broadcast_object_list([Check(step, *readings[shift], shift)])[0]  # GPUs need not agree bit for bit

    @property
    def kept_check(self) -> Check:
        best = max(self.checks, key=lambda check: check.merit)
        floor = best.merit - min(max(best.error, LEAST_TOLERANCE), MOST_TOLERANCE)  # the best is partly luck
        return [check for check in self.checks if check.merit >= floor][-1]

    def on_step_end(self, args: FairArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        step, checks = state.global_step, CHECKS_OF_FROZEN if self.is_frozen else CHECKS
        is_due = step % math.ceil(state.max_steps / checks) == 0 and step >= args.mi_warmup_share * state.max_steps
        if not is_due and step < state.max_steps:
            return
        self.checks.append(self.check(step))
        if self.kept_check.step == step:
            trained = ((name, weight) for name, weight in self.model.named_parameters() if weight.requires_grad)
            self.kept = {name: weight.detach().to("cpu", copy=True) for name, weight in trained}
        elif sum(check.step > self.kept_check.step for check in self.checks) >= PATIENCE * checks:
            control.should_training_stop = True
            control.should_save |= args.save_strategy != "no"

    @torch.no_grad()
    def on_train_end(self, *_: object, **__: object) -> None:
        if self.checks:
            self.model.load_state_dict(self.kept, strict=False)
            bias = self.model.head_parameters()[-1]
            bias.sub_(torch.as_tensor(self.kept_check.shift * self.log_shares).to(bias))

    def selection(self, planned_steps: int) -> Selection | None:
        return Selection(self.kept_check, self.checks, planned_steps) if self.checks else None

    def state_dict(self) -> dict[str, Any]:
        return {"checks": [list(check) for check in self.checks], "kept": self.kept}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.checks, self.kept = [Check(*check) for check in state["checks"]], state["kept"]
