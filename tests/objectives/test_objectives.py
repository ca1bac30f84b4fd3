"""`z` takes three values, and the batch holds each (z, y) pair in its exact share, so every mean is exact."""

import pytest
import torch
from torch import nn
from torch.nn.functional import one_hot

from hf_disentangle import UsageError
from hf_disentangle.objectives import Objective, ObjectiveConfig, Rows, register_objective
from hf_disentangle.objectives.registry import OBJECTIVES, find_objective
from hf_disentangle.objectives.whitening import RunningWhitener

COUNTS = torch.tensor([[6, 1, 1], [2, 4, 1], [1, 1, 3]])
JOINT = COUNTS / COUNTS.sum()
P_Z, P_Y = JOINT.sum(1, keepdim=True), JOINT.sum(0)
POSTERIOR = JOINT / P_Z
INFORMATION = (JOINT * (POSTERIOR / P_Y).log()).sum()
WRONG_Q = torch.tensor([[0.2, 0.5, 0.3], [0.6, 0.3, 0.1], [0.3, 0.3, 0.4]])
PAIRS = torch.arange(9).repeat_interleave(COUNTS.flatten())
Z, Y = one_hot(PAIRS // 3).float(), PAIRS % 3
NAMES = ["kl", "renyi", "adversarial", "vclub"]


class Table(nn.Module):
    def __init__(self, values):
        super().__init__()
        self.values = values

    def forward(self, rows):
        return rows.z @ self.values


def with_exact_critics(name, q, alpha=1.5):
    objective = find_objective(name)(ObjectiveConfig(3, 3, alpha=alpha))
    objective.classifier, objective.log_ratio = Table(q.log()), Table((POSTERIOR / q).log())
    return objective


@pytest.mark.parametrize("q", [POSTERIOR, WRONG_Q])
def test_kl_is_the_information_plus_the_marginals_divergence(q):
    expected = INFORMATION + (P_Y * (P_Y / (P_Z * q).sum(0)).log()).sum()
    torch.testing.assert_close(with_exact_critics("kl", q)(Z, Y), expected)


@pytest.mark.parametrize("alpha", [1.3, 1.5, 1.8])
def test_renyi_replaces_the_kl_divergence_by_a_larger_one(alpha):
    ratio = POSTERIOR / WRONG_Q
    excess = (JOINT * ratio ** (alpha - 1)).sum().log() / (alpha - 1) - (JOINT * ratio.log()).sum()
    assert excess > 0.01
    kl, renyi = (with_exact_critics(name, WRONG_Q, alpha)(Z, Y) for name in ("kl", "renyi"))
    torch.testing.assert_close(renyi, kl + excess)


def test_adversarial_is_minus_the_conditional_entropy():
    torch.testing.assert_close(
        with_exact_critics("adversarial", POSTERIOR)(Z, Y), INFORMATION + (P_Y * P_Y.log()).sum()
    )


@pytest.mark.long
@pytest.mark.parametrize("weighted", [False, True])
def test_vclub_averages_to_the_contrastive_bound(weighted):
    torch.manual_seed(0)
    objective, cells = with_exact_critics("vclub", POSTERIOR), torch.arange(9)
    batch = (one_hot(cells // 3).float(), cells % 3, None, COUNTS.flatten()) if weighted else (Z, Y)
    mean = torch.stack([objective(*batch) for _ in range(3000)]).mean()
    assert mean == pytest.approx(float(((JOINT - P_Z * P_Y) * POSTERIOR.log()).sum()), abs=0.015)


@pytest.mark.parametrize("name", ["kl", "renyi", "adversarial"])
def test_a_weight_equals_repeating_the_row_and_missing_rows_count_for_nothing(name):
    objective, cells = with_exact_critics(name, WRONG_Q), torch.arange(11) % 9
    y = torch.cat([cells[:9] % 3, torch.tensor([-1, 1])])
    weights = torch.cat([COUNTS.flatten(), torch.tensor([5, 0])])
    torch.testing.assert_close(objective(one_hot(cells // 3).float(), y, weights=weights), objective(Z, Y))


@pytest.mark.parametrize("name", ["kl", "vclub"])
def test_nothing_is_left_given_a_label_that_equals_z(name):
    objective = with_exact_critics(name, POSTERIOR)
    assert objective(Z, Y, labels=PAIRS // 3) == pytest.approx(0, abs=1e-6)


@pytest.mark.long
def test_trained_critics_recover_the_information_and_the_ratio():
    torch.manual_seed(0)
    for frozen_q in (None, WRONG_Q):
        objective = find_objective("kl")(ObjectiveConfig(3, 3, hidden_size=16))
        if frozen_q is not None:
            objective.classifier = Table(frozen_q.log())
        optimizer = torch.optim.Adam(objective.parameters(), 0.02)
        for _ in range(300):
            optimizer.zero_grad()
            objective.critic_loss(Rows.of(Z, Y))[0].backward()
            optimizer.step()
        exact = with_exact_critics("kl", POSTERIOR if frozen_q is None else frozen_q)
        assert objective(Z, Y).item() == pytest.approx(exact(Z, Y).item(), abs=0.01)


@pytest.mark.parametrize("name", NAMES)
def test_confident_critics_and_unlabelled_batches_stay_finite(name):
    objective = find_objective(name)(ObjectiveConfig(3, 3))
    z = (1e5 * Z).bfloat16().requires_grad_()
    penalty = objective(z, Y)
    penalty.backward()
    assert penalty.dtype == torch.float32 and penalty.isfinite() and z.grad.isfinite().all() and z.grad.any()
    assert objective(z, torch.full_like(Y, -1)) == 0


def test_users_register_objectives_or_name_them_by_module(monkeypatch):
    monkeypatch.setattr("hf_disentangle.objectives.registry.OBJECTIVES", dict(OBJECTIVES))
    mine = register_objective("mine")(type("Mine", (Objective,), {}))
    assert find_objective("mine") is mine
    assert find_objective("hf_disentangle.objectives.kl:KL") is OBJECTIVES["kl"]
    with pytest.raises(UsageError, match="taken"):
        register_objective("kl")(mine)
    with pytest.raises(UsageError, match="Did you mean renyi"):
        find_objective("reny")


@pytest.mark.parametrize("batch_size", [8, 128])
def test_whitening_restores_a_shrunken_direction(batch_size):
    torch.manual_seed(0)
    z = 5 + torch.randn(2048, 3) * torch.tensor([1.0, 0.02, 3.0]) @ torch.linalg.qr(torch.randn(3, 3)).Q
    whitener = RunningWhitener(3)
    for batch in z.split(batch_size):
        whitener.observe(batch)
    torch.testing.assert_close(whitener(z).T.cov(), torch.eye(3), atol=0.12, rtol=0)


def test_whitening_survives_a_singular_covariance():
    whitener, z = RunningWhitener(4), torch.nn.functional.layer_norm(torch.randn(500, 4), (4,))
    whitener.observe(z)
    assert torch.linalg.eigvalsh(whitener(z).T.cov()).tolist() == pytest.approx([0, 1, 1, 1], abs=0.01)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("q", "pulls"), [(POSTERIOR, True), (POSTERIOR.roll(1, 0) ** 3, False)])
def test_the_gate_gives_no_reward_for_fooling_stale_critics(name, q, pulls):
    torch.manual_seed(0)
    objective, z = with_exact_critics(name, q), Z.repeat(50, 1).requires_grad_()
    objective.log_ratio = Table(torch.zeros(3, 3))
    free, gated = (torch.autograd.grad(objective(z, Y.repeat(50), gated=on), z)[0] for on in (False, True))
    assert free.any() and gated.any() == pulls
