"""`stored/v1` was written by format version 1, with the flags below, and so were `stored/v1_*`. None is regenerated.

The archives in `stored/` have the `.py` files that each was saved with.
"""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import torch
from packaging.version import Version
from transformers import AutoModel, AutoTokenizer, pipeline

import hf_disentangle
from hf_disentangle.models.editor_fills import search_fills

from .helpers import WITHOUT_PACKAGE, python

STORED = Path(__file__).with_name("stored") / "v1"
EDITED_BY_THE_PACKAGE = "the soup was perfect today ."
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


@pytest.mark.parametrize("kind", ["editor", "fair", "soft_autoencoder", "direct", "bottleneck"])
def test_each_other_kind_gives_its_recorded_outputs(kind, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(STORED.parent)  # their configs name the backbones beside them
    folder = f"v1_{kind}"
    expected = json.loads(Path(folder, "expected.json").read_text())
    (tmp_path / "in.txt").write_text(expected["text"])
    command, *flags = ["predict"] if kind in ("fair", "bottleneck") else ["rewrite", "--to", "positive"]
    output = cli(command, folder, tmp_path / "in.txt", *flags).out.strip()
    # The package ranks an editor's fills by newer rules than the code that this one was saved with.
    assert output == (EDITED_BY_THE_PACKAGE if kind == "editor" else expected["output"])
    if kind == "editor":  # the stored weights still propose the recorded fill
        assert expected["output"].split()[3] in likeliest_fills(folder, expected["text"])
    cli("embed", folder, tmp_path / "in.txt", "--output", tmp_path / "z.npy")
    np.testing.assert_allclose(np.load(tmp_path / "z.npy")[0], expected["vector"], atol=1e-3)


WITH_ITS_OWN_CODE = f"""{WITHOUT_PACKAGE}
import json, pathlib
from transformers import pipeline
for folder in sys.argv[1:]:
    text = json.loads(pathlib.Path(folder, "expected.json").read_text())["text"]
    task, settings = ("text-classification", dict()) if "fair" in folder else ("style-transfer", dict(to="positive"))
    print(next(iter(pipeline(task, folder, trust_remote_code=True)(text, **settings)[0].values())))
"""


@pytest.mark.skipif(Version(version("transformers")) < Version("5.27"), reason="the first release's code needs 5.27")
def test_each_kind_gives_its_recorded_output_exactly_with_its_own_code(tmp_path, monkeypatch):
    shutil.copytree(STORED.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive("v1_code.zip")
    shutil.unpack_archive("v1_direct_code.zip")
    folders = ["v1", "v1_editor", "v1_fair", "v1_soft_autoencoder", "v1_direct"]
    recorded = [json.loads(Path(folder, "expected.json").read_text()) for folder in folders]
    printed = python("-c", WITH_ITS_OWN_CODE, *folders, HF_HOME=tmp_path / "home").stdout.splitlines()
    assert printed == [expected.get("output") or expected["rewrite"] for expected in recorded]
    with_package = [pipeline("style-transfer", "v1")(recorded[0]["text"], to="positive")[0]["generated_text"]]
    assert with_package == printed[:1]  # the package also loads a folder that carries older code


def test_a_stored_eraser_gives_its_recorded_output():
    folder = STORED.with_name("eraser_v1")
    expected = json.loads((folder / "expected.json").read_text())
    erased = hf_disentangle.Eraser.from_pretrained(folder).transform(expected["vectors"])
    np.testing.assert_allclose(erased, expected["erased"], atol=1e-6)
