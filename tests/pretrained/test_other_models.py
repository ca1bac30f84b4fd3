"""Models as they come from others: their padding, limits, heads, pooling and prompts."""

import json
import shutil

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    TrainingArguments,
    pipeline,
)

from hf_disentangle import HealthCheckCallback
from hf_disentangle.metrics.fluency import FluencyModel
from hf_disentangle.models.modeling_fair import features_of
from hf_disentangle.pretrained.embedding import load_embedder

from ..helpers import same_weights, tiny_bert, tiny_gpt2, weights_of

TEXTS = ["the soup was great", "", "my sister said the bed was poor and the staff was rude last night ."]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.2}


@pytest.fixture
def saved(tmp_path, style_model):
    def save(kind, family, spelling=None, **config):
        tokenizer = AutoTokenizer.from_pretrained(style_model, **spelling or {})
        if spelling and "closes" in spelling:
            tokenizer.backend_tokenizer.post_processor = None
        torch.manual_seed(0)
        model = kind.from_config(AutoConfig.for_model(family, vocab_size=len(tokenizer), **SIZES, **config))
        for part in (model, tokenizer):
            part.save_pretrained(tmp_path / "model")
        return str(tmp_path / "model")

    return save


@pytest.fixture
def train_fair(cli, reviews_csv, tmp_path):
    def train(backbone, *flags):
        data = ["--dataset", reviews_csv, "--label_column", "sentiment", "--attribute_column", "topic"]
        quick = ["--max_steps", 4, "--no_final_scores", "--use_cpu", "--output_dir", tmp_path / "fair"]
        return cli("train-fair", *data, "--backbone", backbone, *quick, *flags)

    return train


def vectors(name, batch_size, texts=TEXTS, **settings):
    return np.array([row.vector for row in load_embedder(str(name), **settings)(texts, batch_size)])


@pytest.mark.parametrize("kind", [AutoModel, AutoModelForSequenceClassification])
@pytest.mark.parametrize(
    "spelling", [{"padding_side": "left"}, {"pad_token": None}, {"pad_token": None, "closes": False}]
)
def test_a_texts_vector_does_not_depend_on_its_batch(saved, kind, spelling):
    folder = saved(kind, "gpt2", spelling)
    np.testing.assert_allclose(vectors(folder, 64), vectors(folder, 1), atol=1e-4)
    if kind is AutoModelForSequenceClassification:
        (ours, *_), usual = load_embedder(folder)(TEXTS), pipeline("text-classification", folder)(TEXTS[0])[0]
        assert ours.probabilities[usual["label"]] == pytest.approx(usual["score"], abs=1e-5)


def test_a_fair_model_and_the_callback_undo_left_padding(saved, train_fair, tmp_path):
    folder = saved(AutoModel, "gpt2", {"padding_side": "left"})
    assert train_fair(folder).status == 0
    model, tokenizer = AutoModel.from_pretrained(tmp_path / "fair"), AutoTokenizer.from_pretrained(folder)
    together = model(**tokenizer(TEXTS, padding=True, return_tensors="pt")).latent.detach()
    np.testing.assert_allclose(together, vectors(tmp_path / "fair", 1), atol=1e-4)

    callback = HealthCheckCallback(TEXTS, ["a", "b", "a"], tokenizer)
    seen = callback.embed(AutoModel.from_pretrained(folder), torch.device("cpu"))
    np.testing.assert_allclose(seen, vectors(folder, 1, callback.texts), atol=1e-4)
    assert tokenizer.padding_side == "left"


@pytest.mark.parametrize("kind", [AutoModel, AutoModelForSequenceClassification])
def test_robertas_two_spare_positions_hold_no_token(saved, kind, caplog):
    folder = saved(kind, "roberta", {"model_max_length": int(1e30)}, max_position_embeddings=34, pad_token_id=1)
    assert np.isfinite(vectors(folder, 2, ["the soup was great " * 40, "great"])).all()
    assert "limit of 32 tokens" in caplog.text


@pytest.mark.parametrize("problem", [None, "regression"])
def test_a_head_with_one_output_gives_the_pipelines_score(saved, cli, tmp_path, problem):
    folder = saved(AutoModelForSequenceClassification, "bert", num_labels=1, problem_type=problem)
    (tmp_path / "in.txt").write_text(TEXTS[0])
    (usual,) = pipeline("text-classification", folder)(TEXTS[0])
    assert float(cli("predict", folder, tmp_path / "in.txt").out) == pytest.approx(usual["score"], abs=1e-5)
    row = json.loads(cli("predict", folder, tmp_path / "in.txt", "--probabilities").out)
    assert row["probabilities"] == {usual["label"]: pytest.approx(usual["score"], abs=1e-5)}


@pytest.fixture
def encoder(tmp_path, bert_folder):
    def save(mode="mean", include_prompt=True, **prompts):
        modules = [Transformer(str(bert_folder)), Pooling(16, mode, include_prompt)]
        model = SentenceTransformer(modules=modules, device="cpu", **prompts)
        model.save(str(tmp_path / "encoder"), create_model_card=False)
        return model

    return save


@pytest.mark.long
@pytest.mark.parametrize(
    ("mode", "include_prompt"),
    [("cls", True), ("lasttoken", True), (("max", "weightedmean", "mean_sqrt_len_tokens", "mean"), False)],
)
def test_a_fair_model_reads_its_backbone_as_sentence_transformers_does(
    encoder, train_fair, tmp_path, mode, include_prompt
):
    original = encoder(mode, include_prompt, prompts={"ask": "my boss said "}, default_prompt_name="ask")
    assert train_fair(tmp_path / "encoder").status == 0
    model, texts = AutoModel.from_pretrained(tmp_path / "fair"), [TEXTS[0], TEXTS[2]]
    inputs = AutoTokenizer.from_pretrained(tmp_path / "fair")(texts, padding=True, return_tensors="pt")
    features = features_of(model.backbone, inputs["input_ids"], inputs["attention_mask"], model.config)
    np.testing.assert_allclose(features, original.encode(texts), atol=1e-5)


def test_a_run_from_before_pooling_was_read_resumes_with_the_mean(encoder, train_fair, tmp_path):
    encoder("mean")
    assert train_fair(tmp_path / "encoder", "--save_steps", 2).status == 0
    finished = weights_of(tmp_path / "fair")
    shutil.rmtree(tmp_path / "fair/checkpoint-4")
    for record in (tmp_path / "fair").rglob(".hf-disentangle-files.json"):  # that release kept none
        record.unlink()
    for path in (tmp_path / "fair").rglob("config.json"):
        new = ("pooling", "prompt", "unpooled_tokens", "backbone_revision", "backbone_fingerprint")
        path.write_text(
            json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key not in new})
        )
    encoder("cls")
    assert train_fair(tmp_path / "encoder", "--resume_from_checkpoint", "true").status == 0
    assert same_weights(weights_of(tmp_path / "fair"), finished)


def test_a_prompt_is_a_name_or_a_text(encoder, cli, tmp_path, caplog):
    original, folder = encoder(prompts={"query": "my boss said "}), tmp_path / "encoder"
    np.testing.assert_allclose(vectors(folder, 2), original.encode(TEXTS), atol=1e-5)
    assert "--prompt query" in caplog.text
    np.testing.assert_allclose(
        vectors(folder, 2, prompt="query"), original.encode(TEXTS, prompt_name="query"), atol=1e-5
    )
    (tmp_path / "in.txt").write_text(TEXTS[0])
    assert cli("embed", folder, tmp_path / "in.txt", "--prompt", "today ", "--output", tmp_path / "z.npy").status == 0
    np.testing.assert_allclose(np.load(tmp_path / "z.npy"), original.encode([f"today {TEXTS[0]}"]), atol=1e-5)


@pytest.mark.long
@pytest.mark.parametrize("tuning", ["frozen", "lora"])
def test_a_saved_model_refuses_a_backbone_with_other_weights(train_fair, cli, tokenizer, tmp_path, tuning):
    backbone, folder = tiny_bert(vocab_size=len(tokenizer)).bert, tmp_path / "backbone"
    backbone.pooler = None  # as in many on the Hub, so that each load draws one at random
    for part in (backbone, tokenizer):
        part.save_pretrained(folder)
    assert train_fair(folder, "--tuning", tuning).status == 0
    (tmp_path / "in.txt").write_text(TEXTS[0])
    predict = ("predict", tmp_path / "fair", tmp_path / "in.txt")

    shutil.rmtree(folder)
    missing = cli(*predict)
    assert missing.status == 2 and f"backbone {folder} cannot be loaded" in missing.err
    backbone.save_pretrained(folder, max_shard_size="20KB")
    assert cli(*predict).status == 0
    assert AutoModel.from_pretrained(tmp_path / "fair", dtype=torch.bfloat16).backbone.dtype == torch.bfloat16
    backbone.encoder.layer[0].output.dense.weight.data[0, 0] += 1e-4
    backbone.save_pretrained(folder, max_shard_size="20KB")
    changed = cli(*predict)
    assert changed.status == 2 and "not those that it was trained on" in changed.err


def test_a_model_with_a_local_backbone_is_not_pushed(train_fair, cli, bert_folder, tmp_path):
    refused = train_fair(bert_folder, "--push_to_hub", "--hub_token", "dummy")
    assert refused.status == 2 and "nobody else has" in refused.err and not (tmp_path / "fair").exists()
    assert train_fair(bert_folder).status == 0
    assert "nobody else has" in cli("push", tmp_path / "fair").err


def test_activation_checkpointing_trains_a_whole_backbone_alike_and_is_refused_elsewhere(
    train_fair, bert_folder, tmp_path
):
    is_renamed = "activation_checkpointing" in TrainingArguments.__dataclass_fields__
    flag = "--activation_checkpointing" if is_renamed else "--gradient_checkpointing"
    refused = train_fair(bert_folder, flag)
    assert refused.status == 2 and "--tuning full" in refused.err
    for name, flags in (("saving", [flag]), ("plain", [])):
        assert train_fair(bert_folder, "--tuning", "full", "--output_dir", tmp_path / name, *flags).status == 0
    torch.testing.assert_close(weights_of(tmp_path / "saving"), weights_of(tmp_path / "plain"))


def test_a_language_model_stored_in_float16_is_tuned_in_float32(tokenizer, tmp_path):
    for part in (tiny_gpt2(len(tokenizer)).half(), tokenizer):
        part.save_pretrained(tmp_path)
    model = FluencyModel(str(tmp_path), "cpu")
    before = model.log_perplexity(TEXTS)
    model.fine_tune(TEXTS, 3)
    assert model.log_perplexity(TEXTS) < before
