import re

import numpy as np
import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer

from .conftest import save_bert

pytest.importorskip("onnxscript")
TEXTS = ["she w1 w2", "he w7 w8 w9 w3 w3 w4"]


def run_as_the_card_says(folder, rows, monkeypatch):
    monkeypatch.chdir(folder)
    usage = re.search(r"(?s)```\n(.*?)```", (folder / "README.md").read_text())[1]
    exec(usage.replace('["Your text.", "Another."]', repr(rows)), found := {})
    return found


@pytest.mark.usefixtures("quick_attackers")
def test_an_eraser_is_exported_whole_with_its_prompt(eraser_run, cli, tmp_path, monkeypatch):
    assert cli("export", eraser_run, "--onnx", "--output_dir", tmp_path).status == 0
    given = run_as_the_card_says(tmp_path, TEXTS, monkeypatch)["sentence_embedding"]
    assert given == pytest.approx(SentenceTransformer(str(eraser_run)).encode(TEXTS), abs=1e-4)
    assert b"site-packages" not in (tmp_path / "onnx/model.onnx").read_bytes()


def test_a_cross_encoder_is_exported_and_one_that_differs_is_not_saved(cli, tmp_path, monkeypatch):
    CrossEncoder(str(save_bert(tmp_path / "bert", num_labels=1))).save(
        str(tmp_path / "ranker"), create_model_card=False
    )
    export, pairs = ("export", tmp_path / "ranker", "--onnx", "--output_dir"), [tuple(TEXTS), ("w5", TEXTS[0])]
    assert cli(*export, tmp_path / "out").status == 0
    logits = run_as_the_card_says(tmp_path / "out", pairs, monkeypatch)["logits"][:, 0]
    assert 1 / (1 + np.exp(-logits)) == pytest.approx(CrossEncoder(str(tmp_path / "ranker")).predict(pairs), abs=1e-4)

    monkeypatch.setattr("hf_disentangle.jobs.export.onnx_graph.InferenceSession.run", lambda *_: [np.zeros((6, 1))])
    refused = cli(*export, tmp_path / "wrong")
    assert refused.status == 2 and "differs from the model" in refused.err and not (tmp_path / "wrong").exists()


def test_a_model_with_two_sides_needs_one_named(prompted, cli, tmp_path):
    refused = cli("export", prompted, "--onnx", "--output_dir", tmp_path)
    assert refused.status == 2 and "--side" in refused.err
