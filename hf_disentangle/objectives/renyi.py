import math

from torch import Tensor

from ..errors import UsageError
from .base import ObjectiveConfig, Rows
from .kl import KL


class Renyi(KL):
    """As `KL`, with `log mean_i exp((α − 1) · c(z_i, y_i)) / (α − 1)` as its last term, which is never smaller."""

    description = "the Rényi surrogate of mutual information (Colombo et al., 2021)"

    def __init__(self, config: ObjectiveConfig) -> None:
        check_alpha(config.alpha)
        super().__init__(config)

    def divergence(self, rows: Rows) -> Tensor:
        power = self.config.alpha - 1
        return (power * rows.at_true_class(self.log_ratio(rows)) + rows.weights.log()).logsumexp(0) / power


def check_alpha(alpha: float) -> None:
    if not 1 < alpha < math.inf:
        raise UsageError(f"--alpha must be above 1, not {alpha}. Try 1.5, or --objective kl for its limit at 1.")
