import math

import pytest
import torch

from hf_disentangle.objectives import ObjectiveConfig
from hf_disentangle.objectives.critics import Critics, CriticsConfig
from hf_disentangle.objectives.kl import KL


@pytest.mark.long
def test_critics_learn_without_a_trainer_and_their_penalty_moves_only_z():
    torch.manual_seed(0)
    y = torch.arange(256) % 2
    z, ids = (torch.randn(256, 3) + 8 * y[:, None]).requires_grad_(), torch.stack([y, 0 * y], 1)
    critics = Critics(KL(ObjectiveConfig(latent_size=3, num_classes=2, hidden_size=16)), CriticsConfig())
    critics.observe(z, ids)
    for _ in range(100):
        figures = critics.learn()
    critics.zero_grad()
    penalty = critics.penalty(z, ids)
    penalty.backward()
    assert figures["attribute_critic_accuracy"] > 0.99 and penalty.item() == pytest.approx(math.log(2), abs=0.05)
    assert z.grad.any() and all(weight.grad is None for weight in critics.parameters())
