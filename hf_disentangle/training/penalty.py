"""The mutual-information penalty as a loss term."""

from dataclasses import asdict
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch import Tensor

from ..attribute import Attribute
from ..errors import UsageError
from ..objectives import Objective, ObjectiveConfig
from ..objectives.critics import Critics
from .arguments import DisentangleArguments
from .terms import LossTerm, Step


class Penalty(LossTerm):
    """λ times an objective, over the batches of all processes together."""

    def __init__(
        self, objective: type[Objective], args: DisentangleArguments, attribute: Attribute, num_labels: int
    ) -> None:
        self.objective, self.args, self.attribute, self.num_labels = objective, args, attribute, num_labels
        self.columns = (attribute.name,)
        self.log_suffix = f"/{attribute.name}" if len(args.attribute_columns) > 1 else ""
        self.critics: Critics | None = None  # built at the first batch, which tells the latent's width

    def encode(self, column: str, values: list[Any]) -> Tensor:
        return torch.as_tensor(self.attribute.ids_of(values))

    def build(self, config: ObjectiveConfig) -> Critics:
        self.critics = Critics(self.objective(config), self.args.critics_config, self.args.device)
        return self.critics

    def observe(self, step: Step) -> tuple[Critics, Tensor, Tensor]:
        args, y = self.args, step.batch[self.columns[0]]
        labels = step.batch["labels"] if self.num_labels else torch.zeros_like(y)
        if labels.shape != y.shape or labels.is_floating_point():
            raise UsageError("--condition_on_label needs one class id per row in `labels`. Turn it off for this task.")
        skipped = (labels < 0) | step.batch.get("skip_penalty", False)
        z = global_batch(step.latent.float(), step.accelerator)
        ids = global_batch(torch.stack([y.masked_fill(skipped, -1), labels], 1), step.accelerator)
        sizes = (z.shape[1], len(self.attribute.values), self.num_labels, args.critic_hidden_size)
        critics = self.critics or self.build(ObjectiveConfig(*sizes, args.critic_dropout, args.alpha))
        critics.observe(z, ids)
        return critics, z, ids

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        critics, z, ids = self.observe(step)
        warmup = self.args.mi_warmup_share
        weight = self.args.mi_weight * (min(1.0, step.progress / warmup) if warmup else 1.0)
        with torch.set_grad_enabled(weight > 0):
            penalty = critics.penalty(z, ids, self.args.gate_penalty)
        return weight * penalty if weight else None, self.named(penalty=penalty, weighted_penalty=weight * penalty)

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
