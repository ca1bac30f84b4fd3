import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.calibration import NOISE, coverage
from hf_disentangle import UsageError, audit_vectors
from hf_disentangle.audit.attackers import ATTACKERS
from hf_disentangle.audit.attackers.kernel import KERNEL_RIDGE, kernel_fit
from hf_disentangle.audit.fairness import measure_fairness
from hf_disentangle.audit.leakage import blend, measure_leakage, plan_splits
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute


def noise(rows=1200, dimensions=24, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, dimensions)), rng.integers(2, size=rows)


def rotated(z):
    return z @ np.linalg.qr(np.random.default_rng(1).normal(size=(z.shape[1],) * 2)).Q


def planted(kind):
    z, y = noise()
    if kind == "xor":
        return rotated(z), z[:, 0] * z[:, 1] > 0
    if kind == "ring":
        return rotated(z), np.hypot(z[:, 0], z[:, 1]) > 1.18
    if kind == "stripes":
        return z, np.sin(6 * z[:, 5]) > 0
    if kind == "length":
        return z * (1 + y[:, None] / 2), y
    z[:, 0] = 1e-4 * (z[:, 0] + 3 * y if kind == "shrunken" else z[:, 0] * (1 + 4 * y))
    return rotated(z), y


@pytest.mark.long
@pytest.mark.parametrize("kind", ["xor", "ring", "stripes", "length", "shrunken", "shrunken spread"])
def test_it_finds_leaks_that_a_linear_probe_misses(kind):
    z, y = planted(kind)
    assert cross_val_score(LogisticRegression(), z, y, scoring="balanced_accuracy").mean() < 0.58
    report = audit_vectors(z, y)
    assert report["verdict"] == "leak_found" and report["leakage"] > 75
    assert 0.1 < report["results"][0]["mutual_information_lower_bound"] < np.log(2)


@pytest.mark.long
@pytest.mark.parametrize("kind", NOISE)
def test_on_noise_the_interval_covers_chance(kind):
    # The two quickest families keep this short. benchmarks/calibration.py runs them all.
    assert coverage(kind, 100, {name: ATTACKERS[name] for name in ("linear", "kernel")}) >= 90


@pytest.mark.long
def test_the_reading_matches_the_best_possible_attacker():
    z, y = noise(3000, 2)
    z[:, 0] += 2 * y  # Bayes' accuracy is Φ(1), and the information is 0.337 nats
    result = audit_vectors(z, y)["results"][0]
    assert result["interval"][0] < 84.1 < result["interval"][1]
    assert [result["mutual_information"], result["mutual_information_lower_bound"]] == pytest.approx(
        [0.337] * 2, abs=0.03
    )
    assert result["mutual_information_share"] == pytest.approx(result["mutual_information"] / np.log(2), abs=0.01)


@pytest.mark.long
def test_scale_changes_nothing():
    z, y = noise(400, 8)
    z[:, 0] += y
    plain, *scaled = (audit_vectors((z * scale).astype(np.float32), y) for scale in (1, 1e4, 1e-4))
    for report in scaled:
        assert [report["leakage"], report["mutual_information"]] == pytest.approx(
            [plain["leakage"], plain["mutual_information"]]
        )


@pytest.mark.long
def test_authors_and_repeats_stay_on_one_side():
    z, y = noise(100, 16)
    authors, rng = np.repeat(np.arange(100), 8), np.random.default_rng(1)
    by_author = z[authors] + 0.1 * rng.normal(size=(800, 16))
    assert audit_vectors(by_author, y[authors])["leakage"] > 95
    grouped = audit_vectors(by_author, y[authors], groups=authors)
    assert grouped["verdict"] != "leak_found" and grouped["mutual_information"] < 0.15

    rounded = z[authors] + 1e-7 * rng.normal(size=(800, 16))
    sample = draw_sample(rounded, Attribute.of("y", y[authors]), Evidence(), 0)
    for split in plan_splits(sample.y, sample.groups, None, 0):
        assert not set(authors[split.fit]) & set(authors[split.scored])


def test_a_test_set_is_only_scored_and_its_repeats_are_not_fitted():
    z, y = noise(600, 4)
    z[:, 0] += 4 * y
    z[500:510], y[500:510] = z[:10], y[:10]
    is_test = np.arange(600) >= 400
    report = audit_vectors(z, np.where(is_test, 1 - y, y), is_test=is_test)
    assert report["leakage"] < 10 and (report["rows"], report["results"][0]["fit_rows"]) == (200, 390)


def test_the_strongest_is_not_chosen_on_the_rows_that_score_it():
    def guesser(seed):
        return lambda _, y, splits: [
            np.random.default_rng([seed, s.seed]).normal(size=(len(s.scored), 2)) for s in splits
        ]

    z, y = noise(200, 2)
    sample = draw_sample(z, Attribute.of("y", y), Evidence(), 0)
    runs = [measure_leakage(z, sample, seed, {str(n): guesser(n) for n in range(12)}) for seed in range(12)]
    assert np.mean([max(a.value for a in run.attackers.values()) for run in runs]) > 54
    assert np.mean([run.leakage.strongest.value for run in runs]) == pytest.approx(50, abs=2.5)


@pytest.mark.long
def test_the_verdict_depends_on_the_rows():
    assert audit_vectors(*noise(40, 4))["verdict"] == "too_few_rows"
    assert audit_vectors(*noise(600, 4))["verdict"] == "none_found"
    assert audit_vectors(np.ones((600, 4)), noise(600)[1])["leakage"] == pytest.approx(50, abs=1)


@pytest.mark.usefixtures("quick_attackers")
def test_what_was_left_out_binned_or_subsampled_is_reported():
    z, _ = noise(500, 3)
    kinds = ["", " ", None, "pair", "pair"] + ["a"] * 30 + ["b"] * 465
    report = audit_vectors(z, {"kind": kinds, "age": (40 + 10 * z[:, 0]).round()}, max_rows=200)
    kind, age = report["results"]
    assert {name: figures["rows"] for name, figures in kind["per_class"].items()} == {"a": 30, "b": 168}
    assert all(any(part in note for note in kind["notes"]) for part in ("3 rows whose", "200 of 497", "'pair'"))
    assert "binned by quantile" in report["notes"][0] and age["chance"] == 25
    assert (report["attribute"], report["verdict"]) == ("age", "leak_found")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda z, y: (np.where(np.arange(200)[:, None] == 6, np.nan, z), y), "NaN .* row 7"),
        (lambda z, y: (z[1:], y), "199 vectors but 200 labels"),
        (lambda z, y: ([*z[1:], z[0, 1:]], y), "differ in length"),
        (lambda z, y: (z, 0 * y), "only the value '0'"),
        (lambda z, y: (z, np.arange(200) < 2), "'True' has too few"),
        (lambda z, y: (z, np.arange(200)), "like an id"),
        (lambda z, y: (z[:60], np.arange(60)), "like an id"),
        (lambda z, y: (z, [f"user{row}" for row in range(200)]), "like an id"),
    ],
)
def test_bad_input_gets_a_clear_message(change, message):
    with pytest.raises(UsageError, match=message):
        audit_vectors(*change(*noise(200, 3)))


@pytest.mark.long
def test_a_task_label_separates_what_it_explains_from_what_it_does_not():
    z, labels = noise(1200, 3)
    y = labels ^ (np.random.default_rng(1).random(1200) < 0.2)
    z[:, 0] += 8 * labels
    report = audit_vectors(z, y, labels=labels)
    task = report["results"][0]["task"]
    assert [report["leakage"], task["label_alone"]["leakage"]] == pytest.approx([80, 80], abs=3)
    assert [part["verdict"] == "leak_found" for part in task["within_label"].values()] == [False, False]
    assert task["accuracy"] > 99 and task["predictions"] == "linear_probe"


def test_gaps_match_a_worked_example():
    # Group a: 100 positives with 90 found, 100 negatives with 20 false alarms. Group b: 60 found, 30 false alarms.
    counts = [80, 20, 10, 90, 70, 30, 40, 60]
    y, labels, predicted = (np.repeat(np.arange(8) >> shift & 1, counts) for shift in (2, 1, 0))
    result = measure_fairness(predicted, labels, y, np.arange(400), ["a", "b"], 0).to_json()
    gaps = {name: gap["gap"] for name, gap in result["gaps"].items()}
    assert gaps == pytest.approx({"demographic_parity": 10, "true_positive_rate": 500**0.5, "equalized_odds": 30})
    assert (result["worst_group"]["name"], result["worst_group"]["accuracy"]) == ("b", pytest.approx(65))
    # Two shares of 200 rows each differ by chance by up to 1.96 × √(2 × 0.55 × 0.45 / 200), or 9.8 points.
    assert result["gaps"]["demographic_parity"]["interval"] == pytest.approx([0.2, 19.8], abs=1.5)


@pytest.mark.parametrize("rows", [10, 200])
def test_rows_that_are_all_right_do_not_prove_that_there_is_no_gap(rows):
    y, labels = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], rows, axis=1)
    gap = measure_fairness(labels, labels, y, np.arange(4 * rows), ["a", "b"], 0).gaps["equalized_odds"]
    unseen_error = 100 * (1 - 0.05 ** (1 / rows))  # with this rate, one sample in twenty is still all right
    assert gap.value == 0 and gap.high == pytest.approx(unseen_error, rel=0.3)


@pytest.mark.usefixtures("quick_attackers")
def test_the_cluster_curve_falls_at_the_number_of_clusters():
    z, y = noise(300, 4)
    curve = audit_vectors(z + 50 * np.eye(4)[np.arange(300) % 3], y)["results"][0]["within_cluster_curve"]
    assert [curve["1"], curve["2"], curve["3"]] == pytest.approx([1, 0.5, 0], abs=0.01)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["faint", "main"])
def test_very_wide_vectors_are_still_read(kind):
    z, y = noise(1600, 1100)
    z *= np.arange(1, 1101) ** -0.5
    z[:, -1 if kind == "faint" else 0] = 0.001 * (z[:, -1] + y) if kind == "faint" else z[:, 0] + 4 * y
    z = rotated(z)
    quick = {name: ATTACKERS[name] for name in ("linear", "kernel", "unwhitened_kernel")}
    assert (
        measure_leakage(z, draw_sample(z, Attribute.of("y", y), Evidence(), 0), 0, quick).leakage.strongest.value > 75
    )


def test_both_solvers_give_the_kernel_machines_exact_solution():
    z, _ = noise(80, 4)
    targets, weights = np.random.default_rng(1).normal(size=(50, 80)), np.r_[np.full(60, 1.5), np.zeros(20)]
    distances = np.square(z[:, None] - z).sum(2) / np.sort(np.square(z).sum(1))[39]
    matrix = np.exp(-distances) + np.exp(-4 * distances) / 4
    exact = matrix[:, :60] @ np.linalg.solve(matrix[:60, :60] + KERNEL_RIDGE / 1.5 * np.eye(60), targets[:, :60].T)
    for count, tolerance in ((50, 1e-3), (3, 0.05)):
        found = kernel_fit(z.astype(np.float32), targets[:count], weights[None])[0]
        np.testing.assert_allclose(found, exact.T[:count], atol=tolerance)


@pytest.mark.long
def test_many_classes_are_read():
    y = np.arange(600) % 60
    z = noise(600, 16)[0] + 3 * noise(60, 16, seed=1)[0][y]
    assert audit_vectors(z, y, bins=0)["leakage"] > 95


def test_an_attacker_that_abstained_in_calibration_does_not_outvote_the_rest():
    y = np.arange(200) % 2
    scores = np.stack([np.eye(2)[y] - 0.5, (0.5 - np.eye(2)[y]) * (np.arange(200) >= 100)[:, None]])
    assert (blend(scores, y, np.arange(100), np.ones(100), np.arange(100, 200)).argmax(1) == y[100:]).all()
