import numpy as np
import pytest
from scipy.stats import norm

from hf_disentangle.audit.groups import all_groups
from hf_disentangle.jobs.fair.guide import best_shift, calibrating_scale, guided_targets, needs_guide


def two_classes(rows=20_000):
    """A normal score with means of -1 and 1, whose log odds are twice the score."""
    labels = np.arange(rows) % 2
    return labels, np.random.default_rng(0).normal(2 * labels - 1.0)


def test_the_threshold_lies_midway_between_the_two_worst_groups():
    labels, scores = two_classes()
    values = np.arange(len(labels)) // 2 % 2
    scores -= 0.6 * labels * values
    recall, shift = best_shift(np.column_stack([0 * scores, scores]), labels, all_groups(labels, [values]))
    assert shift[0] - shift[1] == pytest.approx(-0.3, abs=0.06)
    assert recall == pytest.approx(norm.cdf(0.7), abs=0.04)


def test_a_timid_regression_is_scaled_to_the_true_odds():
    labels, scores = two_classes()
    logits = np.column_stack([0 * scores, scores / 2])
    assert calibrating_scale(logits, labels, np.ones(len(labels))) == pytest.approx(4, abs=0.15)


def test_a_label_of_one_row_or_of_none_and_blank_values_spoil_nothing():
    labels, scores = two_classes(400)
    features = np.column_stack([scores, np.full(400, 3.0)])
    labels[0], features[0], values = 2, (0, -3), np.arange(400) // 2 % 3 - 1
    targets = guided_targets(features, np.arange(300), labels[:300], [values[:300]], 4)
    assert np.allclose(targets.sum(1), 1) and targets[:, 3].max() < 1e-6
    assert np.mean(targets[300:].argmax(1) == labels[300:]) > 0.75


def test_only_a_small_group_with_rows_to_fold_is_guided():
    labels, rows = np.arange(2400) % 2, np.arange(2400)
    assert needs_guide(labels, [(rows < 100).astype(int)])
    assert not needs_guide(labels, [(rows < 1200).astype(int)])
    assert not needs_guide((rows < 3).astype(int), [labels])
