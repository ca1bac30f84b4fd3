import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from .base import CriticNetwork, Objective, ObjectiveConfig, Rows, classifier_loss


class KL(Objective):
    """`mean_i[log q(y_i|z_i) − log mean_j q(y_i|z_j)] + mean_i c(z_i, y_i)`, in nats.

    The critic `c` estimates `log p(y|z) − log q(y|z)`. With the true ratio, this is `I(Z;Y) + KL(p_Y ‖ q_Y)`, an upper
    bound. With a learned one it is a surrogate, and bounds nothing.
    """

    description = "the KL surrogate of mutual information (Colombo et al., 2021)"

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__(config)
        self.log_ratio: nn.Module = CriticNetwork(config)

    def penalty(self, rows: Rows) -> Tensor:
        log_q = self.log_q(rows)
        return rows.mean(rows.at_true_class(log_q - log_marginal(log_q, rows))) + self.divergence(rows)

    def divergence(self, rows: Rows) -> Tensor:
        return rows.mean(rows.at_true_class(self.log_ratio(rows)))

    def critic_loss(self, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
        log_q = self.log_q(rows)
        loss, logs = classifier_loss(log_q, rows)
        # `c` scores every class at once, so the negatives y ~ q(·|z) are averaged exactly instead of sampled.
        q, logits = log_q.detach().exp(), self.log_ratio(rows)
        true = rows.at_true_class(logits)
        ratio_loss = rows.mean(softplus(-true) + (q * softplus(logits)).sum(1)) / 2
        accuracy = rows.mean((true > 0) + (q * (logits <= 0)).sum(1)) / 2
        return loss + ratio_loss, {**logs, "ratio_critic_loss": ratio_loss, "ratio_critic_accuracy": accuracy}


def log_marginal(log_q: Tensor, rows: Rows) -> Tensor:
    """`log mean_j q(y|z_j)` for every class, over all rows or over those with each row's task label."""
    if rows.labels is None:
        return (log_q + rows.weights.log()[:, None]).logsumexp(0)
    present, places = rows.labels.unique(return_inverse=True)
    shares = torch.where(present[:, None] == rows.labels, rows.weights, 0)
    log_shares = (shares / shares.sum(1, keepdim=True)).log()
    return (log_shares[:, :, None] + log_q).logsumexp(1)[places]
