"""The cap on the penalty, `audit()`, and the rest of `Trainer`'s uses on a model of the user's."""

import numpy as np
import optuna
import pytest
import torch
from datasets import Dataset
from sentence_transformers import SentenceTransformer
from transformers import TrainerCallback

from hf_disentangle import DisentangleArguments, DisentangleTrainer, FairArguments, StyleArguments, UsageError
from hf_disentangle.training.advice import critic_reading, task_losses

from ..helpers import QUIET, bert_trainer, same_weights, tiny_bert, token_rows, weights_of

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


@pytest.mark.parametrize(("cap", "weight"), [(0.25, 1000), (1e6, 2)])
def test_the_gradient_at_z_is_the_tasks_plus_a_capped_penaltys(tmp_path, cap, weight):
    settings = {"penalty_cap": cap, "mi_weight": weight, "mi_warmup_share": 0, "gate_penalty": False}
    trainer = bert_trainer(tmp_path, tiny_bert(**NO_DROPOUT), **settings)
    model, batch, seen = trainer.model.train(), next(iter(trainer.get_train_dataloader())), []
    model.bert.pooler.register_forward_hook(lambda _, __, z: seen.append(z))
    task_loss = model(batch["input_ids"], labels=batch["labels"]).loss
    task = torch.autograd.grad(task_loss, seen[0])[0]
    penalty = torch.autograd.grad(trainer.compute_loss(model, batch), seen[1])[0] - task

    logged = {name: values[0].item() for name, values in trainer.figures.items()}
    assert logged["task_gradient_norm"] == pytest.approx(task.norm().item())
    assert logged["penalty_gradient_norm"] == pytest.approx(penalty.norm().item(), rel=1e-3)
    if cap < 1:
        assert penalty.norm().item() == pytest.approx(cap * task.norm().item(), rel=1e-3)
    else:
        assert logged["penalty_weight"] == weight


def test_the_commands_keep_the_papers_uncapped_penalty(tmp_path):
    common = {"dataset": "synthetic", "attribute_column": "sentiment", "output_dir": str(tmp_path), "use_cpu": True}
    assert StyleArguments(**common).penalty_cap == FairArguments(label_column="topic", **common).penalty_cap == 0


def fresh_trainer(folder, model_init, **settings):
    args = DisentangleArguments(str(folder), attribute_column="group", max_steps=6, **QUIET, **settings)
    return DisentangleTrainer(
        None, args, model_init=model_init, train_dataset=token_rows(), eval_dataset=token_rows(16)
    )


@pytest.mark.parametrize("size", [None, 4])
def test_model_init_starts_each_run_afresh(tmp_path, size):
    widths, weights = iter([16, 16, 16, 32]), []
    trainer = fresh_trainer(tmp_path, lambda: tiny_bert(hidden_size=next(widths)), bottleneck_size=size)
    for _ in range(3):
        trainer.train()
        weights.append(weights_of(trainer.model))
    assert same_weights(*weights[:2])
    assert trainer.penalties[0].critics.objective.config.latent_size == (size or 32)


def test_a_search_gives_each_trial_its_own_bottleneck_and_critics(tmp_path):
    class Widths(TrainerCallback):
        def on_train_end(self, *args, **kwargs):
            widths.append(trainer.penalties[0].critics.objective.config.latent_size)

    sizes, widths = iter([2, 6, 2]), []
    trainer = fresh_trainer(tmp_path, lambda: tiny_bert(), learning_rate=0.01)
    trainer.add_callback(Widths())
    storage = optuna.storages.InMemoryStorage()
    trainer.hyperparameter_search(
        lambda trial: {"bottleneck_size": next(sizes)},
        n_trials=3,
        backend="optuna",
        storage=storage,
        study_name="sizes",
    )
    first, second, third = (trial.value for trial in optuna.load_study(study_name="sizes", storage=storage).trials)
    assert widths == [2, 6, 2] and first == third != second


@pytest.mark.usefixtures("quick_attackers")
def test_a_value_seen_only_in_evaluation_stops_nothing_and_is_audited(tmp_path):
    rows = token_rows(150)
    rows = rows.map(lambda row, index: {"group": "other" if index % 3 == 0 else row["group"]}, with_indices=True)
    trainer = bert_trainer(tmp_path, trainer={"eval_dataset": rows}, eval_strategy="steps", eval_steps=3)
    trainer.train()
    assert trainer.state.global_step == 6 and trainer.predict(rows).predictions.shape == (150, 2)
    assert trainer.audit()["chance"] == pytest.approx(100 / 3, abs=0.1)
    with pytest.raises(UsageError, match="other"):
        bert_trainer(tmp_path, trainer={"train_dataset": rows, "attribute_values": ["a", "b"]}).train()


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_a_numeric_attribute_and_an_intersection_are_penalised_and_audited(tmp_path):
    rows = token_rows(400)
    rows = rows.add_column("age", [20 + ids[3] for ids in rows["input_ids"]])
    settings = {"attribute_column": ["group", "age"], "intersections": True, "bottleneck_size": 4, "rebalance": True}
    trainer = bert_trainer(tmp_path, trainer={"train_dataset": rows, "eval_dataset": rows}, max_steps=20, **settings)
    trainer.train()
    (penalty,) = trainer.penalties
    assert len(penalty.critics.counts) == 8 and penalty.critics.counts.min() > 0
    report = trainer.audit(output_dir=tmp_path / "audit")
    assert [finding["attribute"] for finding in report["results"] + report["intersections"]] == [
        "group",
        "age",
        "group × age",
    ]
    assert (tmp_path / "audit/report.html").is_file() and "train-eraser" in str(report["notes"])


@pytest.mark.long
@pytest.mark.parametrize("has_training_rows", [True, False])
@pytest.mark.usefixtures("quick_attackers")
def test_the_audit_regresses_on_a_number(tmp_path, has_training_rows):
    rows = token_rows(300)
    rows = rows.add_column("age", [None if ids[4] == 6 else 20 + ids[3] for ids in rows["input_ids"]])
    rows = rows.map(lambda row: {"input_ids": row["input_ids"][3:]})  # the token that tells the age comes first
    data = {"train_dataset": rows if has_training_rows else None, "eval_dataset": rows}
    model = tiny_bert(initializer_range=0.2)
    model.bert.embeddings.word_embeddings.weight.data[6:, 0] = torch.linspace(-2, 2, 34)
    group, age = bert_trainer(tmp_path, model, data, attribute_column=["group", "age"]).audit()["results"]
    assert age["regression"]["rank_correlation"] > 0.9 and not group.get("regression")


def test_audit_names_what_it_lacks(tmp_path):
    trainer = bert_trainer(tmp_path, trainer={"eval_dataset": None})
    with pytest.raises(UsageError, match="eval_dataset"):
        trainer.audit()
    with pytest.raises(UsageError, match="no column 'group'"):
        trainer.audit(token_rows().remove_columns("group"))


def test_a_sentence_transformer_is_pointed_to_the_eraser(tmp_path, bert_folder):
    with pytest.raises(UsageError, match="train-eraser"):
        bert_trainer(tmp_path, SentenceTransformer(str(bert_folder)), {"train_dataset": Dataset.from_dict({"a": [1]})})


@pytest.mark.parametrize(
    ("logits", "labels", "losses"),
    [
        ([[0.0, 0.0]] * 4, [0, 0, 0, 1], (np.log(2), 0.5623)),
        ([[0.0, 0.0]] * 2, [[1.0, 0.0], [1.0, 1.0]], (np.log(2), np.log(2) / 2)),
        ([[0.0]] * 2, [1.0, 3.0], (5, 1)),
    ],
)
def test_a_stall_is_judged_against_the_best_constant_answer(logits, labels, losses):
    assert task_losses(torch.tensor(logits), torch.tensor(labels)) == pytest.approx(losses, abs=1e-4)


def test_a_critic_that_only_repeats_the_label_reads_at_chance():
    value_label_guess = np.repeat([[0, 0, 0], [1, 0, 0], [0, 1, 1], [1, 1, 1]], [90, 10, 10, 90], axis=0)
    assert critic_reading(value_label_guess)[:2] == (0.5, 0.5)
