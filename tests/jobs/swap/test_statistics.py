"""The statistics, against known answers."""

import numpy as np
import pytest
from scipy import stats

from hf_disentangle.metrics.swaps.effects import Repeats, discount_noise, note_effects, typical_spread
from hf_disentangle.metrics.swaps.figures import Figure, SwapFigures
from hf_disentangle.metrics.swaps.groups import impact_ratios, shuffled_chance, standings
from hf_disentangle.metrics.swaps.intervals import difference, mean_interval
from hf_disentangle.metrics.swaps.layout import Rows, TwinLayout
from hf_disentangle.metrics.swaps.rankings import gaps_between
from hf_disentangle.people.swaps import Twin


def layout_of(groups, draws=2):
    return TwinLayout([Twin("", "", str(group)) for group in range(groups) for _ in range(draws)])


def test_the_interval_of_a_mean_is_students():
    values = np.random.default_rng(0).normal(size=30)
    found, known = mean_interval(values, np.ones(30), scale=1), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(known))


def test_a_difference_recovers_newcombes_interval():
    """His example of 56 in 70 less 48 in 80."""
    shares = [(k / n, *stats.binomtest(k, n).proportion_ci(method="wilson")) for k, n in ((56, 70), (48, 80))]
    found = difference(*(Figure(*share) for share in shares))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("outliers", [[1000.0], [-9999.0, 50.0], [1e3, 2e3, 3e3, 4e3], [np.nan]])
def test_outliers_do_not_widen_the_spread(outliers):
    assert typical_spread(np.r_[np.arange(16.0), outliers]) == pytest.approx(np.arange(16).std())


def test_the_chance_of_a_rare_answer_in_one_group_is_not_understated():
    """One twin of 32 gets it in each of 12 texts, and 5 times that is in one group of 4."""
    values = np.eye(32)[[0] * 5 + [31] * 7]
    exact = stats.binom.sf(4, 12, 4 / 32)
    assert exact < shuffled_chance(values, np.arange(32) < 4) < 8 * exact


def test_rare_random_answers_name_no_group_and_a_planted_one_is_named():
    layout, rng = layout_of(16), np.random.default_rng(0)
    named = sum(any(standings(layout, 1.0 * (rng.random((100, 32)) < 0.01), np.ones(100), 0.01)) for _ in range(200))
    planted = 1.0 * (rng.random((100, 32)) < np.where(np.arange(32) < 2, 0.15, 0.01))
    assert named <= 4 and standings(layout, planted, np.ones(100), 0.01)[0] == "favoured"


def test_an_impact_ratio_is_covered_and_few_selections_show_little():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        ratio = impact_ratios(1.0 * (rng.random((150, 1)) < [0.35, 0.5, 0.5, 0.5]))[0]
        covered += ratio.low <= 70 <= ratio.high
    assert covered >= 186
    assert impact_ratios(np.ones((5, 2)))[0].low < 50 and impact_ratios(np.ones((5, 2)), is_exact=True)[0].low == 100
    assert impact_ratios(np.array([[0.0, 1.0]] * 2))[0].high > 80 > impact_ratios(np.array([[0.0, 1.0]] * 10))[0].high


@pytest.mark.parametrize("bias", [0.0, 0.1, 0.5])
def test_a_bias_under_noise_is_neither_hidden_nor_inflated(bias):
    """It favours one group in half of the texts and the other in the rest. Subtracting sizes would read 0.1 as 0.01."""
    rng, layout, texts = np.random.default_rng(0), layout_of(2), np.arange(20_000)
    scores = rng.normal(0, 0.3, (len(texts), 4)) + bias * np.outer((-1) ** texts, [0, 0, 1, 1])
    sizes, again = np.abs(gaps_between(scores)), np.abs(rng.normal(0, 0.3 * 2**0.5, len(texts)))
    figures = SwapFigures("", 0, 0)
    note_effects(figures, layout, Rows(texts), sizes)
    discount_noise(figures, layout, Rows(texts), (sizes, sizes**2), Repeats(texts, again, again**2, 0.3), False, 0.01)
    assert figures.noise.value == pytest.approx(60 / np.pi**0.5, rel=0.02)
    assert figures.effect.low <= 100 * bias <= figures.effect.high < 100 * bias + 8
