import json
import re

import numpy as np
import pandas as pd
import pytest

from hf_disentangle import audit_models


@pytest.fixture
def audit(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y = np.arange(400) % 2
    noise = np.random.default_rng(0).normal(size=(400, 3))
    np.save("clean.npy", noise)
    np.save("leaky.npy", noise + 3 * y[:, None])
    (tmp_path / "y.txt").write_text("".join(f"{'ab'[value]}\n" for value in y))

    def run(*flags):
        result = cli("audit", *flags, "--output_dir", "out")
        if result.status != 2:
            result.report = json.loads((tmp_path / "out" / "audit.json").read_text())
            result.page = (tmp_path / "out" / "report.html").read_text()
        return result

    return run


@pytest.mark.long
def test_the_gate_fails_a_leak_and_passes_noise(audit):
    leaky, clean = (
        audit("--vectors", name, "--labels", "y.txt", "--max_leakage", 15) for name in ("leaky.npy", "clean.npy")
    )
    assert (leaky.status, clean.status) == (1, 0)
    assert leaky.report["leakage"] > 95 and leaky.report["chance"] == 50 and leaky.report["mutual_information"] > 0.6
    assert "none found by these attackers on 400 rows" in clean.out and "none found by these" in clean.page


@pytest.mark.usefixtures("quick_attackers")
def test_separate_fit_and_test_files(audit):
    z, y = np.load("leaky.npy"), np.arange(400) % 2
    for name, array in {"a": z[:300], "b": z[300:], "ya": y[:300], "yb": y[300:]}.items():
        np.save(name, array)
    report = audit(
        "--vectors", "a.npy", "--labels", "ya.npy", "--test_vectors", "b.npy", "--test_labels", "yb.npy"
    ).report
    assert (report["rows"], report["results"][0]["fit_rows"], report["verdict"]) == (100, 300, "leak_found")


@pytest.mark.usefixtures("quick_attackers")
def test_users_text_stays_text_in_a_self_contained_page(audit):
    attack = '<img src=x onerror="alert(1)">'
    table = {"text": [f"{attack} {row}" for row in range(400)], "<b>": ["</svg>\x1b[2J", "b"] * 200}
    pd.DataFrame(table).to_csv("rows.csv")
    result = audit("--vectors", "leaky.npy", "--labels", "rows.csv", "--attribute_column", "<b>", "--quotes")
    assert result.page.count("&lt;img src=x") == 6 and "&lt;/svg&gt;" in result.page
    assert not re.search(r"<(img|b|script|link)\b|https?:", result.page)
    assert "onerror" not in json.dumps(result.report) and "\x1b" not in result.out


def test_pickles_are_never_opened(audit, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.save("pickled.npy", np.array([Payload()] * 400), allow_pickle=True)
    result = audit("--vectors", "pickled.npy", "--labels", "y.txt")
    assert result.status == 2 and "never opened" in result.err and not (tmp_path / "ran").exists()


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_models_side_by_side_with_a_task(audit, style_model, bert_folder, reviews_csv):
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--label_column", "topic", "--max_rows", 150]
    result = audit(style_model, bert_folder, *data)
    ours, pretrained = result.report["results"]
    assert (ours["dimensions"], ours["task"]["predictions"], pretrained["task"]["predictions"]) == (
        12,
        "linear_probe",
        "given",
    )
    assert result.page.count("<section") == 2 and "Subsampled 150 of 600" in result.page
    assert "Equalised odds gap" in result.out


@pytest.mark.usefixtures("quick_attackers")
def test_python_audits_a_model_for_several_attributes(style_model, reviews):
    from datasets import Dataset, DatasetDict

    splits = DatasetDict(train=Dataset.from_list(reviews[:200]), test=Dataset.from_list(reviews[200:300]))
    report = audit_models(style_model, splits, ["sentiment", "topic"], test_split="test")
    assert [(r["attribute"], round(r["chance"]), r["rows"]) for r in report["results"]] == [
        ("sentiment", 50, 100),
        ("topic", 33, 100),
    ]
