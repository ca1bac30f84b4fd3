from collections import Counter

import numpy as np
import pytest
from datasets import ClassLabel

from hf_disentangle import UsageError, audit_vectors

from ..helpers import bert_trainer, token_rows

LABELS = [0] * 32 + [1] * 32
AGES = [20 + row % 16 * 3 for row in range(64)]


def trainer_on(folder, cells, **settings):
    rows = token_rows().remove_columns("group").add_column("group", cells)
    return bert_trainer(folder, trainer={"train_dataset": rows, "eval_dataset": rows}, **settings)


@pytest.mark.usefixtures("quick_attackers")
def test_the_penalty_bins_an_age_as_the_audit_does(tmp_path, caplog):
    trainer = trainer_on(tmp_path, AGES, max_steps=8, rebalance=False)
    trainer.train()
    audited = audit_vectors(np.random.default_rng(0).normal(size=(64, 2)), AGES)["results"][0]["per_class"]
    counted = dict(zip(trainer.attributes[0].values, trainer.terms[0].critics.counts.tolist(), strict=True))
    assert counted == {name: figures["rows"] for name, figures in audited.items()} and len(counted) == 4
    assert "was binned" in caplog.text


@pytest.mark.parametrize(
    ("cells", "bins", "classes"),
    [(AGES, 0, 16), (AGES, 2, 2), (list(range(16)) * 4, None, 16), (list(range(16)) * 4, 4, 4)],
)
def test_class_ids_stay_classes_unless_bins_says_otherwise(tmp_path, cells, bins, classes):
    assert len(trainer_on(tmp_path, cells, bins=bins).attributes[0].values) == classes


@pytest.mark.parametrize("as_class_label", [False, True])
def test_rebalancing_and_the_penalty_agree_on_minus_one(tmp_path, as_class_label):
    """It marks a blank in a ClassLabel column, and is a value like any other elsewhere."""
    cells = [([-1] * 6 + [0, 1] if label else [-1, -1, 0, 0, 0, 1, 1, 1])[row % 8] for row, label in enumerate(LABELS)]
    rows = token_rows().select_columns("input_ids").add_column("labels", LABELS).add_column("group", cells)
    rows = rows.cast_column("group", ClassLabel(names=["a", "b"])) if as_class_label else rows
    trainer = bert_trainer(tmp_path, trainer={"train_dataset": rows}, rebalance=True)
    drawn = Counter()
    for pair, weight in zip(zip(LABELS, cells, strict=True), trainer._get_train_sampler().sampler.weights, strict=True):
        drawn[pair] += float(weight)
    assert [drawn[0, -1], drawn[1, -1]] == pytest.approx([8, 24] if as_class_label else [16, 16])
    assert (trainer.terms[0].encode("group", [-1]) < 0) == as_class_label


def test_a_checkpoint_refuses_other_bins(tmp_path):
    trainer_on(tmp_path, AGES, bins=2, save_strategy="steps", save_steps=3).train()
    with pytest.raises(UsageError, match="bins=2"):
        trainer_on(tmp_path, AGES).train(True)
