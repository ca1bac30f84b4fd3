"""A checkpoint of an earlier release resumes as it began, whatever the defaults have become."""

import json

import pytest
import torch

from hf_disentangle import StyleArguments
from hf_disentangle.jobs.runs.folder import check_output_dir, chosen_settings
from hf_disentangle.objectives import ObjectiveConfig
from hf_disentangle.objectives.critics import Critics, CriticsConfig
from hf_disentangle.objectives.moments import Moments
from hf_disentangle.objectives.renyi import Renyi
from hf_disentangle.training.checkpoints import STATE_FILE, read_state

from ..helpers import bert_trainer, same_weights, token_rows, weights_of

AGES = [20 + row % 16 * 3 for row in range(160)]
POSTCODES = [10115 + (row % 16) ** 2 * 37 for row in range(160)]


def without(checkpoint, names, **entries):
    state = {key: value for key, value in read_state(checkpoint).items() if key not in ("data", "rebalance", *names)}
    torch.save(state | entries, checkpoint / STATE_FILE)


@pytest.mark.long
@pytest.mark.parametrize(
    ("cells", "began_with", "given", "unrecorded", "recorded"),
    [
        (None, {}, {}, [], {}),
        (None, {"penalty_cap": 0}, {}, ["penalty_cap", "task_gradient"], {}),
        (AGES, {"bins": 0}, {}, ["bins"], {}),
        (AGES, {"bins": 0}, {"rebalance": True}, ["bins"], {}),
        (POSTCODES, {"bins": 4}, {}, [], {"bins": None}),
    ],
    ids=["wide", "uncapped", "ages as classes", "rebalanced ages", "binned codes"],
)
def test_it_ends_as_an_unbroken_run_would(tmp_path, cells, began_with, given, unrecorded, recorded):
    rows = token_rows(160).remove_columns("group").add_column("group", cells) if cells else token_rows()

    def finished(name, checkpoint=None, **settings):
        saving = {"save_strategy": "steps", "save_steps": 2, "gate_penalty": False}
        trainer = bert_trainer(tmp_path / name, trainer={"train_dataset": rows}, **saving, **(settings | given))
        trainer.train(checkpoint and str(tmp_path / checkpoint))
        return weights_of(trainer.model)

    unbroken = finished("unbroken", bottleneck_size=0, rebalance=False, **began_with)
    without(tmp_path / "unbroken/checkpoint-2", unrecorded, **recorded)
    assert same_weights(unbroken, finished("again", "unbroken/checkpoint-2"))
    assert same_weights(unbroken, finished("twice", "again/checkpoint-4"))
    assert not same_weights(unbroken, finished("new"))


def test_a_command_keeps_the_defaults_that_it_began_with(tmp_path):
    def resumed():
        args = StyleArguments(str(tmp_path), **settings, use_cpu=True, resume_from_checkpoint="true")
        check_output_dir(args)
        (tmp_path / "run_settings.json").write_text(json.dumps(chosen_settings(args)))
        return args.held_out_share

    settings = {"dataset": "synthetic", "attribute_column": "sentiment"}
    (tmp_path / "run_settings.json").write_text(json.dumps(settings | {"use_cpu": True}))
    (tmp_path / "checkpoint-1").mkdir()
    for state, share in (({"data": "new"}, 0.15), ({}, 0.1), ({"data": "resumed once"}, 0.1)):
        torch.save({"format_version": 1, "terms": [], **state}, tmp_path / "checkpoint-1" / STATE_FILE)
        assert resumed() == share


@pytest.mark.parametrize(("objective", "name"), [(Renyi, "renyi"), (Moments, "moments")])
def test_a_gru_resumes_with_the_default_objective_that_it_began_with(tmp_path, objective, name):
    settings = {"dataset": "synthetic", "attribute_column": "sentiment", "use_cpu": True}
    (tmp_path / "run_settings.json").write_text(json.dumps(settings))
    (tmp_path / "checkpoint-1").mkdir()
    critics = Critics(objective(ObjectiveConfig(2, 2)), CriticsConfig()).state_dict()
    state = {"format_version": 1, "data": "new", "terms": [{"critics": critics}]}
    torch.save(state, tmp_path / "checkpoint-1" / STATE_FILE)
    args = StyleArguments(str(tmp_path), **settings, resume_from_checkpoint="true")
    check_output_dir(args)
    assert args.objective == name
