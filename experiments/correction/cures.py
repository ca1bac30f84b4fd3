"""Attempts to make the second critic count. A run names one as `--objective experiments.correction.cures:NAME`."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import softplus

from hf_disentangle.objectives import ObjectiveConfig, Rows
from hf_disentangle.objectives.base import CriticNetwork
from hf_disentangle.objectives.kl import KL

KEPT_ROWS = 4096


class SharedGate(KL):
    """The gate asks both critics together, and not the first alone."""

    @torch.no_grad()
    def advantage(self, rows: Rows) -> Tensor:
        log_p = (self.log_q(rows) + self.log_ratio(rows)).log_softmax(1)
        return rows.mean(rows.at_true_class(log_p - rows.weights @ log_p))


class Wider(SharedGate):
    """The second critic is three times as wide as the first."""

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__(config)
        self.log_ratio = CriticNetwork(replace(config, hidden_size=3 * config.hidden_size))


class Restarted(SharedGate):
    """Every 50 batches the second critic starts from nothing, and takes 100 steps on the last 4,096 rows."""

    kept_z: Tensor
    kept_y: Tensor
    kept_weights: Tensor
    batches: Tensor

    def __init__(self, config: ObjectiveConfig) -> None:
        super().__init__(config)
        self.register_buffer("kept_z", torch.zeros(KEPT_ROWS, config.latent_size))
        self.register_buffer("kept_y", torch.zeros(KEPT_ROWS, dtype=torch.long))
        self.register_buffer("kept_weights", torch.zeros(KEPT_ROWS))
        self.register_buffer("batches", torch.tensor(0))

    def penalty(self, rows: Rows) -> Tensor:
        self.batches += 1
        if self.batches % 50 == 0:
            self.restart(Rows.of(self.kept_z, self.kept_y, weights=self.kept_weights))
        for kept, new in ((self.kept_z, rows.z.detach()), (self.kept_y, rows.y), (self.kept_weights, rows.weights)):
            kept.copy_(torch.cat([kept[len(new) :], new]))
        return super().penalty(rows)

    def restart(self, kept: Rows) -> None:
        fresh, q = CriticNetwork(self.config).to(kept.z.device), self.log_q(kept).exp()
        optimizer = torch.optim.Adam(fresh.parameters(), 3e-3, fused=True)
        with torch.enable_grad():
            for drawn in torch.randint(len(kept.y), (100, 128)):
                rows = Rows.of(kept.z[drawn], kept.y[drawn], weights=kept.weights[drawn])
                logits = fresh(rows)
                optimizer.zero_grad()
                rows.mean(softplus(-rows.at_true_class(logits)) + (q[drawn] * softplus(logits)).sum(1)).backward()
                optimizer.step()
        self.log_ratio.load_state_dict(fresh.state_dict())
