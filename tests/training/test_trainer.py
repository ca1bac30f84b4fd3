import numpy as np
import pytest
import torch
from datasets import ClassLabel, DatasetDict
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    EarlyStoppingCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from hf_disentangle import HealthCheckCallback, UsageError
from hf_disentangle.pretrained.latents import head_parameters, represent
from hf_disentangle.training.checkpoints import read_state
from hf_disentangle.training.terms import LossTerm

from ..helpers import QUIET, bert_trainer, same_weights, tiny_bert, token_rows, weights_of

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
WIDE = {"bottleneck_size": 0, "rebalance": False}


def trained(trainer):
    trainer.train()
    return weights_of(trainer.model)


def test_weight_zero_gives_the_weights_of_a_plain_trainer(tmp_path):
    shared = {"max_steps": 10, "learning_rate": 1e-2}
    plain = trained(Trainer(tiny_bert(), TrainingArguments(tmp_path, **QUIET, **shared), train_dataset=token_rows()))
    assert same_weights(plain, trained(bert_trainer(tmp_path, mi_weight=0, critic_dropout=0.1, **shared)))
    assert same_weights(plain, trained(bert_trainer(tmp_path, objective="none", **shared)))
    assert not same_weights(plain, trained(bert_trainer(tmp_path, mi_weight=1, **shared)))


@pytest.mark.long
@pytest.mark.parametrize("objective", ["kl", "renyi", "moments", "adversarial", "vclub", "hsic"])
@pytest.mark.parametrize("cap", [0, 1])
def test_every_term_is_logged_by_name_and_none_as_the_information(tmp_path, objective, cap):
    settings = {"mi_weight": 2, "mi_warmup_share": 0, "penalty_cap": cap, "logging_steps": 1 if cap else 3}
    trainer = bert_trainer(tmp_path, objective=objective, **settings)
    trainer.train()
    entry = trainer.state.log_history[0]
    weight = entry["penalty_weight"] if cap else 2
    assert entry["weighted_penalty"] == pytest.approx(weight * entry["penalty"], abs=1e-5) and 0 < weight <= 2
    assert entry["loss"] == pytest.approx(entry["task_loss"] + entry["weighted_penalty"], abs=1e-4)
    assert ("ratio_critic_accuracy" in entry) == (objective in ("kl", "renyi", "moments"))
    assert not any("information" in name or name == "mi" for name in entry)


@pytest.mark.parametrize(("column", "least", "most"), [("group", 0.95, 1), ("coin", 0.4, 0.7)])
def test_the_logged_accuracy_of_the_critic_is_high_only_where_the_attribute_can_be_read(tmp_path, column, least, most):
    rows = token_rows(600).add_column("coin", np.random.default_rng(1).integers(2, size=600))
    rows = rows.map(lambda row: {"input_ids": row["input_ids"][2:]})  # the token that tells the group comes first
    settings = {"mi_weight": 0, "learning_rate": 0, "per_device_train_batch_size": 64, "logging_steps": 5}
    model = tiny_bert(initializer_range=0.2, **NO_DROPOUT)
    trainer = bert_trainer(tmp_path, model, {"train_dataset": rows}, attribute_column=column, max_steps=20, **settings)
    trainer.train()
    assert least <= trainer.state.log_history[-2]["attribute_critic_accuracy"] <= most


def test_a_critic_step_changes_the_critics_and_not_the_encoder(tmp_path):
    trainer = bert_trainer(tmp_path)
    before, critics = trained(trainer), weights_of(trainer.terms[0].critics.objective)
    trainer.update_terms()
    assert same_weights(before, weights_of(trainer.model))
    assert all(parameter.grad is None for parameter in trainer.model.parameters())
    assert not same_weights(critics, weights_of(trainer.terms[0].critics.objective))


def test_evaluation_reports_the_task_loss_and_changes_nothing(tmp_path):
    evaluating = bert_trainer(tmp_path, eval_strategy="steps", eval_steps=2)
    assert same_weights(trained(evaluating), trained(bert_trainer(tmp_path)))
    rows = token_rows(16).with_format("torch")[:]
    expected = evaluating.model.eval()(input_ids=rows["input_ids"], labels=rows["labels"]).loss.item()
    assert evaluating.evaluate()["eval_loss"] == pytest.approx(expected, abs=1e-5)


class Shrink(LossTerm):
    """A mean over rows, so any way of batching has the same gradient."""

    def loss(self, step):
        return 5 * step.latent.square().mean(), {}


@pytest.mark.parametrize("model_divides", [False, True])
def test_accumulation_does_not_shift_a_terms_weight(tmp_path, model_divides):
    def summed_loss(outputs, labels, num_items_in_batch):
        return torch.nn.functional.cross_entropy(outputs.logits, labels, reduction="sum") / num_items_in_batch

    def run(accumulation):
        extras = {"terms": [Shrink()], "compute_loss_func": summed_loss if model_divides else None}
        batches = {"gradient_accumulation_steps": accumulation, "per_device_train_batch_size": 16 // accumulation}
        settings = {"objective": "none", "optim": "sgd", "learning_rate": 0.5, "max_grad_norm": 0, **batches}
        return trained(bert_trainer(tmp_path, tiny_bert(**NO_DROPOUT), extras, **settings))

    torch.testing.assert_close(run(4), run(1))


def test_critics_step_once_per_optimiser_step(tmp_path):
    trainer = bert_trainer(tmp_path, gradient_accumulation_steps=2, critic_steps=3, max_steps=4)
    trainer.train()
    assert {int(state["step"]) for state in trainer.terms[0].critics.optimizer.state.values()} == {12}


def test_early_stopping_loads_the_best_model_with_its_critics(tmp_path):
    scores = iter([1, 3, 2, 2, 9, 9])
    extras = {"callbacks": [EarlyStoppingCallback(2)], "compute_metrics": lambda _: {"score": next(scores)}}
    steps = {"eval_strategy": "steps", "eval_steps": 2, "save_strategy": "steps", "save_steps": 2, "max_steps": 20}
    best = {"load_best_model_at_end": True, "metric_for_best_model": "score"}
    trainer = bert_trainer(tmp_path, trainer=extras, save_total_limit=2, **steps, **best)
    final = trained(trainer)
    assert trainer.state.global_step == 8
    assert sorted(path.name for path in tmp_path.iterdir()) == ["checkpoint-4", "checkpoint-8"]
    assert same_weights(final, weights_of(tmp_path / "checkpoint-4"))
    assert same_weights(
        weights_of(trainer.terms[0].critics), read_state(tmp_path / "checkpoint-4")["terms"][0]["critics"]
    )

    resumed = bert_trainer(tmp_path, trainer=extras, **steps, **best)
    resumed.train(resume_from_checkpoint=True)
    assert resumed.state.global_step == 8 and same_weights(final, weights_of(resumed.model))


def test_algorithm_1_trains_head_and_encoder_in_turn_on_separate_data(tmp_path):
    model, moved, batches = tiny_bert(), [], []
    head = set(head_parameters(model))
    model.register_forward_pre_hook(lambda _, __, inputs: batches.append(inputs["input_ids"]), with_kwargs=True)

    class Watch(TrainerCallback):
        def on_train_begin(self, *_, optimizer, **__):
            optimizer.optimizer.register_step_pre_hook(
                lambda *_: moved.append({p in head for p in model.parameters() if p.grad is not None})
            )

    trainer = bert_trainer(tmp_path, model, {"callbacks": [Watch()]}, schedule="alternating", critic_steps=2, **WIDE)
    trainer.train()
    assert moved == [{True}, {True}, {False}] * 6
    encoder_rows, head_rows = (
        {tuple(row) for index, batch in enumerate(batches) if (index % 3 == 2) == third for row in batch.tolist()}
        for third in (True, False)
    )
    assert len(encoder_rows) == 32 and not encoder_rows & head_rows
    assert {int(state["step"]) for state in trainer.terms[0].critics.optimizer.state.values()} == {12}


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "gpt2"])
def test_the_latent_of_a_pretrained_model_is_what_its_head_reads(kind):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 40, "pad_token_id": 0}
    model = AutoModelForSequenceClassification.from_config(AutoConfig.for_model(kind, **sizes)).eval()
    batch = {"input_ids": torch.tensor([[3, 4, 5], [6, 7, 0]]), "attention_mask": torch.tensor([[1, 1, 1], [1, 1, 0]])}
    outputs = model.base_model(**batch)
    states = outputs.last_hidden_state
    expected = {"bert": outputs.get("pooler_output"), "gpt2": states[[0, 1], [2, 1]]}.get(kind, states[:, 0])
    torch.testing.assert_close(represent(model, batch)[0], expected)


def test_the_attribute_never_reaches_a_pretrained_model(tmp_path):
    model, seen = tiny_bert(), set()
    model.register_forward_pre_hook(lambda _, __, inputs: seen.update(inputs), with_kwargs=True)
    trainer = bert_trainer(tmp_path, model, remove_unused_columns=False, condition_on_label=True)
    trainer.train()
    trainer.predict(token_rows(8).remove_columns("group"))
    assert "labels" in seen and "group" not in seen


@pytest.mark.parametrize("blank", [None, -1])
def test_rows_without_an_attribute_train_only_the_task(tmp_path, blank):
    rows = token_rows().remove_columns("group").add_column("group", [blank, blank, 0, 1] * 16)
    rows = rows.cast_column("group", ClassLabel(names=["a", "b"]))
    trainer = bert_trainer(tmp_path, trainer={"train_dataset": rows}, max_steps=8, rebalance=False)
    trainer.train()
    assert trainer.terms[0].critics.counts.tolist() == [16, 16]


@pytest.mark.long
@pytest.mark.parametrize("hiding", ["transform", "format"])
@pytest.mark.usefixtures("quick_attackers")
def test_a_transform_or_a_format_that_hides_the_attribute_trains_as_plain_rows_do(tmp_path, hiding):
    def as_inputs(batch):
        return {"input_ids": batch["tokens"], "labels": batch["class"]}

    rows = token_rows().with_format("torch", ["input_ids", "labels"])
    if hiding == "transform":
        rows = token_rows().rename_columns({"input_ids": "tokens", "labels": "class"}).with_transform(as_inputs)
    trainer = bert_trainer(tmp_path, trainer={"train_dataset": rows}, remove_unused_columns=hiding == "format")
    assert same_weights(trained(trainer), trained(bert_trainer(tmp_path)))
    assert trainer.audit(rows)["rows"] == 64 and "group" not in rows[0]


def test_other_terms_train_without_an_attribute(tmp_path):
    extras = {"terms": [Shrink()], "train_dataset": token_rows().remove_columns("group")}
    alone = trained(bert_trainer(tmp_path, trainer=extras, attribute_column=None))
    assert same_weights(alone, trained(bert_trainer(tmp_path, trainer={"terms": [Shrink()]}, objective="none")))


def test_mixed_precision_keeps_the_penalty_in_float32(tmp_path):
    trainer, kinds = bert_trainer(tmp_path, bf16=True), {}
    trainer.model.bert.pooler.dense.register_forward_hook(lambda _, __, out: kinds.update(model=out.dtype))
    trainer.train()
    trainer.terms[0].critics.objective.classifier.register_forward_hook(
        lambda _, __, out: kinds.update(critic=out.dtype)
    )
    trainer.train()
    assert kinds == {"model": torch.bfloat16, "critic": torch.float32}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda: token_rows().remove_columns("group"), "no column 'group'.*'labels'"),
        (lambda: token_rows().filter(lambda row: row["group"] == "a"), "only the value 'a'"),
        (lambda: DatasetDict(train=token_rows()), "several splits"),
        (lambda: token_rows().to_iterable_dataset(), "attribute_values"),
    ],
)
def test_bad_data_is_refused_on_construction(tmp_path, rows, message):
    with pytest.raises(UsageError, match=message):
        bert_trainer(tmp_path, trainer={"train_dataset": rows()})


@pytest.mark.long
def test_the_health_check_logs_from_a_plain_trainer_and_leaves_its_weights_alone(tmp_path, tokenizer, reviews):
    texts, topics = [row["text"] for row in reviews], [row["topic"] for row in reviews]
    rows = [{**tokenizer(text), "labels": int(topic == "food")} for text, topic in zip(texts, topics, strict=True)]
    reported = []

    class Reporter(TrainerCallback):
        def on_log(self, *_, logs, **__):
            reported.append(dict(logs))

    def build():
        args = TrainingArguments(tmp_path, **QUIET, max_steps=120, learning_rate=1e-2, logging_steps=120)
        model = tiny_bert(vocab_size=len(tokenizer))
        return Trainer(model, args, train_dataset=rows, processing_class=tokenizer, callbacks=[Reporter()])

    trainer = build()
    HealthCheckCallback(texts, np.array(topics) == "food").attach(trainer)
    assert same_weights(trained(trainer), trained(build()))
    for entry in (trainer.state.log_history[0], reported[0]):
        assert entry["knn_mutual_information"] > 0.4 > 0.05 > entry["knn_mutual_information_shuffled"]
