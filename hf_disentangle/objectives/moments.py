import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .base import ObjectiveConfig, Rows
from .renyi import Renyi

MEMORY = 8192  # rows. A network that learns from the last few hundred finds no fault in `q`
SHRINKAGE = 0.5  # since the means lag behind the encoder


class MomentRatio(nn.Module):
    """`log(p / q)` to first order, if each class is a Gaussian close to the standard one."""

    means: Tensor
    squares: Tensor

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__()
        self.register_buffer("means", torch.zeros(config.num_classes, config.latent_size))
        self.register_buffer("squares", torch.zeros(config.num_classes, config.latent_size, config.latent_size))

    def forward(self, rows: Rows) -> Tensor:
        squares = ((rows.z @ self.squares) * rows.z).sum(2).T - self.squares.diagonal(0, 1, 2).sum(1)
        return (SHRINKAGE * (rows.z @ self.means.T + squares / 2)).tanh()  # a first order holds only near zero

    @torch.no_grad()
    def observe(self, rows: Rows, q: Tensor) -> None:
        classes, width = self.means.shape
        errors, share = classes * rows.weights * (one_hot(rows.y, classes) - q).T, min(1, len(rows.y) / MEMORY)
        identity = torch.eye(width, device=q.device)
        squares = (errors[:, None] * rows.z.T) @ rows.z - errors.sum(1)[:, None, None] * identity
        # Not in place, since the backward pass still needs the old values.
        self.means, self.squares = self.means.lerp(errors @ rows.z, share), self.squares.lerp(squares, share)


class Moments(Renyi):
    """`Renyi`, plus a second correction that takes no steps, and so finds faint leaks that the networks cannot learn
    in time. It is read from running means of `q`'s errors times `z` and `z zᵀ`, and needs a whitened `z`."""

    description = "the Rényi surrogate of mutual information (Colombo et al., 2021), corrected by running moments"

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__(config)
        self.moments = MomentRatio(config)

    def forward(
        self, z: Tensor, y: Tensor, labels: Tensor | None = None, weights: Tensor | None = None, gated: bool = False
    ) -> Tensor:
        penalty, rows = super().forward(z, y, labels, weights, gated), Rows.of(z, y, labels, weights)
        if len(rows.y):
            # Outside the gate, since it counts most where `q` sees nothing. Below zero it would reward turning the leak
            # round faster than the means can follow, which wrecks a young encoder.
            penalty = penalty + rows.mean(rows.at_true_class(self.moments(rows))).clamp(min=0)
            with torch.no_grad():
                self.moments.observe(rows, self.log_q(rows).exp())
        return penalty
