"""Two of the four groups have 25 training rows each, which rebalancing draws again and again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import BertTokenizer, pipeline

from hf_disentangle import FairArguments, train_fair
from hf_disentangle.audit.groups import all_groups, worst_group
from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.labelled import LabelledRows
from hf_disentangle.jobs.fair.selection import WorstGroupKeeper
from hf_disentangle.models import FairConfig, FairForSequenceClassification
from hf_disentangle.training.checkpoints import STATE_FILE

from ...helpers import results_in, same_weights, tiny_bert, weights_of, write_rows

SIZES = {"train": (500, 25), "validation": (100, 25), "test": (200, 200)}
QUICK = {"compare_without_penalty": False, "brief_scores": True, "use_cpu": True, "disable_tqdm": True}


def drawn_rows(rng, label, group, count):
    """Ten words hint at the label, three tell the group, and six are noise."""
    hints = np.where(rng.random((count, 10)) < 0.72, label, 1 - label) * 4 + rng.integers(4, size=(count, 10))
    words = np.hstack([hints, 8 + 2 * group + rng.integers(2, size=(count, 3)), rng.integers(12, 400, (count, 6))])
    texts = (" ".join(f"w{word}" for word in row) for row in rng.permuted(words, axis=1))
    return [{"text": text, "job": ("nurse", "surgeon")[label], "team": "ab"[group]} for text in texts]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("small_groups"), np.random.default_rng(0)
    for split, sizes in SIZES.items():
        rows = [row for a in (0, 1) for b in (0, 1) for row in drawn_rows(rng, a, b, sizes[a != b])]
        write_rows(folder / "data" / f"{split}.jsonl", rows)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{word}" for word in range(400))]
    BertTokenizer({word: row for row, word in enumerate(words)}).save_pretrained(folder / "backbone")
    tiny_bert(vocab_size=len(words), hidden_size=192).bert.save_pretrained(folder / "backbone")
    names = {"label_column": "job", "attribute_column": "team"}
    return {"dataset": str(folder / "data"), "backbone": str(folder / "backbone"), **names, **QUICK}


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_the_default_serves_the_small_groups_that_a_fixed_length_memorises(corpus, tmp_path, capsys):
    fixed = train_fair(FairArguments(str(tmp_path / "fixed"), **corpus, keep="last"))
    said = capsys.readouterr().out
    assert said.startswith("The linear baseline is both fairer and more accurate")
    assert "has memorised the 25 training rows" in said and "76 epochs. Let --keep worst_group" in said

    default = train_fair(FairArguments(str(tmp_path / "default"), **corpus))
    said, baseline = capsys.readouterr().out, default["baseline"]["worst_group_recall"]
    assert fixed["worst_group_recall"] < baseline - 2 <= default["worst_group_recall"]
    assert [group["too_small"] for group in default["groups"]] == [False, True, True, False]
    assert "Too small to judge" in said and "nurse with team b (25 validation and 200 test rows)" in said
    assert said.count("Recall of") == 4 and "--keep worst_group" not in said and not default["flips"]


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_training_stops_when_the_worst_group_falls_and_resumes_to_the_same_model(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_disentangle.jobs.fair.guide.SMALL_GROUP", 0)  # so that the groups are memorised
    folder = tmp_path / "run"
    settings = {**corpus, "objective": "none", "save_steps": 200}
    results = train_fair(FairArguments(str(folder), **settings))
    merits = [check["merit"] for check in results["worst_group_checks"]]
    assert results["kept_step"] < 200 < results["steps"] < results["planned_steps"] and merits[-1] < max(merits) - 5

    rows = [json.loads(line) for line in Path(corpus["dataset"], "test.jsonl").read_text().splitlines()]
    guesses = pipeline("text-classification", str(folder))([row["text"] for row in rows], batch_size=200)
    right = np.array([guess["label"] == row["job"] for guess, row in zip(guesses, rows, strict=True)])
    assert 100 * right.reshape(4, -1).mean(1).min() == pytest.approx(results["worst_group_recall"])

    unbroken = weights_of(folder)
    for _ in ("from its end", "from the middle"):
        train_fair(FairArguments(str(folder), **settings, final_scores=False, resume_from_checkpoint="true"))
        assert same_weights(weights_of(folder), unbroken) and results_in(folder)["kept_step"] == results["kept_step"]
        shutil.rmtree(folder / f"checkpoint-{results['steps']}")


@pytest.mark.long
def test_a_run_of_the_first_release_resumes_unguided_and_keeps_its_last_model(corpus, tmp_path):
    settings = {**corpus, "max_steps": 8, "save_steps": 4, "final_scores": False}
    train_fair(FairArguments(str(tmp_path), **settings, keep="last", bins=4))
    unbroken, stored, state = (
        weights_of(tmp_path),
        tmp_path / "run_settings.json",
        tmp_path / "checkpoint-4" / STATE_FILE,
    )
    shutil.rmtree(tmp_path / "checkpoint-8")
    stored.write_text(json.dumps({k: v for k, v in json.loads(stored.read_text()).items() if k in settings}))
    torch.save({name: value for name, value in torch.load(state).items() if name != "data"}, state)
    train_fair(FairArguments(str(tmp_path), **settings, resume_from_checkpoint="true"))
    assert same_weights(weights_of(tmp_path), unbroken)


def test_a_rare_label_is_not_given_up_for_accuracy():
    """Two normal classes, 2 apart and 9 to 1. The most accurate rule finds 46% of the rare one, and the fairest 84%."""
    labels, rows = (np.arange(2000) % 10 == 0).astype(int), np.arange(2000)
    odds = 2 * np.random.default_rng(0).normal(2 * labels - 1) - np.log(9)
    splits = {"train": rows, "validation": rows}
    data = LabelledRows([], Attribute.of("job", labels), [Attribute.of("team", rows // 10 % 2)], splits)
    model = FairForSequenceClassification(FairConfig())
    keeper = WorstGroupKeeper(model, data, lambda rows: np.column_stack([0 * odds, odds])[rows], 0)
    keeper.checks.append(keeper.check(1))
    before = model.head[-1].bias.clone()
    keeper.on_train_end()
    assert keeper.kept_check.merit == pytest.approx(84, abs=5)
    assert (model.head[-1].bias - before).tolist() == pytest.approx([0, np.log(9)])


def test_a_group_of_one_row_cannot_decide_alone():
    labels, values = np.repeat([0, 0, 1, 1], [100, 100, 100, 1]), np.repeat([0, 1, 0, 1], [100, 100, 100, 1])
    groups, rows = all_groups(labels, [values]), np.arange(301)
    assert worst_group(rows < 300, groups).merit > worst_group(rows >= 50, groups).merit
    assert worst_group(rows >= 0, groups) == (100, 0)
    assert len(all_groups(labels, [np.full(301, -1)])) == 2
