"""What the terms share: the run's stages, and the training of a term's own network."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ..terms import LossTerm, Step

COLDEST = 1e-3


@dataclass
class Stages(TrainerCallback):
    """Reconstruction alone, and then equal stages that each halve the temperature. They are shares of the run."""

    reconstruction_share: float
    first_temperature: float
    halvings: int
    progress: float = 0.0

    def on_step_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        self.progress = state.global_step / state.max_steps

    @property
    def transferring(self) -> bool:
        return self.progress >= self.reconstruction_share

    @property
    def temperature(self) -> float:
        if not (self.transferring and self.halvings):
            return self.first_temperature
        share = (self.progress - self.reconstruction_share) / (1 - self.reconstruction_share)
        return max(COLDEST, self.first_temperature * 0.5 ** (1 + int(share * self.halvings)))


class SoftTerm(LossTerm):
    """`weight` times `generator_loss`, once the stages let it count."""

    name: str
    reads = "flipped"  # of the model's `soft_outputs`, if any
    from_first_step = False

    def __init__(self, weight: float, stages: Stages) -> None:
        self.weight, self.stages = weight, stages

    @property
    def active(self) -> bool:
        return self.from_first_step or self.stages.transferring

    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        if not (self.active and self.reads):
            return batch
        wanted = (*batch.get("soft_outputs", ()), self.reads)
        return {**batch, "soft_outputs": wanted, "soft_temperature": self.stages.temperature}

    def generator_loss(self, step: Step) -> Tensor | None:
        raise NotImplementedError

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        loss = self.generator_loss(step) if self.active else None
        return (None, {}) if loss is None else (self.weight * loss, {f"{self.name}_loss": loss})


@dataclass(frozen=True)
class NetworkTraining:
    device: torch.device
    learning_rate: float
    betas: tuple[float, float] = (0.9, 0.999)


class TermWithNetwork(SoftTerm):
    """Its network takes a step for each of the model's, from the first, and is frozen for the model's loss."""

    def __init__(self, weight: float, stages: Stages, network: nn.Module, training: NetworkTraining) -> None:
        super().__init__(weight, stages)
        self.network = network.to(training.device)
        self.optimizer = torch.optim.Adam(network.parameters(), training.learning_rate, training.betas)

    def network_loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        """On inputs that are detached from the model, with figures for the log."""
        raise NotImplementedError

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        self.accelerator = step.accelerator
        self.network.requires_grad_(True)
        network_loss, figures = self.network_loss(step)
        if network_loss.requires_grad:
            network_loss.backward()
        self.network.requires_grad_(False)
        loss, logged = super().loss(step)
        figures = {"loss": network_loss, **figures}
        return loss, logged | {f"{self.name}_network_{key}": value for key, value in figures.items()}

    def update(self, fresh: Step | None = None) -> dict[str, Tensor]:
        for parameter in self.network.parameters() if self.accelerator.num_processes > 1 else ():
            grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            parameter.grad = self.accelerator.reduce(grad, "mean")
        self.optimizer.step()
        self.optimizer.zero_grad()
        return {}

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])


def classification(logits: Tensor, targets: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    return nn.functional.cross_entropy(logits, targets), {"accuracy": (logits.argmax(1) == targets).float().mean()}
