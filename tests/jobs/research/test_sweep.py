import json
import os

import pandas as pd
import pytest

from hf_disentangle.cli import main
from hf_disentangle.jobs.research.sweep import Worker
from hf_disentangle.jobs.research.sweep_plots import frontier
from hf_disentangle.jobs.style.checkpoint_selection import merit

from ...helpers import ROOT, TINY, results_in, same_weights, weights_of

FAILING = """
from hf_disentangle.objectives import Objective

class Broken(Objective):
    def penalty(self, rows):
        raise RuntimeError("planted fault")
"""


@pytest.fixture
def sweep(cli, reviews_csv, tmp_path):
    def run(*flags):
        data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path / "sweep"]
        return cli("sweep", "train-style", *data, *TINY, "--max_steps", 30, "--num_beams", 1, *flags)

    return run


def train_in_this_process(monkeypatch):
    monkeypatch.setattr(Worker, "train", lambda _, arguments, *__: main(arguments))


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_shards_fill_one_table_past_a_failed_run_and_are_not_redone(sweep, cli, reviews_csv, tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(FAILING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    grid = ["--objectives", "faulty:Broken", "renyi", "--alphas", 1.3, 1.8, "--name", "=$x^$", "--conditional_scores"]
    first = sweep(*grid, "--num_shards", 2, "--jobs", 2)
    train_in_this_process(monkeypatch)
    second = sweep(*grid, "--num_shards", 2, "--shard_index", 1)
    assert (first.status, second.status) == (1, 0) and "planted fault" in first.err
    folder = tmp_path / "sweep"
    runs = pd.read_csv(folder / "results.csv")
    assert list(runs["status"]) == ["failed", "done", "done"] and list(runs["alpha"][1:]) == [1.3, 1.8]
    assert runs["curve"][1] == "'=$x^$ renyi 1.3"
    results = results_in(folder / runs["run"][1])
    assert runs["leakage"][1] == pytest.approx(results["attacker_accuracy"])
    assert runs["conditional_content_bleu"][1] == pytest.approx(results["conditional"]["content_bleu"])
    assert {"paper_attacker_accuracy.png", "frontier_style_accuracy_content_bleu.png"} <= {
        p.name for p in folder.iterdir()
    }

    assert "0 of 1 runs are still to do" in sweep(*grid, "--num_shards", 2, "--shard_index", 1).err
    assert "other settings" in sweep(*grid, "--latent_size", 5).err
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path / "study"]
    assert cli("study", folder, *flags, "--max_rows", 60).status == 0
    assert len(pd.read_csv(tmp_path / "study" / "study.csv")) == 2


@pytest.mark.long
def test_runs_that_share_a_process_end_as_they_would_alone(sweep, cli, reviews_csv, tmp_path):
    assert sweep("--objectives", "kl", "--mi_weights", 5, 2, "--seeds", 0, 1, "--no_final_scores").status == 0
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", *TINY, "--max_steps", 30, "--no_final_scores"]
    cli("train-style", *flags, "--objective", "kl", "--mi_weight", 2, "--seed", 1, "--output_dir", tmp_path / "alone")
    assert same_weights(weights_of(tmp_path / "alone"), weights_of(tmp_path / "sweep" / "kl-weight-2-seed-1"))
    logs = [log.read_text() for log in (tmp_path / "sweep" / "logs").glob("*.log")]
    assert [log.count("Saved the model") for log in logs] == [1] * 4
    assert sum("Set aside" in log for log in logs) == 2  # the corpus is split once for each seed


@pytest.mark.usefixtures("quick_attackers")
def test_the_papers_dial_config_sweeps_on_its_file_layout(cli, tmp_path, monkeypatch):
    train_in_this_process(monkeypatch)
    (tmp_path / "dial").mkdir()
    (tmp_path / "dial" / "vocab").write_text("".join(f"w{index}\n" for index in range(60)))
    for place, name in enumerate(["pos_pos", "pos_neg", "neg_pos", "neg_neg"]):
        (tmp_path / "dial" / name).write_text("".join(f"{place} {row}\n" for row in range(4, 60)))
    flags = ["--config", ROOT / "recipes/configs/paper/dial_mention.yaml", "--dataset", tmp_path / "dial", *TINY]
    assert cli("sweep", "train-fair", *flags, "--max_steps", 3, "--output_dir", tmp_path / "out").status == 0
    (run,) = pd.read_csv(tmp_path / "out" / "results.csv").to_dict("records")
    assert run["chance"] == 50 and {"accuracy", "paper_attacker_accuracy", "true_positive_rate_gap"} <= run.keys()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--objectives", "kl", "club"], "Did you mean vclub?"),
        (["--seds", "1"], "Did you mean --seeds?"),
        (["--mi_weights", "1", "-1"], "must be 0 or more"),
        (["--shard_index", "1"], "from 0 to 0"),
    ],
)
def test_a_mistake_stops_the_sweep_before_its_first_run(sweep, tmp_path, flags, message):
    result = sweep(*flags)
    assert result.status == 2 and message in result.err and not (tmp_path / "sweep").exists()


def test_the_frontier_keeps_the_unbeaten_points():
    points = [(50, 70), (60, 80), (65, 75), (90, 85)]
    assert frontier(points, more_is_better=False) == [(50, 70), (60, 80), (90, 85)]
    assert frontier(points, more_is_better=True) == [(90, 85)]


def test_merit_ranks_by_one_measure_above_the_others_threshold():
    figures = [(95, 10), (80, 21), (60, 50)]
    assert max(figures, key=lambda pair: merit(*pair, 20, None)) == (80, 21)
    assert max(figures, key=lambda pair: merit(*pair, None, 50)) == (60, 50)
    assert max(figures, key=lambda pair: merit(*pair, None, 99)) == (95, 10)


@pytest.mark.long
def test_a_run_keeps_the_checkpoint_of_the_best_merit(cli, reviews_csv, tmp_path):
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path, "--no_final_scores"]
    cli("train-style", *flags, *TINY, "--max_steps", 90, "--save_steps", 30, "--min_bleu", 100, "--num_beams", 1)
    history = json.loads((tmp_path / "checkpoint-90" / "trainer_state.json").read_text())["log_history"]
    bleu = {entry["step"]: entry["eval_content_bleu"] for entry in history if "eval_merit" in entry}
    results = results_in(tmp_path)
    assert len(bleu) == 3 and results["selected_step"] == max(bleu, key=bleu.get) and not results["threshold_met"]
    assert same_weights(weights_of(tmp_path), weights_of(tmp_path / f"checkpoint-{results['selected_step']}"))
