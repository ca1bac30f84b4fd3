import json
import re

import numpy as np
import pytest
from sklearn.preprocessing import normalize

from hf_disentangle import Eraser, EraserArguments, train_eraser
from hf_disentangle.audit.gate import LeakageGate
from hf_disentangle.audit.intervals import Estimate
from hf_disentangle.audit.leakage import Leakage
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.table import Table
from hf_disentangle.erasure.fingerprints import erased_fitted_mask
from hf_disentangle.jobs.eraser.budget import most_faithful
from hf_disentangle.jobs.eraser.result import Budget, Comparison, Reading
from hf_disentangle.jobs.eraser.rows import plan_rows
from hf_disentangle.jobs.eraser.wording import erasure_advice

from ...erasure.planted import planted, skewed
from ...helpers import results_in, write_rows


def saved(folder, z, rows):
    np.save(folder / "z.npy", z)
    return ["--vectors", folder / "z.npy", "--labels", write_rows(folder / "y.jsonl", rows), "--attribute_column", "y"]


@pytest.mark.long
def test_a_budget_is_met_on_unseen_rows_and_the_label_survives(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_disentangle.erasure.frontier.LADDER", [(4.0, 1 / 4)])  # it passes, and loses neighbours
    z, y, topic = planted(4000)
    flags = saved(tmp_path, z, [{"y": int(a), "topic": int(b)} for a, b in zip(y, topic, strict=True)])
    flags += ["--label_column", "topic", "--leakage_budget", 10, "--held_out_share", 0.2]
    done = cli("train-eraser", *flags, "--output_dir", tmp_path / "run")
    results = results_in(tmp_path / "run")
    before, leace, after = (results[key]["attributes"]["y"]["leakage"] for key in ("before", "leace", "after"))
    assert done.status == 0 and results["verdict"] == "met" and before > 90 and leace > 75 and after < 60
    assert results["fit_rows"] + results["rows"] == 4000 and len(results["frontier"]["erasers"]) == 2
    assert results["after"]["probe_accuracy"] > 90 and results["after"]["neighbours_kept"] > 60
    assert json.loads((tmp_path / "run/audit.json").read_text())["leakage"] == after
    assert (tmp_path / "run/frontier.png").is_file()


def test_a_budget_on_too_few_rows_is_not_called_met(cli, tmp_path, quick_attackers):
    z, y, _ = planted(200)
    flags = saved(tmp_path, z, [{"y": int(value)} for value in y])
    done = cli("train-eraser", *flags, "--leakage_budget", 45, "--steps", 5, "--output_dir", tmp_path / "run")
    assert done.status == 1 and results_in(tmp_path / "run")["verdict"] == "too_few_rows"
    assert len(results_in(tmp_path / "run")["frontier"]["erasers"]) > 4


def test_with_few_rows_of_a_value_only_the_neighbours_among_all_are_shown(cli, tmp_path, quick_attackers):
    z, y, _ = planted(300)
    flags = saved(tmp_path, z, [{"y": int(value)} for value in y])
    done = cli("train-eraser", *flags, "--steps", 5, "--output_dir", tmp_path / "run")
    assert "Neighbours kept, among all rows" in done.out and "within a value" not in done.out


def test_settings_may_be_numpys_numbers(tmp_path, quick_attackers):
    z, y, _ = planted(300)
    np.save(tmp_path / "z.npy", z)
    np.save(tmp_path / "y.npy", y)
    files = {"vectors": tmp_path / "z.npy", "labels": tmp_path / "y.npy", "output_dir": tmp_path / "run"}
    train_eraser(EraserArguments(**files, strength=np.float32(2), steps=np.int64(5), seed=np.int64(3)))
    assert "--strength 2.0" in (tmp_path / "run/README.md").read_text("utf-8")
    assert json.loads((tmp_path / "run/audit.json").read_text("utf-8"))["seed"] == 3


@pytest.mark.filterwarnings("ignore:.*clusters of content")
def test_without_an_audit_all_rows_fit_as_in_python(cli, tmp_path):
    z, y, _ = planted(300)
    np.save(tmp_path / "z.npy", z)
    (tmp_path / "y.txt").write_text("\n".join(map(str, y)))
    files = {"vectors": tmp_path / "z.npy", "labels": tmp_path / "y.txt", "output_dir": tmp_path / "run"}
    assert train_eraser(EraserArguments(**files, no_audit=True, steps=5))["fit_rows"] == 300
    assert np.array_equal(Eraser.from_pretrained(tmp_path / "run").transform(z), Eraser(steps=5).fit(z, y).transform(z))

    warned = cli("embed", tmp_path / "run", tmp_path / "z.npy", "--output", tmp_path / "out.npy")
    assert "300 of 300 rows fitted the eraser" in warned.err
    assert erased_fitted_mask(erased := np.load(tmp_path / "out.npy")).all() and not erased_fitted_mask(-erased).any()
    refused = cli("embed", tmp_path / "run", tmp_path / "y.txt", "--output", tmp_path / "out.npy")
    assert refused.status == 2 and "has no encoder" in refused.err
    refused = cli("train-eraser", *(f"--{name}={path}" for name, path in files.items()))
    assert refused.status == 2 and "not empty" in refused.err


@pytest.mark.parametrize(
    "splits", [{"train": range(1200)}, {"train": range(900), "validation": range(900, 950), "test": range(950, 1200)}]
)
def test_no_group_both_fits_and_judges(splits):
    z, y, _ = planted(1200)
    authors = np.random.default_rng(0).integers(1500, size=1200)
    args = EraserArguments(vectors="z.npy", labels="y.csv", output_dir="run", leakage_budget=5, group_column="author")
    table = Table(
        {"attribute": list(y), "author": list(authors)}, {name: np.array(rows) for name, rows in splits.items()}
    )
    plan = plan_rows(table, lambda rows: {"": z[rows]}, args)
    trial, search, final = (set(authors[part]) for part in (plan.fit & ~plan.search, plan.search, plan.final))
    assert min(map(len, (trial, search, final))) > 80
    assert not trial & search and not (trial | search) & final


def trial(leakage, neighbours, width=100):
    return Reading("", width, {"": {"y": Leakage(Estimate(leakage, 2), 50, 2000, 1600)}}, neighbours, neighbours)


@pytest.mark.parametrize(
    ("limit", "floor", "neighbours", "verdict"),
    [(30, 50, 90, "met"), (13, 50, 80, "met"), (10, 50, 65, "met"), (5, 50, 65, "missed"), (5, 25, 30, "met")],
)
def test_the_most_faithful_trial_that_passes_is_kept_or_else_the_closest_useful_one(limit, floor, neighbours, verdict):
    trials, budget = [trial(60, 80), trial(70, 90), trial(57, 65), trial(52, 30)], Budget(LeakageGate(limit), floor)
    assert (chosen := most_faithful(trials, budget)).neighbours == neighbours and budget.verdict(chosen) == verdict
    assert budget.verdict(trials[-1]) == ("met" if floor < 30 else "missed")


@pytest.mark.parametrize(
    ("rows", "leakage", "cause"), [(1000, 62, "Too few rows"), (100_000, 75, "what these texts say")]
)
def test_a_missed_budget_is_explained(rows, leakage, cause):
    final = Comparison(2000, trial(95, 100), trial(80, 90), [trial(leakage, 80)])
    (advice,) = erasure_advice(final, [Attribute.of("y", np.arange(rows) % 2)], 5)
    assert cause in advice.text and erasure_advice(final, [Attribute.of("y", [0, 1] * rows)], 30) == []


def test_leace_is_saved_where_it_does_better_and_content_that_goes_with_the_attribute_is_named(
    cli, tmp_path, quick_attackers
):
    z, value, job, _ = skewed(1200)
    flags = saved(tmp_path, z, [{"y": int(a), "job": int(b)} for a, b in zip(value, job, strict=True)])
    unlabelled = cli("train-eraser", *flags, "--steps", 2, "--no_audit", "--output_dir", tmp_path / "unlabelled")
    assert "clusters of content" in unlabelled.out and "--label_column" in unlabelled.out

    y = np.arange(1200) % 2
    z = normalize(np.random.default_rng(0).normal(size=(1200, 24))) + np.outer(y - 0.5, np.ones(24) / 12)
    flags = saved(tmp_path, z, [{"y": int(value)} for value in y])
    done = cli("train-eraser", *flags, "--strength", 100, "--steps", 20, "--output_dir", tmp_path / "run")
    results, loaded = results_in(tmp_path / "run"), Eraser.from_pretrained(tmp_path / "run")
    assert "LEACE was saved" in done.out and results["method"] == loaded.method == "leace"
    assert results["after"]["neighbours_kept"] > results["network"]["neighbours_kept"]
    assert (
        json.loads((tmp_path / "run/audit.json").read_text())["leakage"]
        == results["leace"]["attributes"]["y"]["leakage"]
    )


@pytest.mark.long
def test_leace_is_not_saved_for_a_leak_that_the_held_out_rows_are_too_few_to_teach(
    cli, tmp_path, monkeypatch, quick_attackers
):
    monkeypatch.setattr("hf_disentangle.jobs.eraser.train.is_better", lambda *_: True)  # as luck can have it
    z, y, _ = planted(1200)
    run = cli("train-eraser", *saved(tmp_path, z, [{"y": int(value)} for value in y]), "--output_dir", tmp_path / "run")
    assert Eraser.from_pretrained(tmp_path / "run").method == "network"
    in_leace, in_network = re.search(r"read ([\d.]+)% after LEACE, and ([\d.]+)%", run.out).groups()
    assert float(in_leace) > float(in_network) + 5


def test_a_fit_outlives_its_audit(cli, tmp_path, monkeypatch, quick_attackers):
    def fail(*_, **__):
        raise MemoryError("no room")

    z, y, _ = planted(300)
    flags = [
        *saved(tmp_path, z, [{"y": int(value), "by": f"{value}{row % 8}"} for row, value in enumerate(y)]),
        "--steps",
        2,
    ]
    few = cli("train-eraser", *flags, "--group_column", "by", "--output_dir", tmp_path / "few")
    assert few.status == 0 and "Too few rows" in (tmp_path / "few/README.md").read_text()

    monkeypatch.setattr("hf_disentangle.jobs.eraser.judging.audit_attribute", fail)
    stopped = cli("train-eraser", *flags, "--method", "leace", "--leakage_budget", 9, "--output_dir", tmp_path / "run")
    assert stopped.status and "no room" in stopped.err and results_in(tmp_path / "run")["verdict"] != "met"
    assert Eraser.from_pretrained(tmp_path / "run").transform(z).shape == z.shape
