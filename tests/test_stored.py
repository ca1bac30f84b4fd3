"""`stored/v1` was written by format version 1, with the flags below, and so were `stored/v1_*`. None is regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_disentangle.data.synthetic import OPINIONS
from hf_disentangle.models.editor_fills import search_fills

STORED = Path(__file__).with_name("stored") / "v1"
FLAGS = [
    *("--dataset", "synthetic", "--attribute_column", "sentiment", "--vocab_size", 400, "--hidden_size", 12),
    *("--latent_size", 6, "--num_layers", 1, "--critic_hidden_size", 4, "--critic_buffer_size", 32, "--use_cpu"),
    *("--per_device_train_batch_size", 16, "--learning_rate", 0.02, "--max_steps", 103, "--no_final_scores"),
]


def test_a_stored_model_gives_its_recorded_outputs():
    expected, rewrite = json.loads((STORED / "expected.json").read_text()), pipeline("style-transfer", str(STORED))
    assert rewrite(expected["text"], to="positive")[0]["generated_text"] == expected["rewrite"]
    latent = rewrite.model(**rewrite.tokenizer(expected["text"], return_tensors="pt")).latent
    np.testing.assert_allclose(latent[0].detach(), expected["latent"], atol=1e-4)


def test_a_stored_checkpoint_resumes_to_its_recorded_loss(tmp_path, cli):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    result = cli("train-style", *FLAGS, "--output_dir", tmp_path, "--resume_from_checkpoint", "true")
    assert result.status == 0 and "checkpoint-100" in result.err
    resumed, recorded = (json.loads((folder / "all_results.json").read_text()) for folder in (tmp_path, STORED))
    assert resumed["eval_loss"] == pytest.approx(recorded["eval_loss"], abs=1e-4)


def likeliest_fills(folder, text):
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    templates, style = model.editor(tokenizer).first_templates(text), torch.tensor([model.config.style_id("positive")])
    return [fill for _, (fill,) in search_fills(model, tokenizer, templates, [1], style, beams=4)[0]]


@pytest.mark.parametrize("kind", ["editor", "fair", "soft_autoencoder"])
def test_each_other_kind_gives_its_recorded_outputs(kind, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(STORED.parent)  # their configs name the backbones beside them
    folder = f"v1_{kind}"
    expected = json.loads(Path(folder, "expected.json").read_text())
    (tmp_path / "in.txt").write_text(expected["text"])
    command, *flags = ["predict"] if kind == "fair" else ["rewrite", "--to", "positive"]
    output = cli(command, folder, tmp_path / "in.txt", *flags).out.strip()
    if kind == "editor":  # the stored weights propose the fills, and the package chooses among them
        assert expected["output"].split()[3] in likeliest_fills(folder, expected["text"])
        assert output in [f"the soup was {word} today ." for word in OPINIONS["positive"]]
    else:
        assert output == expected["output"]
    cli("embed", folder, tmp_path / "in.txt", "--output", tmp_path / "z.npy")
    np.testing.assert_allclose(np.load(tmp_path / "z.npy")[0], expected["vector"], atol=1e-3)
