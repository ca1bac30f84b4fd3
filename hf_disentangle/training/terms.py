"""What the trainer adds to a model's own loss."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn
from transformers.utils import ModelOutput


@dataclass(frozen=True)
class Step:
    """One forward pass, as a term sees it. `progress` runs from 0 to 1 over the run.

    Where the penalty is capped, `gradient_limit` is the norm that each penalty's gradient at the latent may have.
    """

    latent: Tensor
    outputs: ModelOutput
    batch: Mapping[str, Any]
    progress: float
    accelerator: Accelerator
    gradient_limit: Tensor | None = None
    head_input: Any = None  # the tensor through which the task's gradient reaches the latent


class LossTerm:
    """A part of the loss, with any networks of its own. They stay out of the model, its optimiser and its weights.

    The trainer calls every method outside mixed precision, with random numbers apart from the model's.
    """

    #: Columns that the term reads from the batch. The model gets them only if its `forward` names them.
    columns: tuple[str, ...] = ()

    def encode(self, column: str, values: list[Any]) -> Tensor:
        """One batch of a column's values, as a tensor."""
        return torch.tensor(values)

    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        """The training batch as the model should get it."""
        return batch

    def loss(self, step: Step) -> tuple[Tensor | None, dict[str, Tensor]]:
        """The weighted loss to add, if any, and named figures for the log."""
        return None, {}

    def update(self, fresh: Step | None = None) -> dict[str, Tensor]:
        """Trains the term's networks: after each optimiser step, or under Algorithm 1 on each `fresh` batch."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restores what `state_dict` gave."""


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Without dropout or gradients, and then back in the mode that the model had."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


@contextmanager
def separate_randomness(device: torch.device, *key: int) -> Iterator[None]:
    """Draws from a stream fixed by `key`, and leaves the global stream as it was. There is no state to checkpoint."""
    seed = int(np.random.SeedSequence(key).generate_state(1)[0])
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng(devices=[] if on_cpu else [device], device_type="cpu" if on_cpu else device.type):
        torch.default_generator.manual_seed(seed)
        if not on_cpu:
            torch.get_device_module(device).manual_seed(seed)
        yield
