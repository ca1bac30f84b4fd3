"""The commands set up their process. The library leaves its host's alone."""

import re
import signal

import pytest
import torch

from hf_disentangle import DisentangleTrainer

from ..helpers import TINY, same_weights, weights_of


@pytest.fixture(params=["train-style", "train-fair"])
def train(request, cli, reviews_csv):
    flags = ["--dataset", reviews_csv, "--attribute_column", "topic", *TINY, "--no_final_scores", "--max_steps", 19]
    flags += ["--label_column", "sentiment"] if request.param == "train-fair" else []
    return lambda folder, *more: cli(request.param, *flags, "--output_dir", folder, *more)


@pytest.fixture(autouse=True)
def as_in_a_terminal():
    """A shell's background job starts with Ctrl-C ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def press_ctrl_c(monkeypatch, times):
    """In the middle of the sixth step."""
    update = DisentangleTrainer.update_terms

    def interrupted(trainer):
        for _ in range(times * (trainer.state.global_step == 5)):
            signal.raise_signal(signal.SIGINT)
        update(trainer)

    monkeypatch.setattr(DisentangleTrainer, "update_terms", interrupted)


@pytest.mark.long
def test_ctrl_c_saves_and_says_how_to_resume(train, tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    with monkeypatch.context() as patch:
        press_ctrl_c(patch, times=1)
        stopped = train(tmp_path / "run")
    assert stopped.status == 130 and re.search(r"step 6.*--resume_from_checkpoint true", stopped.err)
    assert (tmp_path / "run" / "checkpoint-6").is_dir() and signal.getsignal(signal.SIGINT) is handler
    train(tmp_path / "run", "--resume_from_checkpoint", "true")
    train(tmp_path / "whole")
    assert same_weights(weights_of(tmp_path / "run"), weights_of(tmp_path / "whole"))


def test_a_second_ctrl_c_stops_at_once(train, tmp_path, monkeypatch):
    press_ctrl_c(monkeypatch, times=2)
    assert train(tmp_path).status == 130 and not list(tmp_path.glob("checkpoint-*"))


def test_a_resumed_run_takes_the_threads_that_it_began_with(train, tmp_path):
    train(tmp_path, "--max_steps", 4)
    torch.set_num_threads(2)
    assert train(tmp_path, "--resume_from_checkpoint", "true", "--max_steps", 5).status == 0
    assert torch.get_num_threads() == 1
