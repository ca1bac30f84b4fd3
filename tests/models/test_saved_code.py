"""Models saved by today's code, in one Python that cannot import the package."""

import json
from pathlib import Path

import pytest
from transformers import AutoModel, AutoTokenizer

from ..helpers import ROOT, WITHOUT_PACKAGE, python

STORED = ROOT / "tests" / "stored"
KINDS = {"gru": "v1", "soft": "v1_soft_autoencoder", "editor": "v1_editor", "direct": "v1_direct", "fair": "v1_fair"}
CALLS = """
from transformers import AutoModel, AutoTokenizer, pipeline

def results(folder, **trust):
    model, info = AutoModel.from_pretrained(folder, output_loading_info=True, **trust)
    assert not info["missing_keys"] and not info["unexpected_keys"], info
    if folder.endswith("fair"):
        return [pipeline("text-classification", folder, **trust)("the soup was awful today .")[0]["label"]]
    beams = dict(num_beams=3) if folder.endswith("soft") else {}
    found = pipeline("style-transfer", folder, **trust)("The soup was awful today.", to="positive", **beams)
    if not folder.endswith("editor"):
        tokenizer = AutoTokenizer.from_pretrained(folder, **trust)
        ids = model.generate(**tokenizer("the pie was poor today.", return_tensors="pt"), style="positive")
        found.append(tokenizer.decode(ids[0], skip_special_tokens=True).strip())
    return found
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    root = tmp_path_factory.mktemp("saved")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(STORED)  # their configs name the backbones beside them
        for kind, name in KINDS.items():
            AutoModel.from_pretrained(name).save_pretrained(root / kind)
            AutoTokenizer.from_pretrained(name).save_pretrained(root / kind)
    return {kind: str(root / kind) for kind in KINDS}


@pytest.mark.long
def test_every_kind_gives_the_same_without_the_package(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    folders, here = saved | {"released": str(ROOT / "model_cards" / "yelp-sentiment-gru")}, {}
    script = f"{WITHOUT_PACKAGE}{CALLS}\nimport json\n"
    script += "print(json.dumps([results(folder, trust_remote_code=True) for folder in sys.argv[1:]]))"
    printed = python("-c", script, *folders.values(), HF_HOME=tmp_path).stdout
    found = dict(zip(folders, json.loads(printed), strict=True))
    exec(CALLS, here)
    assert found == {kind: here["results"](folder) for kind, folder in folders.items()}
    rewritten = {"generated_text": "The soup was great today.", "status": "rewritten"}
    assert found["direct"] == [rewritten, "the pie was lovely today."]
    assert "awful" not in found["editor"][0]["generated_text"] and all(found["gru"]) and all(found["soft"])


@pytest.mark.parametrize(
    ("kind", "foreign"),
    [
        ("fair", ("rewrite", "style", "editor", "direct", "sentence", "modeling_gru")),
        ("direct", ("editor", "gru", "likelihood", "generation")),
        ("editor", ("direct", "gru", "likelihood", "generation")),
        ("gru", ("editor", "direct", "backbone")),
    ],
)
def test_a_model_carries_no_other_kinds_code(saved, kind, foreign):
    names = [path.stem for path in Path(saved[kind]).glob("*.py")]
    assert f"modeling_{kind}" in names and [name for name in names if any(part in name for part in foreign)] == []
