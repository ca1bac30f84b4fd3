import numpy as np
import pytest

from hf_disentangle.audit.intervals import Estimate
from hf_disentangle.audit.leakage import Leakage
from hf_disentangle.audit.weights import independent_weights
from hf_disentangle.results.fair import Setting, WeightedScores
from hf_disentangle.workflows.fair.budget_search import best_of, search


def reading(accuracy, leakage, margin=1.0):
    return WeightedScores(accuracy, {"a": Leakage(Estimate(leakage, margin), chance=50, rows=1000, fit_rows=1000)})


def chosen(measure):
    return best_of(search(measure, Setting(4, 1.0, 0.0), 16, 5), 5).setting


def test_it_widens_while_that_pays_and_stays_within_the_budget():
    setting = chosen(lambda s: reading(70 + s.latent_size, 50 + s.latent_size / 2 + 20 * (s.mi_weight < 1)))
    assert setting == Setting(8, 1.0, 0.0)


def test_it_finds_a_weight_past_one_that_leaks_more():
    assert chosen(lambda s: reading(80, {1: 60, 3: 65, 10: 52}.get(s.mi_weight, 70))).mi_weight == 10


def test_on_a_miss_it_gives_the_closest():
    assert chosen(lambda s: reading(90 - s.mi_weight, 60 + abs(s.mi_weight - 3))).mi_weight == 3


@pytest.mark.parametrize(
    ("leakage", "margin", "verdict"), [(54, 2, "met"), (56, 2, "missed"), (54, 9, "too_few_rows"), (70, 9, "missed")]
)
def test_the_verdict(leakage, margin, verdict):
    assert reading(80, leakage, margin).verdict(5) == verdict


def test_weights_make_label_and_attribute_independent():
    labels, values = np.repeat([0, 0, 1, 1], [40, 10, 10, 40]), np.repeat([0, 1, 0, 1], [40, 10, 10, 40])
    np.testing.assert_allclose(np.bincount(2 * labels + values, independent_weights(labels, [values])), 25)
