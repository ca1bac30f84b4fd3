"""The mutual-information penalty as a loss term."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch import Tensor

from ..data.attribute import Attribute
from ..data.labels import MISSING
from ..errors import UsageError
from ..objectives import Objective, ObjectiveConfig, Rows
from ..objectives.critics import Critics
from .arguments import DisentangleArguments
from .terms import LossTerm, Step

MOST_COMBINATIONS = 256
RECENT_ROWS = 512  # that the warnings at the end of a run go by


class Penalty(LossTerm):
    """λ times an objective, over the batches of all processes together.

    With several `attributes` it acts on their combination, which a vector can tell even when it hides each of them.
    """

    def __init__(
        self, objective: type[Objective], args: DisentangleArguments, attributes: Sequence[Attribute], num_labels: int
    ) -> None:
        self.objective, self.args, self.num_labels = objective, args, num_labels
        self.attributes = {attribute.name: attribute for attribute in attributes}
        self.columns = tuple(self.attributes)
        self.log_suffix = f"/{self.columns[0]}" if len(args.attribute_columns) > len(attributes) else ""
        self.critics: Critics | None = None  # built at the first batch, which tells the latent's width
        self.num_classes = math.prod(len(attribute.values) for attribute in attributes)
        if len(attributes) > 1 and self.num_classes > MOST_COMBINATIONS:
            raise UsageError(
                f"The attributes have {self.num_classes:,} combinations, and the critics can learn at most "
                f"{MOST_COMBINATIONS}. Merge some values, or turn intersections off."
            )
        self.guesses: deque[list[int]] = deque(maxlen=RECENT_ROWS)  # a row's value, its label, and the critic's guess
        self.weight: Tensor | float = args.mi_weight  # at the last step that had a penalty

    @property
    def is_capped(self) -> bool:
        return float(self.weight) < 0.99 * self.args.mi_weight

    def attribute_ids(self, step: Step) -> Tensor:
        combined = step.batch[self.columns[0]]
        for column in self.columns[1:]:
            ids, size = step.batch[column], len(self.attributes[column].values)
            combined = (combined * size + ids).masked_fill((combined < 0) | (ids < 0), MISSING)
        return combined

    def encode(self, column: str, values: list[Any]) -> Tensor:
        return torch.as_tensor(self.attributes[column].ids_of(values))

    def build(self, config: ObjectiveConfig) -> Critics:
        self.critics = Critics(self.objective(config), self.args.critics_config, self.args.device)
        return self.critics

    def observe(self, step: Step) -> tuple[Critics, Tensor, Tensor]:
        args, y = self.args, self.attribute_ids(step)
        labels = step.batch["labels"] if self.num_labels else torch.zeros_like(y)
        if labels.shape != y.shape or labels.is_floating_point():
            raise UsageError("--condition_on_label needs one class id per row in `labels`. Turn it off for this task.")
        skipped = (labels < 0) | step.batch.get("skip_penalty", False)
        z = global_batch(step.latent.float(), step.accelerator)
        ids = global_batch(torch.stack([y.masked_fill(skipped, -1), labels], 1), step.accelerator)
        sizes = (z.shape[1], self.num_classes, self.num_labels, args.critic_hidden_size)
        critics = self.critics or self.build(ObjectiveConfig(*sizes, args.critic_dropout, args.alpha))
        critics.observe(z, ids)
        return critics, z, ids

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        critics, z, ids = self.observe(step)
        warmup = self.args.mi_warmup_share
        warmed = min(1.0, step.progress / warmup) if warmup else 1.0
        weight: Tensor | float = self.args.mi_weight * warmed
        pushes, figures = bool(weight), {}
        with torch.set_grad_enabled(pushes):
            penalty = critics.penalty(z, ids, self.args.gate_penalty)
        if step.gradient_limit is not None:
            norm = torch.autograd.grad(penalty, z, retain_graph=True)[0].norm() if pushes else z.new_zeros(())
            weight = warmed * (step.gradient_limit / norm.clamp(min=1e-12)).clamp(max=self.args.mi_weight)
            figures = {"penalty_gradient_norm": weight * norm, "penalty_weight": weight}
            self.weight = torch.where(norm > 0, weight, self.weight)
        if pushes and step.progress > 0.5:
            self.note_guesses(critics, z, ids)
        weighted = weight * penalty
        return weighted if pushes else None, self.named(penalty=penalty, weighted_penalty=weighted, **figures)

    @torch.no_grad()
    def note_guesses(self, critics: Critics, z: Tensor, ids: Tensor) -> None:
        """The critic has not learnt from this batch yet, so it cannot know the rows by heart."""
        known = ids[:, 0] >= 0
        if known.any():
            guesses = critics.objective.log_q(Rows.of(*critics.inputs(z[known], ids[known]))).argmax(1)
            self.guesses.extend(torch.column_stack([ids[known], guesses]).tolist())

    def named(self, **figures: Tensor) -> dict[str, Tensor]:
        return {name + self.log_suffix: figure for name, figure in figures.items()}

    def update(self, fresh: Step | None = None) -> dict[str, Tensor]:
        batch = None if fresh is None else self.observe(fresh)[1:]
        assert self.critics is not None
        critics, figures = self.critics, self.critics.learn(batch)
        if self.args.world_size > 1:
            # Every process did the same arithmetic, but a GPU's kernels need not repeat bit for bit.
            broadcast([tensor for name, tensor in critics.state_dict().items() if not name.startswith("recent_")])
        return self.named(**figures)

    def state_dict(self) -> dict[str, Any]:
        if self.critics is None:
            return {}
        return {
            "config": asdict(self.critics.objective.config),
            "critics": self.critics.state_dict(),
            "optimizer": self.critics.optimizer.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state:
            critics = self.build(ObjectiveConfig(**state["config"]))
            critics.load_state_dict(state["critics"])
            critics.optimizer.load_state_dict(state["optimizer"])


def global_batch(local: Tensor, accelerator: Accelerator) -> Tensor:
    """All processes' rows. This process's rows keep their gradient, scaled up because DDP will average it."""
    if accelerator.num_processes == 1:
        return local
    parts = list(accelerator.gather(local.detach()).chunk(accelerator.num_processes))
    if local.requires_grad:
        parts[accelerator.process_index] = local.detach() + accelerator.num_processes * (local - local.detach())
    return torch.cat(parts)
