import math
from pathlib import Path

import evaluate
import numpy as np
import pytest
import sacrebleu
import torch

from hf_disentangle import UsageError, metric_path
from hf_disentangle.data.synthetic import OPINIONS
from hf_disentangle.metrics.content import content_bleu, learn_attribute_words
from hf_disentangle.metrics.words import words

from ..helpers import tiny_gpt2


@pytest.fixture
def compute(tmp_path):
    return lambda name, **inputs: evaluate.load(metric_path(name), cache_dir=tmp_path).compute(**inputs)


@pytest.fixture
def corpus(reviews):
    return {"train_texts": [row["text"] for row in reviews], "train_labels": [row["sentiment"] for row in reviews]}


@pytest.mark.long
def test_style_accuracy_counts_the_texts_in_their_target_style(compute, corpus):
    texts = ["The tea was\nGreat today.", "the tea was awful today .", "the pie was poor on monday .", ""]
    targets = ["positive", "positive", "Negative", "negative"]
    assert compute("style_accuracy", predictions=texts, references=targets, **corpus) == {"style_accuracy": 50}
    with pytest.raises(UsageError, match="Unknown label 'happy'"):
        compute("style_accuracy", predictions=["a"], references=["happy"], **corpus)


def test_bleu_takes_one_reference_or_several_per_row(compute):
    texts, first, second = (["a b c d e", "f g h i j k"], ["a b c d x", "f g h i y k"], ["z b c d e", "q"])
    one = compute("content_bleu", predictions=texts, references=first)
    two = compute(
        "content_bleu", predictions=texts, references=[list(pair) for pair in zip(first, second, strict=True)]
    )
    assert one["content_bleu"] == pytest.approx(100 * (9 / 11 * 6 / 9 * 4 / 7 * 2 / 5) ** 0.25)
    assert two["content_bleu"] == pytest.approx(sacrebleu.corpus_bleu(texts, [first, second]).score)
    assert "nrefs:2" in two["signature"]


def test_cosine_pools_min_max_and_mean_without_attribute_words(compute, tmp_path):
    (tmp_path / "words.vec").write_text("3 2\nsoup 1 0\ntea 0 1\ngreat 9 9\n")
    inputs = {"predictions": ["Great soup"], "references": ["soup tea"], "attribute_words": ["great"]}
    # (1, 0, 1, 0, 1, 0) against (0, 0, 1, 1, ½, ½)
    expected = 1.5 / math.sqrt(3 * 2.5)
    assert compute("content_cosine", **inputs, vectors=str(tmp_path / "words.vec"))["content_cosine"] == pytest.approx(
        expected
    )


@pytest.mark.long
def test_cosine_learns_its_vectors_and_attribute_words(compute, corpus):
    opinions = {word for group in OPINIONS.values() for word in group}
    learned = learn_attribute_words(corpus["train_texts"], corpus["train_labels"])
    assert opinions <= learned and len(learned - opinions) <= 1
    kept, lost = (
        compute("content_cosine", predictions=[text], references=["the tea was poor"], **corpus)["content_cosine"]
        for text in ("the tea was great", "my boss on monday")
    )
    assert kept == pytest.approx(1) and lost < 0.95


@pytest.mark.long
def test_cosine_needs_vectors_and_says_what_unrelated_texts_score(compute):
    texts = {"predictions": ["soup", "tea"], "references": ["soup", "tea"]}
    for too_little in ({}, {"train_texts": ["soup", "tea"] * 100}):
        with pytest.raises(UsageError, match="at least 100 different train_texts"):
            compute("content_cosine", **texts, **too_little)
    scores = compute("content_cosine", **texts, vectors={"soup": [1, 0], "tea": [0.6, 0.8]})
    assert scores == pytest.approx({"content_cosine": 1, "unrelated": 0.6})


@pytest.mark.long
def test_log_perplexity_is_the_models_loss_and_falls_with_fine_tuning(compute, corpus, tokenizer, tmp_path):
    model = tiny_gpt2(len(tokenizer))
    model.save_pretrained(tmp_path / "lm")
    tokenizer.save_pretrained(tmp_path / "lm")
    texts = ["the tea was poor today .", "great pie"]
    rows = [torch.tensor([[tokenizer.bos_token_id, *tokenizer(text)["input_ids"][:-1]]]) for text in texts]
    expected = np.mean([model(ids, labels=ids).loss.item() for ids in rows])
    inputs = {"predictions": [*texts, ""], "model_id": str(tmp_path / "lm")}
    assert compute("log_perplexity", **inputs)["log_perplexity"] == pytest.approx(expected, abs=1e-5)
    tuned = compute("log_perplexity", **inputs, train_texts=corpus["train_texts"], fine_tune_steps=60)
    assert tuned["log_perplexity"] < expected - 0.05


@pytest.mark.long
def test_the_leakage_metrics_tell_a_leak_from_noise(compute):
    y = np.arange(400) % 2
    noise = np.random.default_rng(0).normal(size=(400, 2))
    leaky = {"predictions": noise + 20 * y[:, None], "references": y}
    clean = {"predictions": noise, "references": np.array(["a", "b"])[y].tolist()}
    assert compute("attacker_accuracy", **leaky)["attacker_accuracy"] == 100
    assert compute("attacker_accuracy", **clean)["verdict"] != "leak_found"
    assert compute("mutual_information", **leaky)["mutual_information"] == pytest.approx(math.log(2), abs=0.01)
    assert compute("mutual_information", **clean)["mutual_information"] < 0.05


def test_words_do_not_depend_on_earlier_tokenising():
    assert words("It's not Joe’s, I didn't go.") == words("it 's not joe 's , i did n't go .")


def test_every_metric_has_a_card_and_a_wrong_name_gets_a_suggestion():
    scripts = Path(metric_path("content_bleu")).parents[1]
    assert len(list(scripts.glob("*/README.md"))) == len(list(scripts.glob("*/*.py"))) == 7
    with pytest.raises(UsageError, match="Did you mean content_bleu"):
        metric_path("content_blue")


@pytest.mark.parametrize("text", ["这家店的汤非常好。", "このスープはとてもおいしい。", "ซุปนี้อร่อยมาก"])
def test_bleu_reads_scripts_without_spaces(text):
    copied, signature = content_bleu([text], [text])
    assert copied == pytest.approx(100) and signature.endswith("unspaced:char")
    assert 30 < content_bleu([text[:-2]], [text])[0] < 90
