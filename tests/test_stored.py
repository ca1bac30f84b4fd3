"""`stored/v1` was written by format version 1, with the flags below. It is never regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModel, pipeline

from .helpers import ROOT, WITHOUT_PACKAGE, python

STORED = Path(__file__).with_name("stored") / "v1"
FLAGS = [
    *("--dataset", "synthetic", "--attribute_column", "sentiment", "--vocab_size", 400, "--hidden_size", 12),
    *("--latent_size", 6, "--num_layers", 1, "--critic_hidden_size", 4, "--critic_buffer_size", 32, "--use_cpu"),
    *("--per_device_train_batch_size", 16, "--learning_rate", 0.02, "--max_steps", 103, "--no_final_scores"),
]
RELEASED = ROOT / "model_cards" / "yelp-sentiment-gru"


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


def test_the_released_model_flips_a_review_without_the_package(tmp_path):
    _, info = AutoModel.from_pretrained(RELEASED, output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"]
    assert sum(path.stat().st_size for path in RELEASED.iterdir()) < 15e6
    script = f"""{WITHOUT_PACKAGE}
from transformers import pipeline
rewrite = pipeline("style-transfer", sys.argv[1], trust_remote_code=True)
print(rewrite("The food was terrible.", to="positive")[0]["generated_text"])
"""
    words = python("-c", script, RELEASED, HF_HOME=tmp_path).stdout.split()
    assert words[:3] == ["the", "food", "was"] and words[3] in ("great", "good", "delicious", "amazing", "excellent")
