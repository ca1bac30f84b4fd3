from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn

RIDGE = 1e-6  # of the mean variance; a layer-normalised latent has a singular covariance
WITHOUT_FLOAT64 = ("mps",)


class RunningWhitener(nn.Module):
    """Gives latents unit variance in every direction, so that shrinking a telling one hides nothing from a critic.

    The statistics are detached and kept in float64. They span a fixed number of rows whatever the batch size.
    Gradients go back through a milder whitening. The exact one would magnify them a thousandfold in the narrowest
    directions, where they drown the task's gradient. Both point downhill.
    """

    mean: Tensor
    covariance: Tensor
    transform: Tensor
    gradient_transform: Tensor
    rows_seen: Tensor
    batches_seen: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.memory = max(1152, 4 * size)
        self.batches_per_refresh = min(16, max(1, size // 64) ** 2)  # a refresh costs the cube of the size
        self.register_buffer("mean", torch.zeros(size, dtype=torch.float64))
        self.register_buffer("covariance", torch.zeros(size, size, dtype=torch.float64))
        self.register_buffer("transform", torch.eye(size))
        self.register_buffer("gradient_transform", torch.eye(size))
        self.register_buffer("rows_seen", torch.tensor(0))
        self.register_buffer("batches_seen", torch.tensor(0))

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """For a device that has no float64, the statistics stay on the CPU."""
        if fn(torch.empty(0)).device.type not in WITHOUT_FLOAT64:
            return super()._apply(fn, recurse)
        return super()._apply(lambda tensor: fn(tensor) if tensor.dtype != torch.float64 else tensor, recurse)

    @torch.no_grad()
    def observe(self, z: Tensor) -> None:
        share = len(z) / (len(z) + min(int(self.rows_seen), self.memory))
        z = z.to(self.mean.device).double()
        shift = z.mean(0) - self.mean
        centred = z - z.mean(0)
        self.covariance.addmm_(centred.T, centred, beta=1 - share, alpha=share / len(z))
        self.covariance.addr_(shift, shift, alpha=share * (1 - share))
        self.mean += share * shift
        self.rows_seen += len(z)
        if self.batches_seen % self.batches_per_refresh == 0:
            self.refresh()
        self.batches_seen += 1

    def refresh(self) -> None:
        # A non-finite latent is for the trainer to report, through the loss.
        variances, axes = torch.linalg.eigh(self.covariance.nan_to_num(0, 0, 0))
        typical = variances.mean() if variances.mean() > 0 else 1.0
        # Until there are more rows than dimensions, a direction without variance may just not have been seen yet.
        ridge = RIDGE if self.rows_seen > 2 * len(variances) else 1.0
        self.transform, self.gradient_transform = (
            ((axes / (variances.clamp(min=0) + share * typical).sqrt()) @ axes.T).float().to(self.transform.device)
            for share in (ridge, 1.0)
        )

    def forward(self, z: Tensor) -> Tensor:
        z = z.float()
        white = (z.detach() - self.mean.float().to(z.device)) @ self.transform
        return white + (z - z.detach()) @ self.gradient_transform if z.requires_grad else white
