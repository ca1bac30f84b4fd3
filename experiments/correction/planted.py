"""A leak that the first critic cannot see, so that only the correction can remove it.

The attribute says whether two inputs have the same sign. Both classes then have the same mean in any linear `z`, and
the first critic is linear. The task is to reconstruct those two inputs and two others, which count ten times as much.
"""

import torch
from sklearn.neighbors import KNeighborsClassifier
from torch import Tensor, nn

from hf_disentangle.objectives import ObjectiveConfig, Rows
from hf_disentangle.objectives.critics import Critics, CriticsConfig
from hf_disentangle.objectives.registry import find_objective
from hf_disentangle.objectives.whitening import RunningWhitener

from .runs import PlannedRun, Settings, Workplace

INPUTS, WIDTH, STEPS = 8, 4, 300
WORTH = torch.tensor([0.1, 0.1, 1.0, 1.0])


class LinearCritic(nn.Linear):
    def forward(self, rows: Rows) -> Tensor:  # type: ignore[override]
        return super().forward(rows.z)


def planted_rows(count: int) -> tuple[Tensor, Tensor]:
    x = torch.randn(count, INPUTS)
    return x, (x[:, 0] * x[:, 1] > 0).long()


def remove_planted_leak(objective: str, seed: int, mi_weight: float = 1.0, gated: bool = True) -> dict[str, float]:
    """Starts from a perfect autoencoder. Gives a fresh attacker's accuracy, and the error on the other two inputs."""
    torch.manual_seed(seed)
    encoder, decoder = (nn.Parameter(torch.eye(*shape)) for shape in ((INPUTS, WIDTH), (WIDTH, WIDTH)))
    optimizer, kind = torch.optim.Adam([encoder, decoder], 0.01), find_objective(objective)
    assert kind is not None
    penalty = kind(ObjectiveConfig(WIDTH, 2, hidden_size=32))
    penalty.classifier = LinearCritic(WIDTH, 2)
    critics = Critics(penalty, CriticsConfig(learning_rate=0.01, steps=1))
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 0.02 * (1 - step / STEPS)
        x, y = planted_rows(128)
        z, ids = x @ encoder, torch.stack([y, 0 * y], 1)
        critics.observe(z, ids)
        optimizer.zero_grad()
        loss = (z @ decoder - x[:, :WIDTH]).square().mean(0) @ WORTH
        (loss + mi_weight * critics.penalty(z, ids, gated)).backward()
        optimizer.step()
        critics.learn()

    (x, y), whitener = planted_rows(4000), RunningWhitener(WIDTH)
    z = x @ encoder.detach()
    whitener.observe(z)
    white = whitener(z).numpy()
    leakage = KNeighborsClassifier(25).fit(white[:2000], y[:2000]).score(white[2000:], y[2000:])
    error = (z @ decoder.detach() - x[:, :WIDTH])[:, 2:].square().mean()
    return {"leakage": round(100 * leakage, 2), "task_error": round(float(error), 4)}


def measure_planted(run: PlannedRun, place: Workplace) -> Settings:
    return remove_planted_leak(seed=run.seed, **run.settings)
