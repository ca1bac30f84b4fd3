import torch
from torch import Tensor

from .base import Objective, Rows


class VClub(Objective):
    """`mean_i [log q(y_i|z_i) − log q(y_π(i)|z_i)]` for a random permutation π, in nats.

    Its expectation is an upper bound of `I(Z;Y)` when `q` is the true posterior.
    """

    description = "the sampled contrastive log-ratio bound vCLUB-S (Cheng et al., 2020)"

    def penalty(self, rows: Rows) -> Tensor:
        log_q = self.log_q(rows)
        groups = torch.zeros_like(rows.y) if rows.labels is None else rows.labels
        shuffled = torch.randperm(len(groups), device=groups.device)
        partners = torch.empty_like(shuffled)
        partners[groups.argsort(stable=True)] = shuffled[groups[shuffled].argsort(stable=True)]
        # A partner is drawn uniformly from its group, so it counts by its weight relative to the group's mean.
        mean_weights = groups.bincount(rows.weights)[groups] / groups.bincount()[groups]
        contrast = log_q.gather(1, rows.y[partners, None])[:, 0] * rows.weights[partners] / mean_weights
        return rows.mean(rows.at_true_class(log_q) - contrast)
