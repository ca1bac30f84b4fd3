"""What the audit leaves out, refuses and leaves behind, so that a pass means it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers import Tokenizer, models, pre_tokenizers

from hf_disentangle import UsageError, audit_models, audit_vectors
from hf_disentangle.audit import knn_mutual_information
from hf_disentangle.audit.attackers import ATTACKERS
from hf_disentangle.erasure.fingerprints import fingerprints, record_fitted

from ..helpers import ROOT, bert_trainer, save_frame, token_rows
from .helpers import noise

WORDS = ["[UNK]", "she", "he", *(f"w{number}" for number in range(100))]
VECTORS = ("audit", "--vectors", "z.npy", "--labels", "y.npy", "--output_dir", "out")


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch, tmp_path):
    """None of this depends on the slow attackers."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "cache")
    usual = dict(ATTACKERS)
    del ATTACKERS["mlp"], ATTACKERS["trees"]
    yield
    ATTACKERS.clear()
    ATTACKERS.update(usual)


@pytest.fixture
def encoder(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({word: place for place, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    module = StaticEmbedding(tokenizer, noise(len(WORDS), 8)[0].astype("float32"))
    SentenceTransformer(modules=[module]).save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def people(rows, telling=True, seed=0):
    rng = np.random.default_rng(seed)
    genders = rng.choice(["she", "he"], rows)
    texts = [" ".join(([gender] * 2 if telling else []) + list(rng.choice(WORDS[3:], 4))) for gender in genders]
    return pd.DataFrame({"text": texts, "gender": genders})


def save(z, y):
    np.save("z.npy", z)
    np.save("y.npy", y)


def failed_for(report):
    return [failure["kind"] for failure in report["failures"]]


@pytest.mark.long
def test_rows_that_fitted_a_model_do_not_thin_its_leak(encoder):
    fitted, new = people(900, telling=False, seed=1), people(200)
    both = {"train": fitted, "test": new}
    assert audit_models(encoder, both, "gender", max_leakage=20, max_exposure=100)["decision"] == "passed"
    record_fitted(encoder, fingerprints(fitted["text"]))
    for settings in ({}, {"test_split": "test"}):
        report = audit_models(encoder, both, "gender", max_leakage=20, max_exposure=100, **settings)
        assert (report["rows"], failed_for(report)) == (200, ["leak"])
        assert "900 of 1,100 rows fitted" in str(report["notes"])
    assert failed_for(audit_models(encoder, fitted, "gender", max_leakage=20)) == ["not_measured"]


@pytest.mark.long
def test_erased_vectors_are_known_and_not_sent_to_an_eraser(cli):
    z, y = noise(400, 4)
    z[:, 0] += 3 * y
    save(z, y)
    before = cli(*VECTORS, "--max_leakage", 5).out
    assert "train-eraser --vectors OTHER_VECTORS.npy --dataset OTHER_ROWS" in before and "z.npy at sha256:" in before
    record_fitted(ROOT / "tests/stored/eraser_v1", fingerprints([]), fingerprints(z[:100]))
    after = cli(*VECTORS, "--max_leakage", 5).out
    assert "100 of 400 rows fitted" in after and "erased already" in after and "train-eraser" not in after


@pytest.mark.long
def test_a_trainer_leaves_out_the_rows_that_it_trained_on(tmp_path):
    rows = token_rows(264)
    trainer = bert_trainer(tmp_path, trainer={"train_dataset": rows.select(range(64))}, max_steps=1)
    trainer.train()
    report = trainer.audit(rows, max_leakage=5)
    assert report["rows"] == 200 and "64 of 264 rows fitted" in str(report["notes"])
    assert "not_measured" in failed_for(trainer.audit(trainer.train_dataset, max_leakage=45))


@pytest.mark.long
def test_texts_do_not_pass_without_their_encoder(monkeypatch):
    monkeypatch.setattr("hf_disentangle.audit.model_vectors.DEFAULT_TEXT_ENCODER", "nobody/nothing")
    rows, settings = people(500, telling=False), {"texts": True, "max_leakage": 20}
    assert failed_for(audit_models([], rows, "gender", text_encoder="none", **settings)) == []
    assert failed_for(audit_models([], rows, "gender", **settings)) == ["not_measured"]


def test_a_tokenizer_that_knows_few_of_the_words_does_not_pass(encoder):
    rows = people(500, telling=False)
    assert failed_for(audit_models(encoder, rows, "gender", max_leakage=20)) == []
    rows["text"] += " " + rows["gender"].map({"she": "она", "he": "он"}) + " и так далее было"
    report = audit_models(encoder, rows, "gender", max_leakage=20)
    assert failed_for(report) == ["not_measured"] and "56% of the words" in report["failures"][0]["reason"]


@pytest.mark.long
def test_the_reading_beyond_the_label_leads_and_can_be_judged(cli):
    z, label = noise(1200, 3)
    rng = np.random.default_rng(1)
    gender, age = label ^ (rng.random(1200) < 0.2), label ^ (rng.random(1200) < 0.3)
    z[:, 0] += 8 * label
    rows = pd.DataFrame({"job": label, "gender": gender, "age": age, "z": list(z)})
    flags = ["--vectors", "rows.parquet", "--label_column", "job", "--max_leakage", 12, "--output_dir", "out"]
    rows.to_parquet("rows.parquet")
    plain = cli("audit", *flags, "--attribute_column", "gender")
    _, verdict, beside, *_ = plain.out.splitlines()
    assert plain.status == 1 and "Leak found" in verdict and "--beyond_label" in plain.out
    assert float(beside.removeprefix("  Beyond job, the attackers read ").split()[0]) == pytest.approx(50, abs=6)
    assert cli("audit", *flags, "--attribute_column", "gender", "age", "--beyond_label").status == 0
    z[:, 1] += 2 * gender
    assert failed_for(audit_vectors(z, gender, labels=label, max_leakage=12, beyond_label=True)) == ["leak"]
    with pytest.raises(UsageError, match="--label_column"):
        audit_vectors(z, gender, max_leakage=12, beyond_label=True)


@pytest.mark.long
def test_beyond_the_label_the_texts_are_still_attacked_as_texts(encoder):
    rows = people(300, telling=False).assign(job=np.arange(300) % 2)
    rows["text"] += rows["gender"].map({"she": "\n", "he": ""})
    settings = {"texts": True, "text_encoder": str(encoder), "label_column": "job"}
    assert audit_models([], rows, "gender", **settings)["results"][0]["task"]["beyond_label"]["leakage"] > 95


@pytest.mark.long
def test_a_rising_curve_is_said_beside_the_verdict(cli, tmp_path):
    z, y = noise(1000, 200)
    z[:, 0] += 1.5 * y
    save(z, y)
    assert "still rises" in cli(*VECTORS).out.splitlines()[2]
    page = (tmp_path / "out/report.html").read_text()
    assert page.index("still rises") < page.index("What to do next")


@pytest.mark.long
@pytest.mark.parametrize("stop", ["vectors", "value", "flag", "json"])
def test_a_stopped_audit_leaves_no_earlier_pass(cli, tmp_path, monkeypatch, stop):
    z, y = noise(500, 2)
    save(z, y)
    assert cli(*VECTORS, "--max_leakage", 20).status == 0
    if stop == "vectors":
        save(z * np.nan, y)
    if stop == "json":
        monkeypatch.setattr("hf_disentangle.audit.folder.write_json", lambda *_: Path("no/such").read_text())
    limit = {"value": ["--max_leakage", "five"], "flag": ["--max_leak", 20]}.get(stop, ["--max_leakage", 20])
    assert cli(*VECTORS, *limit).status == 2
    assert not list((tmp_path / "out").iterdir())


OWN = {"format_version": 1, "verdict": "none_found", "results": []}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"report.html": "<h1>Swap test</h1>"}, 2),
        ({"audit.json": {"vulnerabilities": []}}, 2),
        ({"audit.json": OWN | {"job": "training"}}, 2),
        ({"audit.json": OWN, "eraser.json": {}}, 2),
        ({"audit.json": OWN}, 0),
        ({"audit.json": OWN | {"job": "audit"}, "all_results.json": {}}, 0),
    ],
)
def test_only_an_audits_report_is_replaced(cli, tmp_path, files, status):
    save(*noise(60, 2))
    (out := tmp_path / "out").mkdir()
    for name, content in files.items():
        (out / name).write_text(json.dumps(content))
    assert cli(*VECTORS).status == status
    assert all(json.loads((out / name).read_text()) == files[name] for name in files) == bool(status)


@pytest.mark.long
@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_a_config_audits_a_table_of_vectors_by_group(cli, tmp_path, suffix):
    z, y = noise(60, 8)
    z = z.repeat(5, axis=0) + noise(300, 8, 1)[0] / 5
    frame = pd.DataFrame({"author": np.arange(300) // 5, "y": y.repeat(5), "z": z.tolist()})
    save_frame(frame, tmp_path / f"rows{suffix}")
    (tmp_path / "c.yaml").write_text(f"vectors: rows{suffix}\nattribute_column: y\noutput_dir: out\n")
    assert "Leak found" in cli("audit", "--config", "c.yaml").out
    assert "Too few rows to tell" in cli("audit", "--config", "c.yaml", "--group_column", "author").out


@pytest.mark.long
def test_class_codes_are_not_binned():
    codes = np.arange(800) % 20
    z = noise(800, 2)[0] + 6 * (codes[:, None] % 2)
    assert audit_vectors(z, codes)["verdict"] == "leak_found"
    assert audit_vectors(z, pd.Series(codes + 100, dtype="category"))["chance"] == 5


def test_a_shuffled_frame_is_refused():
    z, y = noise(100, 2)
    for measure in (audit_vectors, knn_mutual_information):
        with pytest.raises(UsageError, match="indexes"):
            measure(pd.DataFrame(z).sample(frac=1, random_state=0), pd.Series(y))


@pytest.mark.parametrize("blank", [np.nan, None, " ", pd.NA])
def test_a_blank_is_no_class_to_the_estimator(blank):
    z, y = noise(400, 2)
    kept = z[:, 0] < 0
    cells = [value if is_kept else blank for value, is_kept in zip(y, kept, strict=True)]
    assert knn_mutual_information(z, cells) == knn_mutual_information(z[kept], y[kept]) < 0.05
