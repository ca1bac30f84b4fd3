import errno
import os
import signal
import tempfile
from multiprocessing import get_context
from pathlib import Path

import pytest
import torch
from datasets import concatenate_datasets
from transformers import TrainerCallback

from hf_disentangle import RunStopped, UsageError
from hf_disentangle.cli import main

from ..helpers import TINY, bert_trainer, same_weights, token_rows, weights_of

SAVING = {"save_strategy": "steps", "save_steps": 4, "max_steps": 19, "critic_dropout": 0.1, "objective": "vclub"}


class At(TrainerCallback):
    def __init__(self, step, action):
        self.step, self.action = step, action

    def on_step_end(self, args, state, control, model, **kwargs):
        if state.global_step == self.step:
            self.action(model)


def finished(folder, resume=None, **settings):
    trainer = bert_trainer(folder, **{**SAVING, **settings})
    trainer.train(resume_from_checkpoint=resume)
    return weights_of(trainer.model)


@pytest.mark.long
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rebalance": False, "bottleneck_size": 0},
        {"gradient_accumulation_steps": 3},
        {"schedule": "alternating"},
        {"eval_strategy": "epoch"},
        {"train_sampling_strategy": "group_by_length", "rebalance": False},
    ],
    ids=str,
)
def test_resuming_from_any_checkpoint_is_bit_exact(tmp_path, settings):
    unbroken = finished(tmp_path / "unbroken", **settings)
    for step in (4, 8, 12, 19):  # mid-epoch, at an epoch's end, in a later epoch, and finished
        resumed = finished(tmp_path / "again", str(tmp_path / "unbroken" / f"checkpoint-{step}"), **settings)
        assert same_weights(unbroken, resumed), step


def test_the_trainer_leaves_ctrl_c_to_its_host(tmp_path):
    handlers = [signal.getsignal(signal.SIGINT)]
    finished(
        tmp_path,
        max_steps=2,
        trainer={"callbacks": [At(1, lambda _: handlers.append(signal.getsignal(signal.SIGINT)))]},
    )
    assert handlers == [handlers[0]] * 2


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def no_space(_, path):
        Path(path).touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    fill = At(8, lambda _: monkeypatch.setattr(torch, "save", no_space))
    with pytest.raises(RunStopped, match=r"No space left.*checkpoint-4, is whole"):
        finished(tmp_path / "run", trainer={"callbacks": [fill]}, save_total_limit=1)
    monkeypatch.undo()
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["checkpoint-4"]
    assert same_weights(finished(tmp_path / "run", True), finished(tmp_path / "unbroken"))


@pytest.mark.parametrize(("step", "what"), [(6, "loss"), (8, "weights")])
def test_a_diverged_run_stops_and_keeps_the_last_good_checkpoint(tmp_path, step, what):
    poison = At(step, lambda model: model.bert.pooler.dense.bias.data.fill_(float("nan")))
    with pytest.raises(RunStopped, match=f"{what} became non-finite.*checkpoint-4"):
        finished(tmp_path, trainer={"callbacks": [poison]}, save_total_limit=1)
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint-4"]
    assert all(tensor.isfinite().all() for tensor in weights_of(tmp_path / "checkpoint-4").values())


def test_a_resumed_trainer_warns_of_other_threads_and_refuses_another_precision(tmp_path, caplog, request):
    finished(tmp_path, max_steps=4)
    request.addfinalizer(lambda: torch.set_num_threads(1))
    torch.set_num_threads(2)
    finished(tmp_path, True, max_steps=5)
    assert torch.get_num_threads() == 2 and "torch.set_num_threads(1)" in caplog.text
    with pytest.raises(UsageError, match="mixed precision 'no'"):
        finished(tmp_path, True, bf16=True)


@pytest.mark.parametrize("kind", ["dataset", "list"])
def test_resuming_on_other_rows_is_refused(tmp_path, kind):
    def resumed(rows, **settings):
        return finished(
            tmp_path, True, trainer={"train_dataset": rows if kind == "dataset" else list(rows)}, **settings
        )

    rows = token_rows()
    resumed(rows, max_steps=4)
    changed = rows.map(
        lambda row, at: {"input_ids": [*row["input_ids"][:5], 7]} if at == 40 else row, with_indices=True
    )
    for others in (changed, rows.select(range(63)), rows.shuffle(seed=0)):
        with pytest.raises(UsageError, match="other rows"):
            resumed(others, max_steps=5)
    resumed(concatenate_datasets([rows.select(range(9)), rows.select(range(9, 64))]), max_steps=5)
    resumed(changed, max_steps=6, ignore_data_skip=True)


def killed_mid_save(temporary_folder, *arguments):
    def dying(content, path):
        save(content, path)
        if "checkpoint-20/optimizer" in str(path):
            os.kill(os.getpid(), signal.SIGKILL)

    tempfile.tempdir = str(temporary_folder)  # a kill leaves the run's copy of its rows behind
    save, torch.save = torch.save, dying
    main(list(map(str, arguments)))


@pytest.mark.long
@pytest.mark.parametrize("streaming", ["false", "true"])
def test_a_run_killed_mid_save_resumes_bit_for_bit(tmp_path, reviews_csv, cli, streaming):
    command = ["train-style", "--dataset", reviews_csv, "--attribute_column", "sentiment", *TINY, "--max_steps", 36]
    command += ["--save_steps", 10, "--save_total_limit", 1, "--no_final_scores", "--streaming", streaming]
    arguments = [tmp_path, *command, "--output_dir", tmp_path / "run"]
    killed = get_context("fork").Process(target=killed_mid_save, args=arguments)
    killed.start()
    killed.join()
    assert killed.exitcode == -signal.SIGKILL
    relabelled = tmp_path / "relabelled.csv"
    relabelled.write_text(reviews_csv.read_text().replace(",positive", ",negative", 20))
    refused = cli(
        *command, "--output_dir", tmp_path / "run", "--resume_from_checkpoint", "true", "--dataset", relabelled
    )
    assert refused.status == 2 and "other rows" in refused.err
    resumed = cli(*command, "--output_dir", tmp_path / "run", "--resume_from_checkpoint", "true")
    assert resumed.status == 0 and "checkpoint-10" in resumed.err
    assert cli(*command, "--output_dir", tmp_path / "unbroken").status == 0
    assert same_weights(weights_of(tmp_path / "run"), weights_of(tmp_path / "unbroken"))
