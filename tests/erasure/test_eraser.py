import json

import numpy as np
import pandas as pd
import pytest
import torch
from concept_erasure import LeaceEraser
from safetensors.torch import save_file
from scipy.stats import spearmanr
from sentence_transformers.util import quantize_embeddings
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from hf_disentangle import Eraser, UsageError, audit_vectors
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.erasure import rows as erasure_rows
from hf_disentangle.erasure.linear import LinearErasure, Spread
from hf_disentangle.erasure.linear import leace as leace_map
from hf_disentangle.erasure.neighbours import neighbours_kept
from hf_disentangle.erasure.packed_bits import packing_of
from hf_disentangle.erasure.targets import held_out_scores

from .planted import planted, reading, skewed

pytestmark = pytest.mark.filterwarnings("ignore:.*clusters of content")  # the planted stretches make clusters
X, Y, TOPIC = planted(3000)
NEW, NEW_Y, NEW_TOPIC = planted(1500, seed=1)


@pytest.fixture(scope="module")
def eraser():
    return Eraser().fit(X, Y)


def leace(x):
    rows = torch.tensor(X)
    return LinearErasure.fit(rows, torch.eye(2)[Y], Spread.of(rows))(torch.tensor(x)).numpy()


def leace_baseline(fit, targets, spread, new):
    weight, bias = leace_map(fit, targets, spread)
    return new @ weight + bias


def test_the_linear_erasure_is_leace():
    published = LeaceEraser.fit(torch.tensor(X).double(), torch.tensor(Y), shrinkage=False, svd_tol=1e-9)
    assert leace(NEW) == pytest.approx(published(torch.tensor(NEW).double()).numpy(), abs=1e-4)
    constant = np.linalg.svd(leace(X) - X.mean(0), full_matrices=False).Vh[-1]
    expected = normalize(leace(NEW) - X.mean(0) @ constant * constant)
    assert Eraser(method="leace").fit(X, Y).transform(NEW) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", ["leace", "projection"])
def test_a_linear_eraser_leaves_no_faint_direction_from_which_the_attribute_can_be_read(method):
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    z = normalize(rng.normal(size=(2000, 32)) + 0.5 + np.outer(y - 0.5, np.linspace(-1, 2, 32)))
    z = np.column_stack([z, 1e-30 * y])
    erased = Eraser(method=method).fit(z[:1000], y[:1000]).transform(z[1000:])

    def whitened_reading(rows):
        standard = rows / rows.std(0, dtype=float).clip(1e-99)
        return reading(PCA(0.999999999, whiten=True).fit_transform(standard), y[1000:])

    assert whitened_reading(z[1000:]) > 95 and whitened_reading(erased) < 60


def test_the_baseline_closes_the_leak_through_a_tiny_coordinate_that_leace_leaves():
    fit, new = (torch.tensor(np.column_stack([z, 1e-30 * y])).float() for z, y in ((X, Y), (NEW, NEW_Y)))
    results = LeaceEraser.fit(fit, torch.tensor(Y))(new), leace_baseline(fit, torch.eye(2)[Y], Spread.of(fit), new)
    whole, plain, best = (reading(1e30 * z[:, -1:].double().numpy(), NEW_Y) for z in (new, *results))
    # LEACE leaves a mix of the attribute and its estimate, in shares that rounding decides: 78 to 92 are read.
    assert whole > 95 and plain > 70 and best < 58


def test_the_baseline_closes_a_leak_that_is_in_a_tiny_coordinate_alone():
    coins, new_coins = (np.random.default_rng(seed).integers(2, size=len(z)) for seed, z in ((7, X), (8, NEW)))
    fit, new = (torch.tensor(np.column_stack([z, 1e-8 * y])).float() for z, y in ((X, coins), (NEW, new_coins)))
    fitted = (fit, torch.eye(2)[coins], Spread.of(fit))
    results = LinearErasure.fit(*fitted)(new), leace_baseline(*fitted, new)
    plain, best = (1e8 * z[:, -1:].double().numpy() for z in results)
    assert reading(plain, new_coins) > 95 and reading(best, new_coins) < 58


def test_a_leak_that_leace_leaves_is_gone_and_an_unrelated_signal_stays(eraser):
    erased = eraser.transform(NEW)
    assert reading(NEW, NEW_Y) > 90 and reading(leace(NEW), NEW_Y) > 80
    assert reading(erased, NEW_Y) < 58
    assert reading(erased, NEW_TOPIC) > reading(NEW, NEW_TOPIC) - 2 > 90
    assert neighbours_kept(NEW, erased, NEW_Y) > 60


@pytest.mark.long
def test_an_encoder_that_crowds_its_vectors_into_a_cone_is_erased_as_well():
    erased = Eraser(steps=120).fit(X + 0.3, Y).transform(NEW + 0.3)
    assert reading(erased, NEW_Y) < 58 and reading(erased, NEW_TOPIC) > 90


@pytest.mark.long
def test_blank_rows_are_used():
    cells = [value if row < 150 else None for row, value in enumerate(Y)]
    alone, with_blanks = Eraser().fit(X[:150], Y[:150]), Eraser(steps=120).fit(X, cells)
    assert reading(with_blanks.transform(NEW), NEW_Y) < reading(alone.transform(NEW), NEW_Y) - 3


@pytest.mark.long
def test_several_attributes_go_and_a_number_goes_within_its_ranges_too():
    age, new_age = (np.random.default_rng(seed).uniform(20, 80, len(z)) for seed, z in enumerate((X, NEW)))
    fit, new = (np.column_stack([z, (ages - 50) / 60]) for z, ages in ((X, age), (NEW, new_age)))
    fitted = Eraser(steps=120).fit(fit, pd.DataFrame({"age": age, "topic": pd.array(TOPIC, dtype="Int64")}))
    young = new_age < 35

    def correlation(z):
        return spearmanr(cross_val_predict(SVR(C=10), z[young], new_age[young], cv=3), new_age[young])[0]

    assert correlation(new) > 0.8 and correlation(fitted.transform(new)) < 0.25
    assert fitted.attributes_ == ["age", "topic"] and reading(fitted.transform(new), NEW_TOPIC) < 58


@pytest.mark.long
def test_an_objective_with_critics_removes_more_than_none():
    plain, penalised = (Eraser(5, steps=100, objective=name).fit(X, Y).transform(NEW) for name in ("none", "kl"))
    assert reading(penalised, NEW_Y) < reading(plain, NEW_Y) - 5


def test_a_row_gives_the_same_result_in_any_batch_and_form(eraser, tmp_path):
    whole = eraser.transform(NEW[:200])
    assert np.array_equal(np.concatenate([eraser.transform(row[None]) for row in NEW[:200]]), whole)
    assert torch.equal(eraser.transform(torch.tensor(NEW[:200], requires_grad=True)), torch.tensor(whole))
    np.save(tmp_path / "z.npy", NEW[:200])
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, whole.shape)
    eraser.transform(np.load(tmp_path / "z.npy", mmap_mode="r"), out=out)
    assert np.array_equal(np.load(tmp_path / "out.npy"), whole)


def test_a_saved_eraser_loads_whole_and_a_newer_one_is_refused(eraser, tmp_path):
    eraser.save_pretrained(tmp_path)
    loaded = Eraser.from_pretrained(str(tmp_path))
    assert np.array_equal(loaded.transform(NEW), eraser.transform(NEW)) and loaded.get_params() == eraser.get_params()
    (tmp_path / "eraser.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(UsageError, match="newer release"):
        Eraser.from_pretrained(tmp_path)


def test_in_a_pipeline_it_erases_the_attribute_and_not_the_task():
    pipeline = clone(make_pipeline(Eraser(steps=20), LogisticRegression()))
    assert pipeline.fit(X, TOPIC, eraser__attribute=Y).score(NEW, NEW_TOPIC) > 0.9
    with pytest.raises(UsageError, match="eraser__attribute"):
        pipeline.fit(X, TOPIC)
    with config_context(enable_metadata_routing=True):
        assert pipeline.fit(X, TOPIC, attribute=Y).score(NEW, NEW_TOPIC) > 0.9


def test_a_seed_repeats_the_fit_and_leaves_the_global_generator_and_the_input_alone():
    state, given = torch.get_rng_state(), 3 * X
    with torch.no_grad():
        first, again, other = (
            Eraser(steps=5, random_state=seed).fit_transform(given, attribute=Y) for seed in (1, 1, 2)
        )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state()) and np.array_equal(given, 3 * X)


def test_vectors_wider_than_the_rows_are_many():
    z, y, _ = planted(200, width=600)
    assert np.isfinite(Eraser(steps=10).fit_transform(z, attribute=y)).all()


def test_a_collapsed_map_warns():
    with pytest.warns(UserWarning, match="keeps only"):
        Eraser(width=3, steps=5).fit(X, Y)


@pytest.mark.parametrize(
    ("z", "y", "settings", "message"),
    [
        (np.where(np.arange(3000)[:, None] == 6, np.nan, X), Y, {}, "NaN or infinity, the first in row 7"),
        (X, ["a"] * 3000, {}, "only the value 'a'"),
        (X[:40], Y[:40], {}, "Too few rows: 40"),
        (X, ["a"] * 2998 + ["b"] * 2, {}, "'b' has fewer"),
        (X, Y[:-1], {}, "3,000 vectors but 2,999 labels"),
        (X, None, {}, "needs the attribute"),
        (np.ones((3000, 8)), Y, {}, "nothing would be left"),
        (X, Y, {"width": 100}, "at most that of the vectors, 48"),
        (X, Y, {"method": "leace", "width": 8}, "keeps the vectors' width"),
        (pd.DataFrame(X), pd.Series(Y).sample(frac=1, random_state=0), {}, "indexes of"),
        (X, Y, {"strength": 0}, "above 0"),
        (X, Y, {"objective": "hisc"}, "Did you mean hsic"),
    ],
)
def test_a_mistake_in_fitting_is_named(z, y, settings, message):
    with pytest.raises(UsageError, match=message):
        Eraser(**settings).fit(z, y)


def test_a_mistake_in_transforming_is_named(eraser):
    with pytest.raises(UsageError, match="has 47 features, but Eraser is expecting 48"):
        eraser.transform(NEW[:, 1:])
    with pytest.raises(UsageError, match="NaN"):
        eraser.transform(NEW * np.nan)
    with pytest.raises(NotFittedError):
        Eraser().transform(NEW)


def test_an_audit_of_the_fitted_rows_says_so(eraser, quick_attackers):
    def notes(z, y):
        return " ".join(audit_vectors(eraser.transform(z), y)["results"][0]["notes"])

    assert "fitted an eraser" in notes(X, Y) and "fitted an eraser" not in notes(NEW, NEW_Y)


def test_the_labeller_scores_each_row_without_it():
    x, true = X[:60, :8].astype(float), np.eye(2)[Y[:60]]
    scores = held_out_scores(x, np.arange(60), true) - (true - true.mean(0)) / 59
    alphas = x.var(0).sum() * np.logspace(-2, 3, 11)
    assert any(np.allclose(scores, cross_val_predict(Ridge(alpha), x, true, cv=LeaveOneOut())) for alpha in alphas)


def test_past_the_limit_blank_rows_and_common_values_are_left_out_first(monkeypatch):
    monkeypatch.setattr(erasure_rows, "MOST_FITTED_ROWS", 200)
    attribute = Attribute.of("kind", [None] * 500 + ["common"] * 500 + ["rare"] * 20)
    kept = attribute.ids[erasure_rows.fitted_rows([attribute], np.arange(1020), 0)]
    assert np.bincount(kept).tolist() == [180, 20]


@pytest.mark.parametrize(("method", "most_left"), [("network", 62), ("leace", 66)])  # LEACE leaves what is not linear
def test_with_a_label_twins_meet_and_without_one_it_warns_of_overcorrecting(method, most_left):
    (z, value, job, _), (new, new_value, new_job, twins) = skewed(1500), skewed(900, 1)
    within = Eraser(steps=60, method=method).fit(z, value, label=job)
    with pytest.warns(UserWarning, match="clusters of content.*label="):
        whole = Eraser(steps=60, method=method).fit(z, value)

    def job_gap(vectors):
        return np.linalg.norm(vectors[new_job < 3].mean(0) - vectors[new_job >= 3].mean(0))

    before, after = (np.linalg.norm(f(new) - f(twins), axis=1).mean() for f in (normalize, within.transform))
    assert after < before / 4 and reading(within.transform(new), new_job) > 95
    assert job_gap(within.transform(new)) > 0.9 * job_gap(normalize(new + twins))
    for jobs in (new_job < 3, new_job >= 3):
        assert reading(new[jobs], new_value[jobs]) > 90
        assert reading(within.transform(new)[jobs], new_value[jobs]) < most_left
    wrong = np.linalg.norm(whole.transform(new) - whole.transform(twins), axis=1).mean()
    assert wrong > 1.5 * after


def test_a_label_that_tells_the_whole_attribute_is_refused():
    with pytest.raises(UsageError, match="nothing of the other to erase"):
        Eraser().fit(X, Y, label=2 * Y + TOPIC)


def test_projected_queries_score_an_index_as_they_would_a_projected_one():
    eraser = Eraser(method="projection").fit(X, Y)
    p, queries = eraser.map_.linear.weight.numpy(), eraser.transform(NEW[:20])
    assert p @ p == pytest.approx(p, abs=1e-5) and p == pytest.approx(p.T) and round(float(p.trace())) == 47
    assert queries @ X.T == pytest.approx(queries @ (X @ p).T, abs=1e-5)
    assert queries @ X[Y == 0].mean(0) == pytest.approx(queries @ X[Y == 1].mean(0), abs=1e-5)


def test_class_codes_are_erased_as_their_names_are():
    codes = np.arange(len(X)) % 16
    by_code, by_name = (Eraser(method="leace").fit(X, y) for y in (codes, [f"land {code}" for code in codes]))
    assert by_code.transform(NEW) == pytest.approx(by_name.transform(NEW), abs=1e-3)


@pytest.mark.long
@pytest.mark.parametrize("precision", ["ubinary", "binary", "uint8", "int8"])
def test_packed_bits_are_unpacked_and_quantised_numbers_are_not(precision, tmp_path):
    given = quantize_embeddings(X, precision)
    Eraser(method="leace").fit(given, Y).save_pretrained(tmp_path)
    meant = np.sign(X) if "binary" in precision else given.astype(float)
    expected = Eraser(method="leace").fit(meant, Y).transform(meant)
    assert Eraser.from_pretrained(tmp_path).transform(given) == pytest.approx(expected, abs=1e-4)


def test_packed_bits_are_told_by_their_values_in_any_type_and_sparse_counts_are_not_taken_for_them():
    packed = quantize_embeddings(X, "ubinary")
    for given in (torch.tensor(packed), packed.astype(np.float32), list(map(str, packed.tolist()))):
        assert Eraser(method="leace").fit(given, Y).transform(given).shape == X.shape
    counts = np.random.default_rng(0).poisson(0.1, X.shape)
    counts[0, 0] = 200
    assert packing_of(counts) is packing_of(np.sign(X)) is packing_of(X * np.nan) is None


def test_zero_rows_stay_zero_and_fit_nothing(eraser):
    padded = np.vstack([X, np.zeros((900, 48), np.float32)])
    assert not eraser.transform(padded)[3000:].any()
    clean, mixed = Eraser(method="leace").fit(X, Y), Eraser(method="leace").fit(padded, [*Y, *[1] * 900])
    assert np.array_equal(clean.transform(NEW), mixed.transform(NEW))


@pytest.mark.parametrize("names", [range(48), [f"d{place}" for place in range(48)]])
def test_reordered_columns_are_refused_after_saving_too(names, tmp_path):
    frame = pd.DataFrame(X, columns=names)
    Eraser(method="leace").fit(frame, Y).save_pretrained(tmp_path)
    assert Eraser.from_pretrained(tmp_path).transform(frame).shape == X.shape
    with pytest.raises(UsageError, match="order"):
        Eraser.from_pretrained(tmp_path).transform(frame.iloc[:, ::-1])


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass_unless_they_give_too_few_rows():
    results = check_estimator(Eraser(steps=2), on_fail=None)
    failed = {check["check_name"]: check["exception"] for check in results if check["status"] == "failed"}
    others = {name: error for name, error in failed.items() if "Too few rows" not in f"{error} {error.__cause__}"}
    assert not others and len(results) - len(failed) > 15


@pytest.mark.parametrize(
    "damage",
    [
        lambda weights, config: config.pop("settings"),
        lambda weights, config: config["settings"].update(colour=1),
        lambda weights, config: weights.pop("output.weight"),
        lambda weights, config: weights.pop("hidden.bias"),
        lambda weights, config: weights["linear.bias"].fill_(torch.nan),
    ],
)
def test_a_damaged_eraser_gets_one_message(eraser, damage, tmp_path):
    eraser.save_pretrained(tmp_path)
    weights = {name: part.clone() for name, part in eraser.map_.state_dict().items()}
    damage(weights, config := json.loads((tmp_path / "eraser.json").read_text()))
    save_file(weights, tmp_path / "eraser.safetensors")
    (tmp_path / "eraser.json").write_text(json.dumps(config))
    with pytest.raises(UsageError, match="it is damaged"):
        Eraser.from_pretrained(tmp_path)
