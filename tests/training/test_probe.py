import numpy as np
import pytest
import torch

from hf_disentangle.objectives import ObjectiveConfig
from hf_disentangle.objectives.critics import Critics, CriticsConfig
from hf_disentangle.objectives.kl import KL
from hf_disentangle.training.advice import critic_reading
from hf_disentangle.training.probe import probe_guesses

from ..helpers import bert_trainer, tiny_bert, token_rows


def probed(z, y, labels=None):
    critics = Critics(KL(ObjectiveConfig(z.shape[1], 3, hidden_size=4)), CriticsConfig(whiten=False))
    critics.observe(z, torch.stack([y, 0 * y if labels is None else labels], 1))
    return probe_guesses(critics)


@pytest.fixture
def z():
    return torch.randn(400, 4, generator=torch.Generator().manual_seed(0))


def test_the_probe_reads_a_shrunken_nonlinear_leak_and_no_leak_in_noise(z):
    y = (z[:, 0] * z[:, 1] > 0).long()
    assert critic_reading(probed(z * torch.tensor([0.01, 0.01, 1, 1]), y))[0] > 0.8
    assert critic_reading(probed(z, y.roll(1)))[0] == pytest.approx(0.5, abs=0.07)


def test_a_label_that_goes_with_the_attribute_is_no_leak(z):
    labels = (z[:, 0] > 0).long()
    y = labels ^ (torch.arange(400) % 5 == 0)
    assert critic_reading(probed(z, y))[0] > 0.7
    assert critic_reading(probed(z, y, labels))[0] == pytest.approx(0.5, abs=0.07)


def test_rare_values_and_the_buffers_empty_slots_are_left_out(z):
    y = torch.tensor([0] * 200 + [1] * 197 + [2] * 3)
    assert np.bincount(probed(z, y)[:, 0]).tolist() == [200, 197]
    assert len(probed(z[200:], y[200:])) == len(probed(z, torch.full_like(y, -1))) == 0


@pytest.mark.long
@pytest.mark.parametrize(("critic_learning_rate", "warns"), [(0.0, True), (0.01, False)])
def test_the_trainer_warns_of_a_critic_that_misses_what_the_probe_reads(tmp_path, caplog, critic_learning_rate, warns):
    settings = {"bottleneck_size": 0, "learning_rate": 0.0, "max_steps": 40, "per_device_train_batch_size": 32}
    model = tiny_bert(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, initializer_range=0.2)
    rows = {"train_dataset": token_rows(1280)}
    bert_trainer(tmp_path, model, rows, critic_learning_rate=critic_learning_rate, **settings).train()
    assert ("but a fresh probe reads" in caplog.text) == warns
    assert ("The critic still reads" in caplog.text) != warns
