"""A narrow `z` in pretrained classifiers, and the folders that are saved with one."""

import json

import numpy as np
import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification, pipeline

from hf_disentangle import UsageError
from hf_disentangle.pretrained.bottleneck import BOTTLENECK_FILE, add_bottleneck, bottleneck_in
from hf_disentangle.pretrained.embedding import load_embedder
from hf_disentangle.pretrained.latents import represent

from ..helpers import WITHOUT_PACKAGE, bert_trainer, python, same_weights, tiny_bert, weights_of

SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
FAMILIES = {
    "bert": {"intermediate_size": 16},
    "distilbert": {"hidden_dim": 16},
    "roberta": {"intermediate_size": 16},
    "modernbert": {"intermediate_size": 16, "cls_token_id": 1, "sep_token_id": 2},
    "gpt2": {},
    "llama": {"intermediate_size": 16},
}
LORA_TARGETS = {"distilbert": ["q_lin"], "modernbert": "all-linear"}
NAMES = ["low", "middle", "high"]


@pytest.fixture
def texts(reviews):
    return [row["text"] for row in reviews[:48]]


@pytest.fixture
def trained(tmp_path, tokenizer, texts):
    def train(family="bert", lora=False, labels=None, settings=None, **config):
        torch.manual_seed(0)
        tokens = {
            "vocab_size": len(tokenizer),
            "pad_token_id": tokenizer.pad_token_id,
            "bos_token_id": 1,
            "eos_token_id": 2,
        }
        base = AutoConfig.for_model(family, **SIZES, **FAMILIES[family], **tokens)
        AutoModelForSequenceClassification.from_config(base).save_pretrained(tmp_path / "base")
        model = AutoModelForSequenceClassification.from_pretrained(
            tmp_path / "base", ignore_mismatched_sizes=True, **(config or {"id2label": dict(enumerate(NAMES))})
        )
        if lora:
            model = get_peft_model(model, LoraConfig(task_type="SEQ_CLS", target_modules=LORA_TARGETS.get(family)))
        labels = [row % 3 for row in range(48)] if labels is None else labels
        rows = Dataset.from_dict({**tokenizer(texts), "labels": labels, "group": ["a", "b"] * 24})
        data = {"train_dataset": rows, "eval_dataset": rows, "processing_class": tokenizer}
        trainer = bert_trainer(tmp_path / "run", model, data, **{"bottleneck_size": 4, **(settings or {})})
        trainer.train()
        trainer.save_model()
        return trainer

    return train


@torch.no_grad()
def z_and_logits(model, tokenizer, texts):
    return represent(model.eval(), tokenizer(texts, padding=True, return_tensors="pt"))


@pytest.mark.long
@pytest.mark.parametrize("lora", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_saved_model_is_plain_and_its_z_is_found_again(tmp_path, trained, tokenizer, texts, family, lora):
    trainer = trained(family, lora)
    z, logits = z_and_logits(trainer.model, tokenizer, texts)
    assert z.shape == (48, 4) and trainer.penalties[0].critics.objective.config.latent_size == 4
    bottleneck = bottleneck_in(trainer.model)
    torch.testing.assert_close(torch.nn.functional.linear(z, bottleneck.up, bottleneck.bias), logits)

    plain = AutoModelForSequenceClassification.from_pretrained(
        tmp_path / "run", num_labels=3, ignore_mismatched_sizes=lora
    )
    assert bottleneck_in(plain) is None
    torch.testing.assert_close(z_and_logits(plain, tokenizer, texts)[1], logits)

    embedded = list(load_embedder(str(tmp_path / "run"))(texts, batch_size=7))
    np.testing.assert_allclose([row.vector for row in embedded], z, atol=1e-4)
    assert [row.label for row in embedded] == [NAMES[index] for index in logits.argmax(1)]


def test_it_loads_without_this_package(tmp_path, trained, tokenizer, texts):
    logits = z_and_logits(trained().model, tokenizer, texts[:1])[1]
    classify = f"pipeline('text-classification', {str(tmp_path / 'run')!r})({texts[0]!r})[0]['score']"
    printed = python("-c", f"{WITHOUT_PACKAGE}from transformers import pipeline; print({classify})").stdout
    assert float(printed) == pytest.approx(logits.softmax(1).max().item(), abs=1e-5)


def test_a_trained_head_starts_with_the_logits_that_it_had():
    model, batch = tiny_bert(num_labels=3).eval(), torch.randint(40, (5, 6))
    before = model(batch).logits
    add_bottleneck(model, 4)
    torch.testing.assert_close(model(batch).logits, before)


@pytest.mark.usefixtures("quick_attackers")
def test_a_regression_head_trains_and_is_rebalanced_by_its_quantiles(tmp_path, trained, tokenizer, texts):
    levels = np.column_stack([np.repeat(range(4), [9, 9, 3, 3]), np.repeat(range(4), [3, 3, 9, 9])]).ravel()
    scores = (levels + np.arange(48) / 1000).tolist()  # group b scores 1 higher
    trainer = trained(labels=scores, num_labels=1, settings={"rebalance": True})
    weights = trainer._get_train_sampler().sampler.weights.numpy()
    gap = np.average(scores[1::2], weights=weights[1::2]) - np.average(scores[::2], weights=weights[::2])
    assert np.mean(scores[1::2]) - np.mean(scores[::2]) > 1 and abs(gap) < 0.02
    assert trainer.audit()["results"][0]["dimensions"] == 4
    expected = z_and_logits(trainer.model, tokenizer, texts)[1]
    plain = AutoModelForSequenceClassification.from_pretrained(tmp_path / "run")
    torch.testing.assert_close(z_and_logits(plain, tokenizer, texts)[1], expected)


def test_a_multi_label_head_gives_the_pipelines_scores(tmp_path, trained, texts):
    labels = [[float(row % 2), float(row % 3 == 0), float(row % 5 == 0)] for row in range(48)]
    trained(labels=labels, num_labels=3, problem_type="multi_label_classification", settings={"rebalance": True})
    (ours,) = load_embedder(str(tmp_path / "run"))(texts[:1])
    plain = pipeline("text-classification", str(tmp_path / "run"), top_k=None)(texts[0])[0]
    assert len(ours.vector) == 4
    assert ours.probabilities == pytest.approx({score["label"]: score["score"] for score in plain}, abs=1e-5)


@pytest.mark.parametrize("lora", [False, True])
@pytest.mark.usefixtures("quick_attackers")
def test_the_commands_load_it_and_say_what_was_cleaned(tmp_path, trained, cli, reviews_csv, lora):
    trainer, run = trained(lora=lora), tmp_path / "run"
    trainer.save_model()
    assert (run / "README.md").read_text().count("wide states were not cleaned") == 1
    trainer.create_model_card()
    assert (run / "README.md").read_text().count("train-eraser") == 1
    assert cli("embed", run, reviews_csv, "--output", tmp_path / "z.npy").status == 0
    assert np.load(tmp_path / "z.npy").shape[1] == 4
    assert cli("predict", run, reviews_csv).out.split()[0] in NAMES
    audit = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--max_rows", 100]
    assert "wide states were not cleaned" in cli("audit", run, *audit, "--output_dir", tmp_path / "audit").out
    assert "train-eraser" in str(json.loads((tmp_path / "audit/audit.json").read_text())["notes"])


def test_a_save_over_another_model_leaves_none_of_it_and_keeps_the_users_files(tmp_path, trained):
    run = tmp_path / "run"
    trained(lora=True).create_model_card()
    (run / "notes.txt").write_text("mine")
    trained(settings={"bottleneck_size": 0})
    saved = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "training_args.bin"}
    assert {path.name for path in run.glob("[!.]*")} == {*saved, "notes.txt"}
    (run / "README.md").write_text("My own words.\n")
    trained()
    assert (run / "README.md").read_text().startswith("My own words.\n\n## What was cleaned")
    trained(settings={"bottleneck_size": 0})
    assert (run / "README.md").read_text() == "My own words.\n"


def test_an_adapter_saved_by_peft_alone_loads(tmp_path, trained, tokenizer, texts):
    trainer = trained(lora=True, settings={"bottleneck_size": None})
    trainer.model.save_pretrained(tmp_path / "bare")
    tokenizer.save_pretrained(tmp_path / "base")
    vectors = [row.vector for row in load_embedder(str(tmp_path / "bare"))(texts)]
    np.testing.assert_allclose(vectors, z_and_logits(trainer.model, tokenizer, texts)[0], atol=1e-5)


@pytest.mark.parametrize("schedule", ["joint", "alternating"])
def test_resuming_gives_the_weights_of_an_unbroken_run(tmp_path, schedule):
    settings = {"bottleneck_size": 4, "rebalance": True, "save_strategy": "steps", "save_steps": 4, "max_steps": 12}
    unbroken, again = (bert_trainer(tmp_path / name, schedule=schedule, **settings) for name in ("unbroken", "again"))
    unbroken.train()
    again.train(str(tmp_path / "unbroken/checkpoint-4"))
    assert same_weights(weights_of(unbroken.model), weights_of(again.model))
    with pytest.raises(UsageError, match="trained with bottleneck_size=4"):
        bert_trainer(tmp_path / "wide", bottleneck_size=0).train(str(tmp_path / "unbroken/checkpoint-4"))


def test_the_best_model_comes_back_with_its_own_projection(tmp_path):
    best = {"load_best_model_at_end": True, "metric_for_best_model": "loss", "greater_is_better": True}
    every = {"save_strategy": "steps", "eval_strategy": "steps", "save_steps": 3, "eval_steps": 3, "max_steps": 12}
    trainer = bert_trainer(tmp_path, bottleneck_size=4, **best, **every)
    trainer.train()
    assert trainer.state.best_global_step < 12
    saved = load_file(f"{trainer.state.best_model_checkpoint}/{BOTTLENECK_FILE}")
    assert torch.equal(bottleneck_in(trainer.model).down, saved["down"])


def test_an_optimiser_of_the_users_trains_the_projection(tmp_path):
    model = tiny_bert()
    optimiser = torch.optim.SGD(model.parameters(), 0.1)
    trainer = bert_trainer(tmp_path, model, {"optimizers": (optimiser, None)}, bottleneck_size=4)
    before = bottleneck_in(model).down.clone()
    trainer.train()
    assert not torch.equal(bottleneck_in(model).down, before)


@pytest.mark.parametrize(("size", "message"), [(-2, "above 0"), (2.5, "whole number"), (16, "width of 16")])
def test_an_impossible_width_is_refused(tmp_path, size, message):
    with pytest.raises(UsageError, match=message):
        bert_trainer(tmp_path, bottleneck_size=size)
