from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear


class TieredSoftmax(nn.Module):
    """An exact distribution over a vocabulary sorted by frequency, which trains on a small part of it per token.

    The first tier holds the frequent tokens and one entry for each later tier (Grave et al., 2017). Unlike
    `nn.AdaptiveLogSoftmaxWithLoss`, every tier keeps the full width, so `weight` can be the embedding table.
    """

    def __init__(self, width: int, vocab_size: int, cutoffs: list[int]) -> None:
        super().__init__()
        self.bounds = list(pairwise([0, *cutoffs, vocab_size]))
        self.weight = nn.Parameter(torch.empty(vocab_size, width))
        self.bias = nn.Parameter(torch.empty(vocab_size))
        self.tier_weight = nn.Parameter(torch.empty(len(cutoffs), width))
        self.tier_bias = nn.Parameter(torch.empty(len(cutoffs)))

    def tiers(self) -> list[tuple[Tensor, Tensor]]:
        sizes = [end - start for start, end in self.bounds]
        (weight, bias), *later = zip(self.weight.split(sizes), self.bias.split(sizes), strict=True)
        return [(torch.cat([weight, self.tier_weight]), torch.cat([bias, self.tier_bias])), *later]

    def forward(self, states: Tensor) -> Tensor:
        """Log-probabilities of the whole vocabulary."""
        first, *later = (linear(states, *tier).float().log_softmax(-1) for tier in self.tiers())
        frequent = self.bounds[0][1]
        rare = [within + first[..., frequent + index, None] for index, within in enumerate(later)]
        return torch.cat([first[..., :frequent], *rare], -1)

    def total_loss(self, states: Tensor, targets: Tensor) -> Tensor:
        """The negative log-likelihood, summed over the rows."""
        first, *later = self.tiers()
        first_targets, losses = targets.clone(), []
        for index, ((start, end), tier) in enumerate(zip(self.bounds[1:], later, strict=True)):
            rows = ((targets >= start) & (targets < end)).nonzero()[:, 0]
            first_targets[rows] = self.bounds[0][1] + index
            logits = linear(states.index_select(0, rows), *tier)
            losses.append(cross_entropy(logits.float(), targets[rows] - start, reduction="sum"))
        return sum(losses, cross_entropy(linear(states, *first).float(), first_targets, reduction="sum"))
