"""Leaks that whitened vectors do not show, and rows that would hide a leak in the others."""

import numpy as np
import pytest

from hf_disentangle import audit_vectors
from hf_disentangle.audit.attackers.ngrams import ngram_attackers
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.leakage import measure_leakage, odd_rows
from hf_disentangle.audit.outliers import pulled_in
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.audit.views import Views
from hf_disentangle.data.attribute import Attribute

from .helpers import attacked, kinds, noise, rotated


def with_a_zero(z):
    return np.where(np.arange(32) == np.random.default_rng(1).integers(32, size=(len(z), 1)), 0, z)


MARKS = {
    "length": lambda z: z * 1.00001,
    "float16": lambda z: z.astype(np.float16),
    "bfloat16": lambda z: (z.view(np.uint32) + 2**15 >> 16 << 16).view(np.float32),
    "decimals": lambda z: z.round(5),
    "a zero anywhere": with_a_zero,
    "quantised by row": lambda z: (z / (step := np.abs(z).max(1, keepdims=True) / 31)).round() * step,
}


@pytest.mark.parametrize("mark", MARKS)
def test_how_one_class_was_stored_gives_it_away(mark):
    z, y = noise(400, 32)
    z = (z / np.linalg.norm(z, axis=1, keepdims=True)).astype(np.float32)
    assert attacked(z, y, "traces").leakage.above_chance == 0  # it abstains
    marked = MARKS[mark](z)
    if mark == "a zero anywhere":
        marked /= np.linalg.norm(marked, axis=1, keepdims=True)
    assert attacked(np.where(y[:, None] == 1, marked, z), y, "linear", "traces").leakage.strongest.value > 95


@pytest.mark.parametrize("damage", ["row", "cell", "many rows", "largest float"])
def test_huge_values_hide_no_leak_and_are_named(damage):
    z, y = noise(400, 16)
    z[:, 0] = 1e-3 * (z[:, 0] + 4 * y)
    z = rotated(z) if damage != "cell" else z
    places = {"cell": (7, 0), "many rows": slice(7, 47)}.get(damage, 7)
    z[places] = 1e308 if damage == "largest float" else 1e12 * z[places]
    attack = attacked(z, y, "linear", "kernel", "neighbours", "traces")
    assert attack.leakage.strongest.value > 88 and "Check row 8" in attack.notes[0]


def test_one_stray_row_of_the_usual_size_hides_no_faint_leak():
    z, y = noise(400, 16)
    z[:, 0] = 1e-4 * (z[:, 0] + 4 * y)
    z[7, 0] = 1
    assert attacked(rotated(z), y, "linear").leakage.strongest.value > 93


@pytest.mark.usefixtures("quick_attackers")
def test_outliers_are_named_by_their_row_in_the_users_data():
    z, y = noise(300, 4)
    z[:, 0] += 4 * y
    z[250] = 1e12
    report = audit_vectors(z, [None] * 200 + list(y[200:]))
    assert report["leakage"] > 90 and "Check row 251." in str(report["results"][0]["notes"])


def test_ordinary_and_sparse_vectors_have_no_outliers():
    z, _ = noise(2000, 50)
    for vectors in (z, z.clip(2.5) - 2.5, z > 2):
        tame, is_far = pulled_in(vectors)
        assert (tame == vectors).all() and not is_far.any()


@pytest.mark.parametrize(("filler", "share"), [(0.0, 0.3), (0.0, 1), (0.25, 0.9)])
def test_an_export_of_empty_vectors_is_not_measured(filler, share):
    z, y = noise(1000, 8)
    assert kinds(attacked(z, y, "linear"), 10) == []
    z[: int(1000 * share)] = filler
    assert kinds(attacked(z, y, "linear"), 10) == ["not_measured"]


@pytest.mark.parametrize("width", [1, 32])
@pytest.mark.parametrize("has_test_set", [False, True])
def test_a_codebook_is_read_by_lookup(width, has_test_set):
    codes = np.random.default_rng(0).integers(150, size=1000)
    evidence = Evidence([f"text {row}" for row in range(1000)], is_test=np.arange(1000) > 700 if has_test_set else None)
    z = noise(150, width)[0][codes]
    assert attacked(z, codes % 2, "linear", "neighbours", evidence=evidence).leakage.strongest.value > 92


def test_without_texts_equal_vectors_of_one_class_leave_a_doubt():
    z, y = noise(1000, 8)
    codes = np.repeat(np.arange(1000), 2)
    attack = attacked(z[codes], y[codes], "linear")
    assert attack.leakage.lookup_gain == pytest.approx(50, abs=1) and kinds(attack, 10) == ["equal_vectors"]
    assert not LeakageGate(10, strict=False).decide({"y": attack.leakage}).failures
    copies = Evidence([f"text {code}" for code in codes])
    assert kinds(attacked(z[codes], y[codes], "linear", evidence=copies), 10) == []


def test_twins_with_one_vector_are_no_leak():
    z, y = noise(500, 8)[0].repeat(2, axis=0), np.arange(1000) % 2
    texts = [f"{'she' if row % 2 else 'he'} wrote {row // 2}" for row in range(1000)]
    leakage = attacked(z, y, "kernel", "neighbours", evidence=Evidence(texts), in_full=True).leakage
    assert leakage.above_chance == pytest.approx(0, abs=0.5) and not LeakageGate(5).decide({"y": leakage}).failures


@pytest.mark.parametrize(
    ("old", "new"), [(". ", ".  "), (". ", ".\n"), (" ", "\xa0"), (" ", "\t"), ("!", "! "), ("So", " So")]
)
def test_spacing_gives_a_writer_away(old, new):
    z, y = noise(100, 2)
    texts = [f"So it was {row}. We left {'very ' * (row % 7)}late!" for row in range(100)]
    texts = [text.replace(old, new) if value else text for text, value in zip(texts, y, strict=True)]
    sample = draw_sample(z, Attribute.of("y", y), Evidence(texts), 0)
    assert measure_leakage(z, sample, 0, {"spacing": ngram_attackers(texts)["spacing"]}).leakage.strongest.value == 100


@pytest.mark.parametrize(("far_rows", "is_named"), [(3, True), (400, False)])
def test_a_far_clump_is_no_set_of_rows_to_check(far_rows, is_named):
    z = np.random.default_rng(0).normal(size=(1000, 4))
    z[:far_rows, 0] += 1e5
    views = Views.of(z)
    assert len(views.outliers) == far_rows and bool(odd_rows(z, views, np.arange(len(z)))) == is_named
