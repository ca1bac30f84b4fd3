"""Nothing is lost or shifted when a command is stopped, runs out of disk, or meets an odd file."""

import errno
import json
import os
import signal
import stat
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from datasets import Dataset, DatasetDict

from hf_disentangle import RunStopped, UsageError, audit_vectors
from hf_disentangle.data.files import read_column
from hf_disentangle.data.grids import LONGEST_CELL
from hf_disentangle.data.labelled import load_labelled
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.files.row_writer import write_lines, write_vectors
from hf_disentangle.jobs.runs.folder import held

from ..helpers import TINY, bert_trainer, results_in

BLANK_SECOND_ROW = {
    "quoted.csv": 'text\nthe soup was cold .\n""\nthe staff was rude .\n',
    "excel.csv": "text\r\nthe soup was cold .\r\n\r\nthe staff was rude .\r\n\r\n\r\n",
    "rows.jsonl": '{"text": "the soup was cold ."}\n{"text": ""}\n\n{"text": "the staff was rude ."}\n',
}


@pytest.fixture
def training(reviews_csv):
    return ["train-style", "--dataset", reviews_csv, "--attribute_column", "sentiment", *TINY]


@pytest.mark.parametrize("name", BLANK_SECOND_ROW)
def test_a_blank_text_keeps_its_row(cli, style_model, tmp_path, name):
    (tmp_path / name).write_bytes(BLANK_SECOND_ROW[name].encode())
    lines = cli("rewrite", style_model, tmp_path / name, "--to", "positive").out.splitlines()
    assert [bool(line) for line in lines] == [True, False, True]
    assert cli("embed", style_model, tmp_path / name, "--output", tmp_path / "z.npy").status == 0
    assert len(np.load(tmp_path / "z.npy")) == 3


def test_a_stopped_output_never_appears(tmp_path):
    def stopped():
        yield np.ones(4)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_vectors(stopped(), tmp_path / "z.npy")
    assert list(tmp_path.iterdir()) == []


def test_an_output_keeps_its_mode_its_link_and_its_neighbours(tmp_path):
    for name in ("d.txt", "d.txt.partial"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "d.txt").chmod(0o600)
    (tmp_path / "link.txt").symlink_to(tmp_path / "d.txt")
    write_lines(["new"], tmp_path / "link.txt")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "d.txt": "new\n",
        "link.txt": "new\n",
        "d.txt.partial": "mine",
    }
    assert stat.S_IMODE((tmp_path / "d.txt").stat().st_mode) == 0o600


@pytest.mark.long
def test_sigterm_saves_frees_the_folder_and_removes_the_copy_of_the_rows(training, cli, tmp_path):
    (tmp_path / "temporary").mkdir()
    flags = [*training, "--output_dir", tmp_path / "run", "--logging_steps", 1, "--no_final_scores"]
    command = [sys.executable, "-u", "-m", "hf_disentangle", *map(str, flags), "--max_steps", "100000"]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stderr=log, env=environment) as run:
        try:
            while "'loss'" not in (tmp_path / "log").read_text() and run.poll() is None:
                time.sleep(0.1)
            assert list((tmp_path / "temporary").glob("hf_disentangle_*"))
            second = cli(*flags, "--resume_from_checkpoint", "true", "--max_steps", 1)
        finally:
            run.send_signal(signal.SIGTERM)
    assert second.status == 2 and "Another run is using" in second.err
    assert run.returncode == 143 and not list((tmp_path / "temporary").glob("hf_disentangle_*"))
    (checkpoint,) = (tmp_path / "run").glob("checkpoint-*")
    steps = int(checkpoint.name.removeprefix("checkpoint-")) + 1
    assert cli(*flags, "--resume_from_checkpoint", "true", "--max_steps", steps).status == 0
    assert results_in(tmp_path / "run")["steps"] == steps


def test_an_eraser_does_not_enter_a_folder_in_use(cli, tmp_path):
    with held(tmp_path / "run"):
        refused = cli("train-eraser", "--vectors", "z.npy", "--labels", "y.txt", "--output_dir", tmp_path / "run")
    assert "Another run is using" in refused.err and not (tmp_path / "run").exists()


def test_a_full_disk_exits_1(cli, style_model, reviews_csv, tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("numpy.lib.format.write_array_header_1_0", no_space)
    stopped = cli("embed", style_model, reviews_csv, "--output", tmp_path / "z.npy")
    assert stopped.status == 1 and "The disk is full" in stopped.err and list(tmp_path.iterdir()) == []


def test_another_failure_to_save_is_not_blamed_on_the_disk(tmp_path):
    (tmp_path / "_saving").mkdir()  # the user's own
    every = {"eval_strategy": "steps", "save_strategy": "steps", "eval_steps": 2, "save_steps": 2}
    trainer = bert_trainer(tmp_path, trainer={"compute_metrics": lambda _: {"recall": np.ones(2)}}, **every)
    with pytest.raises(RunStopped, match="not JSON serializable") as stopped:
        trainer.train()
    assert "disk" not in str(stopped.value).replace(str(tmp_path), "") and (tmp_path / "_saving").is_dir()


def test_a_split_whose_labels_are_all_minus_one_is_unlabelled(reviews):
    rows = [{**row, "label": 1 if row["sentiment"] == "positive" else -1} for row in reviews]
    hidden = [{**row, "label": -1, "text": "hidden"} for row in rows[:50]]
    parts = {"train": rows[:400], "validation": rows[400:], "test": hidden}
    readers = open_dataset(DatasetDict({name: Dataset.from_list(part) for name, part in parts.items()}))
    assert set(readers["test"](["text", "label"])) == {("hidden", None)}
    assert [label for (label,) in readers["validation"](["label"])] == [row["label"] for row in rows[400:]]
    data = load_labelled(readers, "text", "label", ["topic"], 0, 0)
    assert "hidden" not in data.texts and len(data.splits["test"]) > 0


@pytest.mark.usefixtures("quick_attackers")
def test_pandas_blanks_are_no_class():
    cells = pd.array(["a", "b", None] * 60, dtype="string")
    report = audit_vectors(np.random.default_rng(0).normal(size=(180, 2)), cells)
    assert (report["chance"], report["rows"]) == (50, 120)


@pytest.mark.parametrize("lines_before", [0, 100])
def test_a_cell_past_the_limit_is_named(tmp_path, lines_before):
    (tmp_path / "a.csv").write_text("text,label\n" + "a,b\n" * lines_before + "x" * (LONGEST_CELL + 1) + ",b\n")
    with pytest.raises(UsageError, match=f"line {lines_before + 2} .* over 10,000,000 characters"):
        list(read_column(tmp_path / "a.csv", "text"))


def test_a_huge_seed_and_a_repeated_key_each_get_a_message(cli, training, style_model, reviews_csv, tmp_path):
    out = ["--output_dir", tmp_path / "run"]
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment"]
    for command in (
        [*training, *out],
        ["audit", style_model, *data, *out],
        ["train-eraser", style_model, *data, *out],
        ["rewrite", style_model, reviews_csv, "--to", "positive"],
    ):
        refused = cli(*command, "--seed", 2**32)
        assert refused.status == 2 and "4294967295" in refused.err
    (tmp_path / "config.yaml").write_text("mi_weight: 1\nalpha: 2\nmi_weight: 3\n")
    assert "sets mi_weight 2 times" in cli(*training, *out, "--config", tmp_path / "config.yaml").err


@pytest.mark.parametrize(("ending", "rows"), [("b\n\n \n", 60), ("\n\n\n", 59)])
@pytest.mark.usefixtures("quick_attackers")
def test_a_labels_file_may_end_in_blank_lines(cli, tmp_path, ending, rows):
    np.save(tmp_path / "z.npy", np.random.default_rng(0).normal(size=(60, 2)))
    (tmp_path / "y.txt").write_text("a\nb\n" * 29 + "a\n" + ending)
    assert (
        cli("audit", "--vectors", tmp_path / "z.npy", "--labels", tmp_path / "y.txt", "--output_dir", tmp_path).status
        == 0
    )
    assert json.loads((tmp_path / "audit.json").read_text())["rows"] == rows


@pytest.mark.usefixtures("quick_attackers")
def test_without_fasttext_only_the_style_accuracy_is_missing(cli, training, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "fasttext", None)
    done = cli(*training, "--max_steps", 60, "--output_dir", tmp_path)
    assert done.status == 0 and "pip install fasttext-community" in done.err
    results = results_in(tmp_path)
    assert results["style_accuracy"] is None and 0 < results["content_cosine"] < 1
    assert "fastText" not in (tmp_path / "README.md").read_text()
