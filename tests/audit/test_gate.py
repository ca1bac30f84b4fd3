"""An audit that cannot be passed by accident, and that raises no false alarm."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

from hf_disentangle import UsageError, audit_vectors
from hf_disentangle.audit.exposure import measure_exposure
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.intervals import Estimate
from hf_disentangle.audit.leakage import Leakage
from hf_disentangle.audit.sample import Evidence, draw_sample
from hf_disentangle.data.attribute import Attribute

from .test_leakage import noise


def gate(z, y, **settings):
    report = audit_vectors(z, y, **{"max_leakage": 8, **settings})
    return report, [failure["kind"] for failure in report["failures"]]


@pytest.mark.long
def test_noise_passes_and_a_strict_gate_judges_the_interval():
    z, y = noise(1200, 4)
    report, failures = gate(z, y)
    assert (report["decision"], report["limit"], failures) == ("passed", 8, [])
    between = (report["leakage"] + report["interval"][1]) / 2 - 50
    assert gate(z, y, max_leakage=between)[1] == ["uncertain"]
    assert gate(z, y, max_leakage=between, strict=False)[1] == []


@pytest.mark.usefixtures("quick_attackers")
def test_too_few_rows_fail():
    assert gate(*noise(40, 4), max_leakage=40)[1] == ["too_few_rows"]


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_a_class_that_was_left_out_fails_until_it_is_waived():
    z, y = noise(1200, 4)
    names = ["rare"] * 3 + list(map(str, y[3:]))
    report, failures = gate(z, names)
    assert (failures, report["verdict"]) == (["class_left_out"], "too_few_rows") and "'rare'" in report["failures"][0][
        "reason"
    ]
    waived, failures = gate(z, names, waive_classes=["Rare"])
    assert failures == [] and "waived" in str(waived["notes"])
    for name, message in (("0", "enough to measure"), ("none such", "No attribute has")):
        with pytest.raises(UsageError, match=message):
            gate(z, names, waive_classes=[name])


@pytest.mark.usefixtures("quick_attackers")
def test_a_reading_far_below_chance_is_a_leak():
    z, y = noise(600, 4)
    z[:, 0] += y
    is_test = np.arange(600) >= 300
    report, failures = gate(z, np.where(is_test, 1 - y, y), is_test=is_test)
    assert report["leakage"] < 40 and (report["verdict"], failures) == ("leak_found", ["below_chance"])


@pytest.mark.long
def test_a_few_rows_that_are_read_for_certain_fail_the_gate(tmp_path):
    z, y = noise(2000, 6)
    z[:60, 0] = 8 * (2 * y[:60] - 1)
    report, failures = gate(z, y, output_dir=tmp_path)
    exposure = report["results"][0]["exposure"]
    assert failures == ["exposure"] and report["verdict"] == "leak_found"
    assert exposure["interval"][0] < 3 < exposure["interval"][1] and exposure["classes"].keys() == {"0", "1"}
    page = (tmp_path / "report.html").read_text()
    assert (
        page.index("Failed") < page.index("hf-disentangle train-eraser") < page.index("<details>") < page.index("nats")
    )


@pytest.mark.long
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.99, 0.01], [0.9, 0.07, 0.03], [0.05] * 20])
def test_exposure_is_not_found_by_luck_and_is_found_in_one_class(shares):
    rng, names, alarms = np.random.default_rng(0), list(map(str, range(len(shares)))), 0
    for _ in range(50):
        y = rng.choice(len(shares), 2000, p=shares)
        scores = rng.normal(size=(2, 2000, len(shares))) + np.log(shares)
        alarms += measure_exposure(scores, y, names, 1).share > 0
    assert alarms <= 1
    scores[0, y == len(shares) - 1, -1] += 20
    assert measure_exposure(scores, y, names, 1).by_class[names[-1]] == 100


@pytest.mark.usefixtures("quick_attackers")
def test_a_class_with_one_vector_is_a_leak_and_no_repeat():
    z, y = noise(400, 8)
    z[y == 1] = z[0] + 1
    assert gate(z, y)[0]["leakage"] > 95


@pytest.mark.long
def test_a_pair_that_leaks_only_together_is_named():
    z, first = noise(600, 3)
    second = np.random.default_rng(1).integers(2, size=600)
    z[:, 0] += 6 * (first ^ second)
    report, _ = gate(z, {"gender": first, "race": second}, max_leakage=15)
    assert [result["verdict"] for result in report["results"]] == ["none_found"] * 2
    assert (report["verdict"], [failure["attribute"] for failure in report["failures"]]) == (
        "leak_found",
        ["gender × race"],
    )


@pytest.mark.usefixtures("quick_attackers")
def test_the_worst_verdict_leads_and_every_failure_is_named():
    z, y = noise(1000, 3)
    z[:, 0] += 0.6 * y
    few = [int(row[1] > 0) if index < 20 else None for index, row in enumerate(z)]
    report, _ = gate(z, {"few": few, "gender": y}, max_leakage=5)
    assert report["verdict"] == "leak_found" and {failure["attribute"] for failure in report["failures"]} == {
        "few",
        "gender",
    }


def test_more_tests_ask_for_more_evidence():
    verdicts = [Leakage(Estimate(55, 4.5), 50, 1000, 800, tests).verdict for tests in (1, 7)]
    assert verdicts == ["leak_found", "none_found"]


def test_a_budget_is_not_met_by_what_was_not_measured():
    def verdict(limit, leakage, strict=False):
        return LeakageGate(limit, strict).decide({"y": leakage}).verdict

    within = Leakage(Estimate(54, 2), 50, 1000, 800)
    assert [verdict(5, within), verdict(5, within, True), verdict(6, within, True)] == ["met", "too_few_rows", "met"]
    assert verdict(5, Leakage(Estimate(54, 2), 50, 1000, 800, left_out=("rare",))) == "too_few_rows"
    assert verdict(5, Leakage(Estimate(30, 2), 50, 1000, 800)) == "missed"


@pytest.mark.long
def test_a_quantity_is_ranked_and_more_rows_read_more():
    z, _ = noise(600, 100)
    ages = (45 + 10 * (0.8 * z[:, 0] + 0.6 * np.random.default_rng(1).normal(size=600))).round()
    (result,) = audit_vectors(z, ages, bins=2)["results"]
    assert 0.6 < result["regression"]["rank_correlation"] < 0.8  # the best possible is 0.79
    quarter, half, whole = result["learning_curve"]
    assert [point["fit_rows"] for point in (quarter, half, whole)] == pytest.approx([120, 240, 480], abs=2)
    assert quarter["leakage"] + 3 < whole["leakage"] == result["leakage"]


@pytest.mark.long
@pytest.mark.parametrize(("dtype", "offset"), [(np.uint8, 0), (np.int8, 128), (np.float32, 128), (np.int64, 0)])
@pytest.mark.usefixtures("quick_attackers")
def test_packed_bits_are_attacked_as_bits(dtype, offset):
    bits = np.random.default_rng(0).integers(2, size=(300, 32))
    packed = (np.packbits(bits, axis=1).astype(int) - offset).astype(dtype)
    report = audit_vectors(packed, bits[:, 15])
    assert report["leakage"] > 99 and "packed bits" in report["model"]


@pytest.mark.usefixtures("quick_attackers")
def test_a_gap_that_cannot_be_measured_is_unknown():
    row = np.arange(200)
    labels = (row < 100) & (row % 2 == 1)
    (result,) = audit_vectors(noise(200, 2)[0], row < 100, labels=labels, predictions=labels & (row % 4 == 1))[
        "results"
    ]
    gaps = {kind: gap["gap"] for kind, gap in result["task"]["gaps"].items()}
    assert gaps == {"demographic_parity": 25, "true_positive_rate": None, "equalized_odds": None}
    assert "unknown" in str(result["notes"])


def test_near_copies_stay_together_unless_their_texts_differ():
    z, y = noise(200, 32)
    copies = np.vstack([z, z.astype(np.float16), z * (1 + 0.003 * noise(200, 32, 1)[0]), z + noise(200, 32, 2)[0] / 3])
    attribute, texts = Attribute.of("y", np.tile(y, 4)), [f"text {row}" for row in range(800)]
    groups = draw_sample(copies, attribute, Evidence(), 0).groups.reshape(4, 200)
    assert (groups[:3] == groups[0]).all() and len(np.unique(groups)) == 400
    assert len(np.unique(draw_sample(copies, attribute, Evidence(texts), 0).groups)) == 800


def test_texts_that_differ_in_case_spacing_or_punctuation_stay_together():
    z, y = noise(40, 4)
    texts = [f"Soup no. {row}, cold!" for row in range(20)] + [f"soup  no {row} cold…" for row in range(20)]
    groups = draw_sample(z, Attribute.of("y", y), Evidence(texts), 0).groups
    assert (groups[:20] == groups[20:]).all() and len(set(groups)) == 20


@pytest.mark.long
def test_vectors_wider_than_their_rows_are_read():
    z, y = noise(300, 2048)
    z[:, :200] += 0.5 * y[:, None]
    assert audit_vectors(z, y)["leakage"] > 95


def test_an_audit_too_big_for_memory_names_the_rows_that_fit(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 3e6}))
    with pytest.raises(UsageError, match=r"Pass --max_rows 700\."):
        audit_vectors(*noise(5000, 2))


AGES = [20 + row % 40 + 0.5 * (row % 2) for row in range(200)]
DAYS = [datetime.date(2020, 1, 1) + datetime.timedelta(int(20 * age)) for age in AGES]
SPELLINGS = {
    "plain": AGES,
    "decimal commas": [str(age).replace(".", ",") for age in AGES],
    "exponents": [f"{age:.3E}" for age in AGES],
    "thousands": [f"{age * 1e5:,.0f}" for age in AGES],
    "dates": DAYS,
    "day first": [f"{day:%d.%m.%Y}" for day in DAYS],
    "month first": [f"{day:%m/%d/%Y}" for day in DAYS],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_quantity_stays_one_however_it_is_written(spelling):
    blanks = ["NA", "n/a", "NaN", pd.NA, "#DIV/0!", "#N/A", "#NAME?", None]
    read = Attribute.of("age", [*SPELLINGS[spelling], *blanks], 4)
    assert read.ids.tolist() == Attribute.of("age", AGES, 4).ids.tolist() + [-1] * len(blanks)
    assert read.ids_of([SPELLINGS[spelling][39], "NA"]).tolist() == [3, -1]


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ([*AGES[:199], "90+"], r"'90\+' among the numbers"),
        ([f"{1 + row % 12}/{1 + row % 5}/2020" for row in range(200)], "'1/2/2020'.* two ways"),
        ([*range(500, 540), "1,200", "1,350", *range(500, 539)] * 2 + [500] * 38, "'1,200', '1,350' can be read"),
    ],
)
def test_an_ambiguous_column_names_its_cells(cells, named):
    with pytest.raises(UsageError, match=named):
        audit_vectors(noise(200, 2)[0], cells)


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_texts_are_attacked_themselves_and_can_stay_out_of_the_report(cli, reviews, bert_folder, tmp_path):
    rows = [
        {"text": f"{row['text']} {'innit' * (index % 2)}", "dialect": index % 2}
        for index, row in enumerate(reviews[:300])
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "rows.csv")
    audit = [
        "audit",
        "--texts",
        "--dataset",
        tmp_path / "rows.csv",
        "--attribute_column",
        "dialect",
        "--output_dir",
        tmp_path,
    ]
    done = cli(*audit, "--text_encoder", bert_folder, "--max_leakage", 5, "--quotes")
    (result,) = json.loads((tmp_path / "audit.json").read_text())["results"]
    assert done.status == 1 and result["attackers"]["character_ngrams"]["leakage"] > 95
    assert "innit" in result["telling_words"]["1"][:2] and "innit" in (tmp_path / "report.html").read_text()
    quiet = cli(*audit, "--text_encoder", "none")
    assert "Leak found" in quiet.out
    assert "innit" not in quiet.out + (tmp_path / "audit.json").read_text() + (tmp_path / "report.html").read_text()
