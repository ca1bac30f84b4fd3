import numpy as np
import pytest
from sklearn.feature_selection import mutual_info_classif

from benchmarks.neighbours import kd_tree_information
from hf_disentangle.audit import knn_mutual_information


def shifted(rows, dimensions, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return rng.normal(size=(rows, dimensions)) + y[:, None] / dimensions**0.5, y


@pytest.mark.parametrize("k", [1, 3, 7])
def test_it_matches_scikit_learn_in_one_dimension(k):
    z, y = shifted(3000, 1)
    assert knn_mutual_information(z, y, k) == pytest.approx(
        mutual_info_classif(z, y, n_neighbors=k, random_state=0)[0], abs=1e-9
    )


@pytest.mark.long
@pytest.mark.parametrize("dimensions", [2, 16, 200])
@pytest.mark.parametrize("form", ["plain", "float32", "far from zero", "tiny", "distant clusters", "small classes"])
def test_it_matches_a_kd_tree(dimensions, form):
    z, y = shifted(600, dimensions)
    z = {
        "float32": z.astype(np.float32),
        "far from zero": z + 1e7,
        "tiny": z * 1e-30,
        "distant clusters": z + 1e6 * (np.arange(600) % 2)[:, None],
    }.get(form, z)
    if form == "small classes":
        y[:6] = [7, 8, 8, 9, 9, 9]
    assert knn_mutual_information(z, y) == pytest.approx(kd_tree_information(z, y), abs=1e-10)
    assert kd_tree_information(z, y) > 0.01


def test_it_reads_known_answers():
    y = np.arange(4000) % 4
    assert knn_mutual_information(np.eye(4)[y], y) == pytest.approx(np.log(4), abs=0.01)
    # Uniform classes that overlap by half share half of one bit.
    z = np.random.default_rng(0).random(4000) + y % 2 / 2
    assert knn_mutual_information(z, np.array(["a", "b"])[y % 2]) == pytest.approx(np.log(2) / 2, abs=0.02)


@pytest.mark.parametrize("form", ["constant", "repeated", "half precision", "grid"])
def test_ties_with_independent_labels_read_about_zero(form):
    rng = np.random.default_rng(0)
    z = {
        "constant": np.ones((3000, 8)),
        "repeated": np.repeat(rng.normal(size=(500, 8)), 6, axis=0),
        "half precision": (100 + rng.normal(size=(3000, 2))).astype(np.float16),
        "grid": rng.integers(2, size=(3000, 12)),
    }[form]
    assert knn_mutual_information(z, rng.integers(3, size=3000)) < 0.02
