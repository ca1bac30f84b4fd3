"""The mutual-information penalty as a loss term."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch import Tensor, nn

from ..data.labels import LabelSet, label_name
from ..errors import UsageError, listed
from ..objectives import Objective, ObjectiveConfig, Rows
from ..objectives.registry import find_objective
from ..objectives.whitening import RunningWhitener
from .arguments import DisentangleArguments
from .terms import LossTerm, Step


class Critics(nn.Module):
    """An objective, with all that its critics remember: class counts, whitening statistics and recent latents."""

    counts: Tensor
    recent_z: Tensor
    recent_ids: Tensor

    def __init__(self, objective: Objective, args: DisentangleArguments) -> None:
        super().__init__()
        config = objective.config
        self.objective, self.balanced = objective, args.balance_attribute
        self.whitener = RunningWhitener(config.latent_size) if args.whiten else None
        self.register_buffer("counts", torch.zeros(config.num_classes, dtype=torch.long))
        self.register_buffer("recent_z", torch.zeros(args.critic_buffer_size, config.latent_size))
        self.register_buffer("recent_ids", torch.zeros(args.critic_buffer_size, 2, dtype=torch.long))

    def observe(self, z: Tensor, ids: Tensor) -> None:
        """`ids` has each row's attribute and task label."""
        z, capacity = z.detach(), len(self.recent_z)
        if self.whitener is not None:
            self.whitener.observe(z)
        known = ids[:, 0] >= 0
        z, ids = z[known][-capacity:], ids[known][-capacity:]
        slots = (self.counts.sum() + torch.arange(len(z), device=z.device)) % capacity
        self.recent_z[slots], self.recent_ids[slots] = z, ids
        self.counts += ids[:, 0].bincount(minlength=len(self.counts))

    def recent(self, rows: int) -> tuple[Tensor, Tensor]:
        filled = min(int(self.counts.sum()), len(self.recent_z))
        slots = torch.randint(max(filled, 1), (rows if filled else 0,)).to(self.counts.device)
        return self.recent_z[slots], self.recent_ids[slots]

    def inputs(self, z: Tensor, ids: Tensor) -> tuple[Tensor, Tensor, Tensor | None, Tensor | None]:
        y, labels = ids.unbind(1)
        return (
            z if self.whitener is None else self.whitener(z),
            y,
            labels if self.objective.config.num_labels else None,
            1 / self.counts.clamp(min=1)[y] if self.balanced else None,
        )


class Penalty(LossTerm):
    """λ times an objective, over the batches of all processes together."""

    def __init__(
        self,
        objective: type[Objective],
        args: DisentangleArguments,
        column: str,
        values: Sequence[str],
        num_labels: int,
    ) -> None:
        self.objective, self.args, self.values, self.num_labels = objective, args, LabelSet(values), num_labels
        self.columns = (column,)
        self.log_suffix = f"/{column}" if len(args.attribute_columns) > 1 else ""
        self.critics: Critics | None = None  # built at the first batch, which tells the latent's width

    def encode(self, column: str, values: list[Any]) -> Tensor:
        if "-1" not in self.values:
            values = [None if value == -1 else value for value in values]
        return torch.tensor(self.values.ids(values, f"the column {column!r}"))

    def build(self, config: ObjectiveConfig, accelerator: Accelerator) -> Critics:
        self.accelerator = accelerator
        self.critics = Critics(self.objective(config), self.args).to(accelerator.device)
        self.weights = list(self.critics.parameters())
        self.optimizer = torch.optim.AdamW(self.weights, self.args.critic_learning_rate, weight_decay=0.0, fused=True)
        return self.critics

    def observe(self, step: Step) -> tuple[Critics, Tensor, Tensor]:
        args, y = self.args, step.batch[self.columns[0]]
        labels = step.batch["labels"] if self.num_labels else torch.zeros_like(y)
        if labels.shape != y.shape or labels.is_floating_point():
            raise UsageError("--condition_on_label needs one class id per row in `labels`. Turn it off for this task.")
        skipped = (labels < 0) | step.batch.get("skip_penalty", False)
        z = global_batch(step.latent.float(), step.accelerator)
        ids = global_batch(torch.stack([y.masked_fill(skipped, -1), labels], 1), step.accelerator)
        critics = self.critics or self.build(
            ObjectiveConfig(
                z.shape[1], len(self.values), self.num_labels, args.critic_hidden_size, args.critic_dropout, args.alpha
            ),
            step.accelerator,
        )
        critics.observe(z, ids)
        return critics, z, ids

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        critics, z, ids = self.observe(step)
        warmup = self.args.mi_warmup_share
        weight = self.args.mi_weight * (min(1.0, step.progress / warmup) if warmup else 1.0)
        critics.eval().requires_grad_(False)
        with torch.set_grad_enabled(weight > 0):
            penalty = critics.objective(*critics.inputs(z, ids), gated=self.args.gate_penalty)
        return weight * penalty if weight else None, self.named(penalty=penalty, weighted_penalty=weight * penalty)

    def named(self, **figures: Tensor) -> dict[str, Tensor]:
        return {name + self.log_suffix: figure for name, figure in figures.items()}

    def update(self, fresh: Step | None = None) -> dict[str, Tensor]:
        if fresh is not None:
            critics, z, ids = self.observe(fresh)
            batches = [(z.detach(), ids)]
        else:
            assert self.critics is not None
            critics = self.critics
            batches = [critics.recent(self.args.critic_batch_size) for _ in range(self.args.critic_steps)]
        critics.train().requires_grad_(True)
        first_logs: dict[str, Tensor] = {}
        for z, ids in batches:
            rows = Rows.of(*critics.inputs(z, ids))
            if len(rows.y):
                loss, logs = critics.objective.critic_loss(rows)
                self.optimizer.zero_grad()
                loss.backward()
                if self.args.schedule == "alternating" and self.args.max_grad_norm > 0:
                    nn.utils.clip_grad_norm_(self.weights, self.args.max_grad_norm)
                self.optimizer.step()
                first_logs = first_logs or logs
        if self.accelerator.num_processes > 1:
            # Every process did the same arithmetic, but a GPU's kernels need not repeat bit for bit.
            broadcast([tensor for name, tensor in critics.state_dict().items() if not name.startswith("recent_")])
        return self.named(**first_logs)

    def state_dict(self) -> dict[str, Any]:
        if self.critics is None:
            return {}
        return {
            "config": asdict(self.critics.objective.config),
            "critics": self.critics.state_dict(),
            "optimizer": self.optimizer.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any], accelerator: Accelerator) -> None:
        if state:
            self.build(ObjectiveConfig(**state["config"]), accelerator).load_state_dict(state["critics"])
            self.optimizer.load_state_dict(state["optimizer"])


def penalty_terms(args: DisentangleArguments, model: Any, dataset: Any, attribute_values: Any) -> list[LossTerm]:
    objective, terms = find_objective(args.objective), list[LossTerm]()
    if objective is None or dataset is None:
        return terms
    for column in args.attribute_columns:
        values = attribute_values.get(column) if isinstance(attribute_values, Mapping) else attribute_values
        values = values_in(dataset, column) if values is None else values
        names = LabelSet.of_counts({label_name(value): len(values) for value in values}, column)
        terms.append(Penalty(objective, args, column, names, model.config.num_labels if args.condition_on_label else 0))
    return terms


def values_in(dataset: Any, column: str) -> Sequence[Any]:
    if isinstance(dataset, Mapping):
        raise UsageError("train_dataset holds several splits. Pass one, such as dataset['train'].")
    columns = getattr(dataset, "column_names", None) or list(next(iter(dataset), ()))
    if column not in columns:
        raise UsageError(
            f"The training set has no column {column!r}. Set attribute_column to one of: {listed(columns)}."
        )
    feature: Any = (getattr(dataset, "features", None) or {}).get(column)
    if not hasattr(dataset, "__len__"):
        if hasattr(feature, "num_classes"):
            return range(feature.num_classes)
        raise UsageError("A stream cannot be scanned for the attribute's values. Pass attribute_values=[...].")
    # A ClassLabel column marks a missing value with -1.
    return LabelSet.of((c for c in cells_in(dataset, column) if c != -1 or not hasattr(feature, "num_classes")), column)


def cells_in(dataset: Any, column: str) -> Iterable[Any]:
    return dataset[column] if hasattr(dataset, "features") else (dataset[row][column] for row in range(len(dataset)))


def global_batch(local: Tensor, accelerator: Accelerator) -> Tensor:
    """All processes' rows. This process's rows keep their gradient, scaled up because DDP will average it."""
    if accelerator.num_processes == 1:
        return local
    parts = list(accelerator.gather(local.detach()).chunk(accelerator.num_processes))
    if local.requires_grad:
        parts[accelerator.process_index] = local.detach() + accelerator.num_processes * (local - local.detach())
    return torch.cat(parts)
