import numpy as np
import pytest

from hf_disentangle import FairArguments
from hf_disentangle.audit.exposure import Exposure
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.intervals import Estimate
from hf_disentangle.audit.leakage import Leakage
from hf_disentangle.audit.weights import independent_weights
from hf_disentangle.jobs.fair.budget_search import best_of, search
from hf_disentangle.jobs.fair.result import Setting, WeightedScores


def reading(worst_group, leakage, margin=1.0, accuracy=80, **more):
    return WeightedScores(accuracy, worst_group, {"a": Leakage(Estimate(leakage, margin), 50, 1000, 1000, **more)})


def chosen(measure):
    return best_of(search(measure, Setting(4, 1.0, 0.0), 16, LeakageGate(5)), LeakageGate(5)).setting


def test_it_widens_while_that_pays_and_stays_within_the_budget():
    setting = chosen(lambda s: reading(70 + s.latent_size, 50 + s.latent_size / 2 + 20 * (s.mi_weight < 1)))
    assert setting == Setting(8, 1.0, 0.0)


def test_it_finds_a_weight_past_one_that_leaks_more():
    assert chosen(lambda s: reading(80, {1: 60, 3: 65, 10: 52}.get(s.mi_weight, 70))).mi_weight == 10


def test_on_a_miss_it_gives_the_closest():
    assert chosen(lambda s: reading(90 - s.mi_weight, 60 + abs(s.mi_weight - 3))).mi_weight == 3


def test_it_follows_the_worst_group_and_not_accuracy():
    assert chosen(lambda s: reading(60 + 10 * s.mi_weight, 51, accuracy=95 - 5 * s.mi_weight)).mi_weight == 1


def test_a_model_that_exposes_some_rows_is_not_within_the_budget():
    exposed = Exposure(7.0, 5.0, 9.0, {})
    assert chosen(lambda s: reading(90 - s.mi_weight, 51, exposure=exposed if s.mi_weight < 3 else None)).mi_weight == 3


@pytest.mark.parametrize(
    ("leakage", "margin", "strict", "verdict"),
    [
        (52, 2, True, "met"),
        (54, 2, False, "met"),
        (54, 2, True, "too_few_rows"),
        (56, 2, True, "missed"),
        (54, 9, False, "too_few_rows"),
        (70, 9, True, "missed"),
    ],
)
def test_the_verdict_is_the_gates(tmp_path, leakage, margin, strict, verdict):
    given = {"dataset": "d", "label_column": "l", "attribute_column": "a", "leakage_budget": 5, "use_cpu": True}
    gate = FairArguments(str(tmp_path), **given, **({} if strict else {"strict": False})).gate()
    assert gate.decide(reading(80, leakage, margin, width=4, rows_per_class=500).leakage).verdict == verdict


def test_weights_make_label_and_attribute_independent():
    labels, values = np.repeat([0, 0, 1, 1], [40, 10, 10, 40]), np.repeat([0, 1, 0, 1], [40, 10, 10, 40])
    np.testing.assert_allclose(np.bincount(2 * labels + values, independent_weights(labels, [values])), 25)
