"""What the README's recipe achieves, on a small model for which the attribute is a shortcut to the label."""

from copy import deepcopy

import numpy as np
import pytest
from datasets import Dataset

from ..helpers import bert_trainer, tiny_bert

WIDE = {"bottleneck_size": 0, "rebalance": False}


def shortcut_rows(count, agreement, seed):
    """Five tokens hint at the label, which gives 84% at best. Three more tell the group for certain."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    groups = np.where(rng.random(count) < agreement, labels, 1 - labels)
    hints = np.where(rng.random((count, 5)) < 0.7, labels[:, None], 1 - labels[:, None])
    words = np.hstack(
        [
            2 + 10 * hints + rng.integers(10, size=(count, 5)),
            22 + 9 * groups[:, None] + rng.integers(9, size=(count, 3)),
        ]
    )
    ids = np.column_stack([np.ones(count, int), rng.permuted(words, axis=1)])
    return Dataset.from_dict({"input_ids": ids.tolist(), "labels": labels, "group": np.array(["a", "b"])[groups]})


def small_model():
    return tiny_bert(hidden_size=32, initializer_range=0.1, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)


def run(folder, model=None, agreement=0.9, audits=True, **settings):
    """Accuracy and the strongest attacker's, on rows where the shortcut fails."""
    data = {"train_dataset": shortcut_rows(4000, agreement, 0), "eval_dataset": shortcut_rows(1200, 0.5, 1)}
    settings = {"max_steps": 200, "learning_rate": 3e-3, "per_device_train_batch_size": 64, **settings}
    trainer = bert_trainer(
        folder, model or small_model(), data, critic_hidden_size=64, per_device_eval_batch_size=600, **settings
    )
    trainer.train()
    rows, predicted = data["eval_dataset"], trainer.predict(data["eval_dataset"]).predictions.argmax(1)
    return 100 * np.mean(predicted == rows["labels"]), audits and trainer.audit(rows.remove_columns("labels"))[
        "leakage"
    ]


@pytest.mark.long
def test_the_default_keeps_the_task_and_removes_the_attribute(tmp_path, caplog):
    undefended = small_model()
    plain_accuracy, plain_leak = run(tmp_path, undefended, objective="none")
    # Like a pretrained encoder, this one already holds the attribute when the recipe starts.
    accuracy, leak = run(tmp_path, deepcopy(undefended))
    assert plain_leak > 90 and leak < 62 and accuracy > max(76, plain_accuracy + 3)
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []

    # Rebalancing does much of that here, so the penalty is also tried without it.
    narrow = {"bottleneck_size": 4, "rebalance": False, "max_steps": 100}
    _, unpenalised = run(tmp_path, deepcopy(undefended), objective="none", **narrow)
    _, penalised = run(tmp_path, deepcopy(undefended), **narrow)
    assert unpenalised > 78 and penalised < unpenalised - 10


@pytest.mark.long
def test_the_cap_saves_a_task_that_the_penalty_would_drown(tmp_path, caplog):
    heavy = {"agreement": 0.5, "mi_weight": 100, "mi_warmup_share": 0, "gate_penalty": False, "max_steps": 100}
    heavy |= WIDE
    drowned, _ = run(tmp_path, audits=False, penalty_cap=0, **heavy)
    assert caplog.text.count("The task has stalled") == 1
    caplog.clear()
    capped, _ = run(tmp_path, audits=False, **heavy)
    assert drowned < capped - 10 and capped > 76
    assert "stalled" not in caplog.text and caplog.text.count("wide vector of 32 numbers") == 1


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_a_run_whose_critic_still_reads_the_attribute_says_so(tmp_path, caplog):
    _, leak = run(tmp_path, rebalance=False, mi_weight=1e-3, max_steps=80)
    assert leak > 70
    assert "The critic still reads group" in caplog.text and "Try rebalance=True." in caplog.text
