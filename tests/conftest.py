"""The fixtures import the libraries themselves, or the workers would wait for their controller to import them first."""

import csv
import gc
import os
import random
import sys
from functools import partial
from tempfile import TemporaryDirectory
from types import SimpleNamespace

# Before the libraries load: workers run side by side, and a tiny model gains nothing from threads.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
# Fits note their rows in this cache. A run's workers inherit it, and neither read nor fill the user's.
if "PYTEST_XDIST_WORKER" not in os.environ:
    os.environ["HF_ASSETS_CACHE"] = (ASSETS := TemporaryDirectory()).name

import hypothesis
import pytest
from filelock import FileLock

from hf_disentangle.cli import main

from .hub_answers import cache_answers, why_unreachable

gc.set_threshold(50_000)  # as the command does


@pytest.fixture(autouse=True)
def no_hub(request, monkeypatch):
    # transformers keeps its first client. With a test's closed endpoint in it, every later load would stall.
    monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
    if not request.node.get_closest_marker("hub"):
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    elif reason := why_unreachable():
        pytest.skip(f"the Hub cannot be reached: {reason}")
    else:
        cache_answers(monkeypatch)


def pytest_addoption(parser):
    parser.addoption("--retrain", action="store_true", help="Train and replace the weights in tests/stored/weights.")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: trains or audits for seconds; `make quick` leaves it out")
    hypothesis.settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
    hypothesis.settings.load_profile("repeatable")


def reseed():
    """Otherwise a draw without a seed would depend on which tests this worker ran before."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    reseed()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call():
    reseed()


def pytest_collection_modifyitems(items):
    """The longest test goes first, or one worker would end with it while the other waits."""
    items.sort(key=lambda item: not item.name.startswith("test_the_tutorial_runs"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def quick_collections():
    """Trainers collect garbage often, and each time would walk all that the libraries and earlier tests have made."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a folder that `make` has filled. The workers of one test run share it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get


@pytest.fixture(scope="session")
def trained_once(made_once):
    def get(name, *command):
        def train(folder):
            assert main([*map(str, command), "--output_dir", str(folder)]) == 0

        return made_once(name, train)

    return get


@pytest.fixture(scope="session")
def stored_run(made_once, pytestconfig):
    """Gives the folder of a `train-style` run with these flags, whose weights were stored."""
    from .stored_weights import run_with_stored, train_and_store

    run = train_and_store if pytestconfig.getoption("retrain") else run_with_stored
    return lambda name, *flags: made_once(name, partial(run, name, flags))


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return SimpleNamespace(status=status, **capfd.readouterr()._asdict())

    return run


@pytest.fixture
def quick_attackers(monkeypatch):
    """Without the two that take most of an audit's time, for tests that claim no leak to be gone."""
    from hf_disentangle.audit.attackers import ATTACKERS

    for name in ("mlp", "trees"):
        monkeypatch.delitem(ATTACKERS, name)


@pytest.fixture(scope="session")
def reviews():
    from hf_disentangle.data.synthetic import synthetic_rows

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
def style_model(stored_run, reviews_csv):
    """The folder of a short run without a penalty."""
    from .helpers import TINY

    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", *TINY]
    return stored_run("gru", *flags, "--objective", "none", "--max_steps", 200)


@pytest.fixture(scope="session")
def tokenizer(style_model):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(style_model)


@pytest.fixture(scope="session")
def bert_folder(tmp_path_factory, tokenizer):
    from .helpers import tiny_bert

    folder = tmp_path_factory.mktemp("bert")
    tiny_bert(vocab_size=len(tokenizer), id2label={0: "food", 1: "hotel", 2: "shop"}).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def t5_folder(pytestconfig):
    return pytestconfig.rootpath / "tests" / "stored" / "filling_t5"
