"""The first critic is linear, and no linear reader can see the planted leak. Only the second critic can remove it."""

import pytest

from experiments.correction.planted import remove_planted_leak


@pytest.mark.long
@pytest.mark.parametrize("objective", ["adversarial", "vclub"])
def test_without_a_correction_the_leak_stays(objective):
    assert remove_planted_leak(objective, seed=0, mi_weight=10)["leakage"] > 85


@pytest.mark.long
@pytest.mark.parametrize("objective", ["kl", "renyi", "moments"])
def test_the_correction_removes_what_the_first_critic_cannot_see(objective):
    figures = remove_planted_leak(objective, seed=0, mi_weight=10)
    assert figures["leakage"] < 60 and figures["task_error"] < 0.01
