"""Measures the task's pull on the latent, to which the penalty's is held."""

import logging

import torch
from accelerate import Accelerator
from torch import Tensor

logger = logging.getLogger(__name__)

MEMORY = 0.9  # of the running mean: one batch that the model already gets right should not switch the penalty off


class TaskGradient:
    """The running norm of the task's gradient at the latent, over the batches of all processes together."""

    def __init__(self) -> None:
        self.running: Tensor | None = None
        self.reaches_latent = True

    def measure(self, loss: Tensor, latent: Tensor, accelerator: Accelerator) -> Tensor | None:
        """This batch's norm, if the task has a gradient there. It goes back through the head alone."""
        if not (self.reaches_latent and latent.requires_grad):
            return None
        (gradient,) = torch.autograd.grad(loss, latent, retain_graph=True, allow_unused=True)
        if gradient is None:
            self.reaches_latent = False
            logger.warning(
                "The task's loss does not pass through the model's `latent`, so the penalty is not capped and may "
                "drown the task. Return the tensor that the head reads, or choose a small mi_weight."
            )
            return None
        norm = accelerator.reduce(gradient.float().square().sum(), "sum").sqrt() / accelerator.num_processes
        self.running = norm if self.running is None else torch.lerp(norm, self.running.to(norm.device), MEMORY)
        return norm
