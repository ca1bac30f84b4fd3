import json
import shutil
import time

import pytest

from ..helpers import ROOT, free_port


@pytest.mark.parametrize("what", ["model", "dataset", "backbone"])
def test_without_a_network_a_hub_id_fails_without_retries(what, cli, monkeypatch, reviews_csv, style_model, tmp_path):
    closed, waits = f"http://127.0.0.1:{free_port()}", []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", closed)
    monkeypatch.setattr("datasets.config.HF_ENDPOINT", closed)
    monkeypatch.setattr(time, "sleep", waits.append)
    model, dataset = ("someone/model", reviews_csv) if what == "model" else (style_model, "someone/data")
    if what == "backbone":
        model, dataset = shutil.copytree(ROOT / "model_cards/amazon-sentiment-fair", tmp_path / "fair"), reviews_csv
        config = json.loads((model / "config.json").read_text())
        (model / "config.json").write_text(json.dumps(config | {"backbone": "someone/backbone"}))
    result = cli("audit", model, "--dataset", dataset, "--attribute_column", "topic", "--output_dir", tmp_path)
    assert result.status == 2 and "Cannot reach the Hub" in result.err and not waits
    assert f"someone/{what[:4]}" in result.err
