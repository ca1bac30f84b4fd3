import torch
from torch import Tensor

from .base import Objective, Rows


class Adversarial(Objective):
    """`mean_i log q(y_i|z_i)`, in nats: up to `H(Y)`, a lower bound of `I(Z;Y)`, and itself unbounded below."""

    description = "an adversarial classifier's negative cross-entropy"

    def floor(self, rows: Rows) -> Tensor:
        """Minus the batch's entropy of the attribute, given the task label if there is one."""
        groups = torch.zeros_like(rows.y) if rows.labels is None else rows.labels
        cells = groups * self.config.num_classes + rows.y
        return rows.mean((cells.bincount(rows.weights)[cells] / groups.bincount(rows.weights)[groups]).log())

    def penalty(self, rows: Rows) -> Tensor:
        return rows.mean(rows.own(self.log_q(rows)))
