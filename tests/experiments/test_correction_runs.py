import math
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from experiments.correction import frozen, rewriter
from experiments.correction.plan import planned_runs
from experiments.correction.runs import PlannedRun, Workplace, remaining, work_through
from hf_disentangle.training.checkpoints import last_checkpoint

from ..helpers import write_rows


@pytest.fixture
def place(tmp_path):
    return Workplace(tmp_path / "data", tmp_path / "output", tmp_path / "results", math.inf)


def test_only_runs_without_a_result_for_their_settings_are_done(place):
    measured = []

    def measure(run, place):
        measured.append(run.seed)
        return {"figure": run.settings["size"]}

    runs = [PlannedRun("part", "arm", seed, {"size": 1}, measure) for seed in range(3)]
    work_through(runs, replace(place, deadline=time.time()), 1)
    assert measured == []
    work_through(runs[:2], place, 1)
    runs[0] = replace(runs[0], settings={"size": 2})
    work_through(runs, place, 1)
    assert measured == [0, 1, 0, 2]
    assert [run.result(place.results)["figures"]["figure"] for run in runs] == [2, 1, 1]


def test_every_planned_run_has_a_name_of_its_own():
    names = [run.name for run in planned_runs()]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("on_test", [False, True])
def test_a_fair_task_scores_the_test_rows_only_when_asked_and_never_trains_on_them(
    place, reviews, monkeypatch, on_test
):
    for split, rows in {"train": reviews[:60], "validation": reviews[60:80], "test": reviews[80:95]}.items():
        write_rows(place.data / f"reviews/{split}.jsonl", [row | {"is_test": int(split == "test")} for row in rows])
    for name, value in {"FEATURES": 4, "FIT_ROWS": 20, "SCORED_ROWS": 10}.items():
        monkeypatch.setattr(frozen, name, value)
    saved = np.load(frozen.FairTask("reviews", "sentiment", "is_test", on_test).vectors(place))
    assert saved["held_out"] == (35 if on_test else 30)
    assert np.flatnonzero(saved["y"]).tolist() == (list(range(20, 35)) if on_test else [])


def test_a_style_run_stops_at_the_time_limit_and_goes_on_later(place, reviews, monkeypatch):
    write_rows(place.data / "yelp/train.jsonl", reviews[:300])
    write_rows(place.data / "yelp/validation.jsonl", reviews[300:400])
    tiny = {"hidden_size": 8, "latent_size": 4, "critic_hidden_size": 8, "critic_steps": 1, "max_length": 8}
    settings = rewriter.SMALL | tiny | {"max_steps": 4, "logging_steps": 1, "final_scores": False, "use_cpu": True}
    run = PlannedRun("part", "arm", 0, settings, partial(rewriter.measure_style, "yelp"))
    monkeypatch.setattr(rewriter, "share_between_runs", lambda: None)
    monkeypatch.setattr("experiments.correction.diagnosis.STEPS", 2)
    with monkeypatch.context() as clock:
        answers = iter([False, False, True])  # before the run, and after each step
        clock.setattr(Workplace, "is_late", property(lambda _: next(answers)))
        work_through([run], place, 1)
    (folder,) = (place.output / "part").iterdir()
    assert last_checkpoint(folder).name == "checkpoint-2" and remaining([run], place.results) == [run]
    work_through([run], place, 1)
    assert last_checkpoint(folder).name == "checkpoint-4"
    assert {"ratio_critic_loss", "both_critics", "fresh_critic"} <= run.result(place.results)["figures"].keys()
