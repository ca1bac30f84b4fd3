from torch import Tensor

from .base import Objective, Rows


class Adversarial(Objective):
    """`mean_i log q(y_i|z_i)`, in nats: up to `H(Y)`, a lower bound of `I(Z;Y)`, and itself unbounded below."""

    description = "an adversarial classifier's negative cross-entropy"

    def penalty(self, rows: Rows) -> Tensor:
        return rows.mean(rows.at_true_class(self.log_q(rows)))
