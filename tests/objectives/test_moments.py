import math

import pytest
import torch

from hf_disentangle import DisentangleArguments
from hf_disentangle.errors import UsageError
from hf_disentangle.objectives import ObjectiveConfig, Rows
from hf_disentangle.objectives.moments import MEMORY, SHRINKAGE, Moments
from hf_disentangle.objectives.renyi import Renyi


def test_the_moments_give_the_log_ratio_of_two_close_gaussians():
    torch.manual_seed(0)
    ratio, y = Moments(ObjectiveConfig(2, 2)).moments, torch.arange(40 * MEMORY) % 2
    classes = torch.distributions.Normal(torch.tensor([[0.1, 0], [-0.1, 0]]), torch.tensor([[1, 1.1], [1, 0.9]]).sqrt())
    z = classes.loc[y] + classes.scale[y] * torch.randn(len(y), 2)
    ratio.observe(Rows.of(z, y), torch.full((len(y), 2), 0.5))
    exact = classes.log_prob(z[:500, None]).sum(2).log_softmax(1) + math.log(2)
    error = ratio(Rows.of(z[:500], y[:500])) / SHRINKAGE - exact
    assert error.abs().mean() < 0.15 * exact.abs().mean()


@pytest.mark.parametrize(("leak", "least", "most"), [(1, 0.1, 1), (1000, 0.1, 1), (-1, 0, 0), (-1000, 0, 0)])
def test_the_moments_are_bounded_and_give_no_reward_for_turning_a_leak_round(leak, least, most):
    torch.manual_seed(0)
    objective, y = Moments(ObjectiveConfig(2, 2)), torch.arange(MEMORY) % 2
    noise, sides = torch.randn(MEMORY, 2), (y - 0.5)[:, None]
    objective.moments.observe(Rows.of(noise + sides, y), torch.full((MEMORY, 2), 0.5))
    z = noise + leak * sides
    added = objective(z, y) - Renyi.forward(objective, z, y)
    assert least <= added.item() <= most + 1e-3


def test_moments_of_a_vector_that_is_not_whitened_are_refused(tmp_path):
    with pytest.raises(UsageError, match="needs whitening"):
        DisentangleArguments(str(tmp_path), attribute_column="group", objective="moments", whiten=False)
