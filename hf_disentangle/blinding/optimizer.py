"""Muon (Jordan et al., 2024) for the low-rank factors and AdamW for the rest, as one optimiser for `Trainer`.

AdamW piles its steps into the few directions to which a model is most sensitive, which moves every text further.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from .changes import LowRankChange

MOMENTUM, ROUNDS = 0.9, 5
QUINTIC = (3.4445, -4.775, 2.0315)  # which draws each singular value towards 1
USUAL_STEP = 0.2  # AdamW's root mean square, so that one learning rate serves both


def orthogonalised(matrices: Tensor) -> Tensor:
    """A stack of matrices, each with its singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=QUINTIC[1], alpha=QUINTIC[2])
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=QUINTIC[0])
    return matrices


class MuonWithAdamW(torch.optim.AdamW):
    """Factors of one shape are orthogonalised together in `dtype`, which `torch.optim.Muon` does one by one."""

    def __init__(self, model: nn.Module, dtype: torch.dtype, **settings: Any) -> None:
        factors = [part for each in model.modules() if isinstance(each, LowRankChange) for part in each.parameters()]
        taken = set(factors)
        others = [parameter for parameter in model.parameters() if parameter.requires_grad and parameter not in taken]
        super().__init__([{"params": factors}, {"params": others}], **settings)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group, by_shape = self.param_groups[0], defaultdict[torch.Size, list[tuple[Tensor, Tensor]]](list)
        for factor in group["params"]:
            if factor.grad is not None:
                # AdamW expects a `step` in every state that it loads.
                state = self.state[factor] or {"step": torch.zeros(()), "momentum": torch.zeros_like(factor)}
                self.state[factor] = state
                ahead = factor.grad.lerp_(state["momentum"].lerp_(factor.grad, 1 - MOMENTUM), MOMENTUM)
                by_shape[factor.shape].append((factor, ahead.to(self.dtype)))
                factor.grad = None  # so AdamW skips it
        for shape, pairs in by_shape.items():
            updates = orthogonalised(torch.stack([ahead for _, ahead in pairs]))
            for (factor, _), update in zip(pairs, updates, strict=True):
                factor.mul_(1 - group["lr"] * group["weight_decay"])
                factor.add_(update, alpha=-group["lr"] * USUAL_STEP * max(shape) ** 0.5)
        super().step()
