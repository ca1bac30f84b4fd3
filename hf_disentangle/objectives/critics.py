"""Trains an objective's critics beside any encoder. It needs no trainer."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .base import Objective, Rows
from .whitening import RunningWhitener


@dataclass(frozen=True)
class CriticsConfig:
    """Each `learn` takes `steps` steps, on `batch_size` of the last `buffer_size` latents that were observed."""

    learning_rate: float = 3e-3
    steps: int = 3
    batch_size: int = 128
    buffer_size: int = 512
    balanced: bool = True  # the attribute's values count equally
    whiten: bool = True
    max_grad_norm: float = 0.0  # 0 does not clip


class Critics(nn.Module):
    """An objective, with all that its critics remember: class counts, whitening statistics and recent latents.

    In every method, `ids` has two columns: each row's attribute, negative if blank, and its task label.
    """

    counts: Tensor
    recent_z: Tensor
    recent_ids: Tensor

    def __init__(self, objective: Objective, config: CriticsConfig, device: torch.device | str = "cpu") -> None:
        super().__init__()
        self.objective, self.config, width = objective, config, objective.config.latent_size
        self.whitener = RunningWhitener(width) if config.whiten else None
        self.register_buffer("counts", torch.zeros(objective.config.num_classes, dtype=torch.long))
        self.register_buffer("recent_z", torch.zeros(config.buffer_size, width))
        self.register_buffer("recent_ids", torch.zeros(config.buffer_size, 2, dtype=torch.long))
        self.to(device)
        self.optimizer = torch.optim.AdamW(self.parameters(), config.learning_rate, weight_decay=0.0, fused=True)

    def observe(self, z: Tensor, ids: Tensor) -> None:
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
            1 / self.counts.clamp(min=1)[y] if self.config.balanced else None,
        )

    def penalty(self, z: Tensor, ids: Tensor, gated: bool = True) -> Tensor:
        """Its gradient reaches `z` alone."""
        self.eval().requires_grad_(False)
        return self.objective(*self.inputs(z, ids), gated=gated)

    def learn(self, fresh: tuple[Tensor, Tensor] | None = None) -> dict[str, Tensor]:
        """Trains on recent latents, or for one step on a `fresh` batch. Gives the first step's figures."""
        config, first_figures = self.config, dict[str, Tensor]()
        batches = [fresh] if fresh else [self.recent(config.batch_size) for _ in range(config.steps)]
        self.train().requires_grad_(True)
        for z, ids in batches:
            rows = Rows.of(*self.inputs(z.detach(), ids))
            if len(rows.y):
                loss, figures = self.objective.critic_loss(rows)
                self.optimizer.zero_grad()
                loss.backward()
                if config.max_grad_norm > 0:
                    nn.utils.clip_grad_norm_(self.parameters(), config.max_grad_norm)
                self.optimizer.step()
                first_figures = first_figures or figures
        return first_figures
