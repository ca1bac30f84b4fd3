import math

import pytest
import torch

from hf_disentangle.objectives import ObjectiveConfig
from hf_disentangle.objectives.hsic import HSIC

HSIC_OF = HSIC(ObjectiveConfig(latent_size=3, num_classes=2))


def test_two_pairs_of_points_give_the_value_worked_by_hand():
    # Of the 12 ordered pairs, 4 are alike and at distance 0, and 8 are at 1.5 times the mean squared distance.
    z, far = torch.tensor([[0.0], [0.0], [1.0], [1.0]]), math.exp(-1.7 * 1.5)
    expected = 4 / 12 * (4 / 3) * 16 - 8 / 12 * (2 / 3) * (2 * far + 4 * far**2 + 10 * far**4)
    assert HSIC_OF(z, torch.tensor([0, 0, 1, 1])).item() == pytest.approx(expected, rel=1e-5)


def test_it_averages_to_zero_without_dependence_and_sees_a_change_of_spread_at_any_scale():
    torch.manual_seed(0)
    y = torch.arange(64) % 4 // 3
    assert abs(torch.stack([HSIC_OF(torch.randn(64, 3), y) for _ in range(400)]).mean()) < 0.01
    z = torch.randn(64, 3) * (1 + 4 * y[:, None])
    assert HSIC_OF(z, y) > 0.3 and HSIC_OF(z / 1000 + 1, y).item() == pytest.approx(HSIC_OF(z, y).item(), rel=1e-2)


def test_conditioning_ignores_what_the_label_explains():
    torch.manual_seed(0)
    labels = torch.arange(400) % 2
    y, z = torch.where(torch.rand(400) < 0.9, labels, 1 - labels), torch.randn(400, 3) + 5 * labels[:, None]
    assert HSIC_OF(z, y) > 0.5 and abs(HSIC_OF(z, y, labels)) < 0.05


@pytest.mark.parametrize("y", [[0], [1, 1, 1], [-1, -1]])
def test_a_batch_with_one_value_gives_no_gradient(y):
    z = torch.randn(len(y), 3, requires_grad=True)
    HSIC_OF(z, torch.tensor(y), gated=True).backward()
    assert not z.grad.any()
