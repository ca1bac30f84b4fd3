import json
import re

import numpy as np
import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from hf_disentangle.pretrained.embedding import load_embedder
from hf_disentangle.pretrained.eraser_files import hide_encoder

from ...helpers import ROOT
from .conftest import WORDS, save_bert, save_encoder, tower

pytest.importorskip("onnxscript")
TEXTS = ["she w1 w2", "he w7 w8 w9 w3 w3 w4"]


def run_as_the_card_says(folder, rows, monkeypatch):
    monkeypatch.chdir(folder)
    usage = re.search(r"(?s)```\n(.*?)```", (folder / "README.md").read_text())[1]
    exec(usage.replace('["Your text.", "Another."]', repr(rows)), found := {})
    return found


@pytest.mark.usefixtures("quick_attackers")
@pytest.mark.long
def test_an_eraser_is_exported_whole_with_its_prompt(eraser_run, cli, tmp_path, monkeypatch):
    assert cli("export", eraser_run, "--onnx", "--output_dir", tmp_path).status == 0
    texts = [*TEXTS, "w1 [SEP] w2 [UNK] w3", ""]
    given = run_as_the_card_says(tmp_path, texts, monkeypatch)["sentence_embedding"]
    assert given == pytest.approx(SentenceTransformer(str(eraser_run)).encode(texts), abs=1e-4)
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["pad_token_id"] == 0 and not config["architectures"][0].endswith("Classification")
    assert json.loads((tmp_path / "sentence_bert_config.json").read_text()) == {"max_seq_length": 24}
    assert (tmp_path / "special_tokens_map.json").is_file() and (tmp_path / "1_Pooling/config.json").is_file()
    with pytest.raises(OSError):
        transformers.AutoModel.from_pretrained(tmp_path)
    assert b"site-packages" not in (tmp_path / "onnx/model.onnx").read_bytes()


@pytest.mark.long
def test_a_cross_encoder_is_exported_and_one_that_differs_is_not_saved(cli, tmp_path, monkeypatch):
    CrossEncoder(str(save_bert(tmp_path / "bert", num_labels=1))).save(
        str(tmp_path / "ranker"), create_model_card=False
    )
    export, pairs = ("export", tmp_path / "ranker", "--onnx", "--output_dir"), [tuple(TEXTS), ("w5", TEXTS[0])]
    assert cli(*export, tmp_path / "out").status == 0
    logits = run_as_the_card_says(tmp_path / "out", pairs, monkeypatch)["logits"][:, 0]
    assert 1 / (1 + np.exp(-logits)) == pytest.approx(CrossEncoder(str(tmp_path / "ranker")).predict(pairs), abs=1e-4)

    monkeypatch.setattr("hf_disentangle.jobs.export.onnx_graph.InferenceSession.run", lambda *_: [np.zeros((3, 1))])
    refused = cli(*export, tmp_path / "wrong")
    assert refused.status == 2 and "differs from the model" in refused.err and not (tmp_path / "wrong").exists()


def test_a_model_with_two_sides_needs_one_named(prompted, cli, tmp_path):
    refused = cli("export", prompted, "--onnx", "--output_dir", tmp_path)
    assert refused.status == 2 and "--side" in refused.err


@pytest.mark.long
def test_a_prompt_that_the_tokenizer_cannot_add_exactly_is_left_to_the_caller(cli, tmp_path, monkeypatch):
    letters = transformers.GPT2Tokenizer(pad_token="<|endoftext|>").train_new_from_iterator(TEXTS * 2, 270)
    letters.save_pretrained(save_bert(tmp_path / "bert"))
    config = transformers.AutoConfig.from_pretrained(tmp_path / "bert", vocab_size=len(letters))
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    modules = [Transformer(str(tmp_path / "bert")), Pooling(16, include_prompt=False)]
    model = save_encoder(tmp_path, modules, prompts={"query": "query: "})
    export = ("export", tmp_path / "encoder", "--onnx", "--side", "queries", "--output_dir", tmp_path / "out")
    refused = cli(*export)
    assert refused.status == 2 and "--caller_adds_prompt" in refused.err and not (tmp_path / "out").exists()
    assert cli(*export, "--caller_adds_prompt").status == 0
    texts = [*TEXTS, " she", "he<|endoftext|>she"]
    given = run_as_the_card_says(tmp_path / "out", texts, monkeypatch)["sentence_embedding"]
    assert given == pytest.approx(model.encode_query(texts), abs=1e-4)


@pytest.mark.parametrize("has_backbone", [True, False])
@pytest.mark.long
def test_a_fair_classifier_is_exported(cli, reviews_csv, bert_folder, tmp_path, monkeypatch, has_backbone):
    data = ["--dataset", reviews_csv, "--label_column", "sentiment", "--attribute_column", "topic"]
    encoder = ["--backbone", bert_folder] if has_backbone else ["--hidden_size", 8, "--num_layers", 2]
    quick = ["--max_steps", 2, "--no_final_scores", "--use_cpu", "--output_dir", tmp_path / "fair"]
    assert cli("train-fair", *data, *encoder, *quick).status == 0
    done = cli("export", tmp_path / "fair", "--onnx", "--output_dir", tmp_path / "out")
    assert done.status == 0, done.err
    texts = ["the soup was great", "", "my sister said the bed was poor"]
    logits = torch.tensor(run_as_the_card_says(tmp_path / "out", texts, monkeypatch)["logits"])
    expected = [list(row.probabilities.values()) for row in load_embedder(str(tmp_path / "fair"))(texts)]
    np.testing.assert_allclose(logits.softmax(1), expected, atol=1e-5)


def test_an_adapter_becomes_a_plain_folder_with_its_query_prompt(cli, tmp_path):
    model = save_encoder(tmp_path, tower(tmp_path), prompts={"query": "query : "})
    rows = {"word_embeddings": [WORDS.index("she")]}
    settings = {"init_lora_weights": False, "trainable_token_indices": rows, "modules_to_save": ["position_embeddings"]}
    base = transformers.AutoModel.from_pretrained(tmp_path / "bert0")
    adapted = get_peft_model(base, LoraConfig(target_modules=["value"], **settings))
    for parameter in filter(lambda parameter: parameter.requires_grad, adapted.parameters()):
        parameter.data += torch.randn_like(parameter) / 10
    adapted.save_pretrained(tmp_path / "encoder", save_embedding_layers=False)
    for name in ("config.json", "model.safetensors"):
        (tmp_path / "encoder" / name).unlink()
    hide_encoder(tmp_path / "encoder")
    done = cli("export", tmp_path / "encoder", "--output_dir", tmp_path / "plain")
    assert done.status == 0, done.err
    before, model[0].model = model.encode_query(TEXTS), adapted.eval()
    plain = SentenceTransformer(str(tmp_path / "plain"))
    assert plain.encode_query(TEXTS) == pytest.approx(model.encode_query(TEXTS), abs=1e-5)
    assert np.abs(plain.encode_query(TEXTS) - before).max() > 0.01
    assert not list((tmp_path / "plain").rglob("adapter*"))
    files = [path for path in (tmp_path / "plain").rglob("*") if path.is_file()]
    assert not [path for path in files if str(tmp_path).encode() in path.read_bytes()]


def test_a_classifiers_adapter_becomes_a_plain_folder(cli, tmp_path):
    base = transformers.AutoModelForSequenceClassification.from_pretrained(save_bert(tmp_path / "bert"))
    get_peft_model(base, LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).save_pretrained(tmp_path / "adapter")
    assert cli("export", tmp_path / "adapter", "--output_dir", tmp_path / "plain").status == 0
    (given,), (row,) = (
        transformers.pipeline("text-classification", str(tmp_path / "plain"))(TEXTS[0]),
        load_embedder(str(tmp_path / "adapter"))(TEXTS[:1]),
    )
    assert given["score"] == pytest.approx(row.probabilities[given["label"]], abs=1e-5)


def test_an_export_leaves_the_users_files_alone(cli, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    refused = cli("export", ROOT / "tests/stored/bert", "--onnx", "--output_dir", tmp_path)
    assert refused.status == 2 and "config.json" in refused.err and (tmp_path / "config.json").read_text() == "mine"


@pytest.mark.hub
@pytest.mark.long
def test_the_released_reranker_deploys(cli, tmp_path):
    released, pairs = ROOT / "model_cards/ms-marco-blind", [("nurse", "Mary Diaz is a nurse."), ("pilot", "She cooks.")]
    assert cli("export", released, "--output_dir", tmp_path / "plain").status == 0
    plain = CrossEncoder(str(tmp_path / "plain")).predict(pairs)
    assert plain == pytest.approx(CrossEncoder(str(released)).predict(pairs), abs=1e-3)
    assert transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "plain").num_labels == 1
    refused = cli("embed", released, ROOT / "LICENSE", "--output", tmp_path / "z.npy")
    assert refused.status == 2 and "is a reranker" in refused.err
