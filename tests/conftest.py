import csv
import os
from types import SimpleNamespace

# Before the libraries load: workers run side by side, and a tiny model gains nothing from threads.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import pytest
from transformers import AutoTokenizer

from hf_disentangle.cli import main
from hf_disentangle.data.synthetic import synthetic_rows

from .helpers import TINY, save_tiny_t5, tiny_bert


@pytest.fixture(autouse=True)
def no_hub(request, monkeypatch):
    if not request.node.get_closest_marker("hub"):
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return SimpleNamespace(status=status, **capfd.readouterr()._asdict())

    return run


@pytest.fixture(scope="session")
def reviews():
    return list(synthetic_rows(slice(600)))


@pytest.fixture(scope="session")
def reviews_csv(tmp_path_factory, reviews):
    path = tmp_path_factory.mktemp("data") / "reviews.csv"
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(reviews[0]))
        writer.writeheader()
        writer.writerows(reviews)
    return path


@pytest.fixture(scope="session")
def style_model(tmp_path_factory, reviews_csv):
    """The folder of a short run without a penalty."""
    folder = tmp_path_factory.mktemp("runs") / "plain"
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", folder, *TINY]
    assert main(["train-style", *map(str, flags), "--objective", "none", "--max_steps", "200"]) == 0
    return folder


@pytest.fixture(scope="session")
def tokenizer(style_model):
    return AutoTokenizer.from_pretrained(style_model)


@pytest.fixture(scope="session")
def bert_folder(tmp_path_factory, tokenizer):
    folder = tmp_path_factory.mktemp("bert")
    tiny_bert(vocab_size=len(tokenizer), id2label={0: "food", 1: "hotel", 2: "shop"}).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def t5_folder(tmp_path_factory):
    return save_tiny_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def editor_model(tmp_path_factory, reviews_csv, t5_folder):
    folder = tmp_path_factory.mktemp("runs") / "editor"
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", folder, *TINY]
    flags += ["--backbone", t5_folder, "--lora_rank", 16, "--max_steps", 300]
    assert main(["train-style", *map(str, flags)]) == 0
    return folder
