"""What tuning adds to a frozen weight. Each is a torch parametrization, and begins by adding nothing.

The change is added to the weight before the forward pass. On a CPU that is faster than an adapter's path beside it.
"""

import torch
from torch import Tensor, nn

SMALL_STEP = 0.3  # for a bias, a norm or a position, against the learning rate


class LowRankChange(nn.Module):
    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(nn.init.orthogonal_(torch.empty(rank, weight.shape[1])))
        self.up = nn.Parameter(torch.zeros(weight.shape[0], rank))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


class FullChange(nn.Module):
    def __init__(self, weight: Tensor, step: float = 1.0) -> None:
        super().__init__()
        self.change, self.step = nn.Parameter(torch.zeros_like(weight)), step

    def forward(self, weight: Tensor) -> Tensor:
        return weight.add(self.change, alpha=self.step)


class PositionChange(nn.Module):
    """One linear map for every position's row, so that what short texts teach also holds for late positions."""

    def __init__(self, weight: Tensor, rank: int = 16) -> None:
        super().__init__()
        axes = torch.linalg.svd(weight - weight.mean(0), full_matrices=False).U[:, :rank]
        self.register_buffer("axes", axes / axes.square().sum(1).mean().sqrt(), persistent=False)
        self.change = nn.Parameter(torch.zeros(axes.shape[1], weight.shape[1]))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + SMALL_STEP * self.get_buffer("axes") @ self.change
