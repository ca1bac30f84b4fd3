"""The two terms that judge a rewrite with a convolutional network: by its words, and by the decoder's states."""

from collections.abc import Sequence
from typing import Any

import torch
from accelerate.utils import reduce
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, leaky_relu, pad, softplus

from ...models.configuration_soft import SoftAutoencoderConfig
from ..terms import Step
from .base import NetworkTraining, Stages, TermWithNetwork, classification

INFORMED_LOSS = 1.2  # a discriminator at chance has 2 ln 2 = 1.39


class SequenceCnn(nn.Module):
    def __init__(self, size: int, widths: Sequence[int], filters: int, slope: float, outputs: int) -> None:
        super().__init__()
        self.slope, self.convolutions = slope, nn.ModuleList(nn.Conv1d(size, filters, width) for width in widths)
        self.head, self.widest = nn.Sequential(nn.Dropout(0.5), nn.Linear(len(widths) * filters, outputs)), max(widths)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        # Zeros follow every row, so that the longest is not told from the rest by lacking them.
        padded = pad((vectors * mask[:, :, None]).transpose(1, 2), (0, self.widest))
        return self.head(torch.cat([leaky_relu(layer(padded).amax(2), self.slope) for layer in self.convolutions], 1))


class StyleClassifier(TermWithNetwork):
    """Soft rewrites should pass for their target style, with a classifier that learns from real sentences alone."""

    name = "classifier"
    network: Any

    def __init__(
        self, weight: float, stages: Stages, config: SoftAutoencoderConfig, training: NetworkTraining, filters: int
    ) -> None:
        self.styles = len(config.style_names)
        network = nn.ModuleDict(
            {
                "table": nn.Embedding(config.vocab_size, config.embedding_size),
                "cnn": SequenceCnn(config.embedding_size, (3, 4, 5), filters, 0.0, self.styles),
            }
        )
        super().__init__(weight, stages, network, training)

    def network_loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        logits = self.network.cnn(self.network.table(step.batch["input_ids"]), step.batch["attention_mask"])
        return classification(logits, step.batch["style_ids"])

    def generator_loss(self, step: Step) -> Tensor:
        logits = self.network.cnn(step.outputs.flipped_words @ self.network.table.weight, step.outputs.flipped_mask)
        return cross_entropy(logits, (step.batch["style_ids"] + 1) % self.styles)


class CrossAlignment(TermWithNetwork):
    """For each style, the decoder's states for rewrites into it should pass for those of its real sentences."""

    name = "alignment"
    network: Any

    def __init__(
        self, weight: float, stages: Stages, config: SoftAutoencoderConfig, training: NetworkTraining, filters: int
    ) -> None:
        judges = (SequenceCnn(config.state_size, range(1, 6), filters, 0.01, 1) for _ in config.style_names)
        super().__init__(weight, stages, nn.ModuleList(judges), training)

    def realness(self, states: Tensor, step: Step, shift: int) -> list[Tensor]:
        """Each style's logits. A rewrite is masked by its source's length, so both kinds end by one rule."""
        styles = (step.batch["style_ids"] + shift) % len(self.network)
        mask = pad(step.batch["attention_mask"], (1, 0), value=1)
        return [judge(states[styles == k].float(), mask[styles == k]) for k, judge in enumerate(self.network)]

    def network_loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        if not self.active:
            return step.latent.new_zeros(()), {}
        real = self.realness(step.outputs.forced_states.detach(), step, 0)
        fake = self.realness(step.outputs.flipped_states.detach(), step, 1)
        losses = torch.stack([mean(softplus(-r)) + mean(softplus(f)) for r, f in zip(real, fake, strict=True)])
        self.informed = bool(reduce(losses.detach(), "mean").max() < INFORMED_LOSS)  # alike on every process
        return losses.sum(), {}

    def generator_loss(self, step: Step) -> Tensor | None:
        if not self.informed:
            return None
        fakes = self.realness(step.outputs.flipped_states, step, 1)
        return torch.stack([mean(softplus(-fake)) for fake in fakes]).sum()


def mean(losses: Tensor) -> Tensor:
    """A batch may lack a style."""
    return losses.sum() / max(len(losses), 1)
