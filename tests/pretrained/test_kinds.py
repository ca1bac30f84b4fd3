"""Each kind of model is told from the others, and a command that cannot run it says what it is."""

import json
import shutil

import pytest
import transformers
from peft import LoraConfig, get_peft_model
from sentence_transformers import CrossEncoder, MultiVectorEncoder, SentenceTransformer, SparseEncoder
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

from hf_disentangle import UsageError
from hf_disentangle.jobs.blind.pretrained_model import load_pretrained_model
from hf_disentangle.pretrained import kinds
from hf_disentangle.pretrained.bottleneck import add_bottleneck, save_bottleneck
from hf_disentangle.pretrained.embedding import load_model
from hf_disentangle.pretrained.kinds import kind_of

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "she", "he", "cooks", "flies", "[unused0]", "[unused1]"]
SIZES = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
NLI = {"id2label": {0: "contradiction", 1: "ENTAILMENT"}, "label2id": {"contradiction": 0, "ENTAILMENT": 1}}
NETWORKS = {
    "bare": ("BertModel", {}, "dense"),
    "pretrained": ("BertForMaskedLM", {}, "dense"),
    "topics": ("BertForSequenceClassification", {}, "classifier"),
    "stars": ("BertForSequenceClassification", {"num_labels": 1, "problem_type": "regression"}, "classifier"),
    "reward": ("BertForSequenceClassification", {"num_labels": 1}, "scorer"),
    "marked": ("BertForSequenceClassification", {"num_labels": 1, "sentence_transformers": {}}, "reranker"),
    "nli": ("BertForSequenceClassification", NLI, "zero_shot"),
    "chat": ("LlamaForCausalLM", {}, "generator"),
    "tagger": ("BertForTokenClassification", {}, "other"),
}
WRAPPED = {
    "pooled_chat": (SentenceTransformer, "chat", "dense"),
    "terms": (SparseEncoder, "pretrained", "sparse"),
    "tokens": (MultiVectorEncoder, "bare", "late_interaction"),
    "cross": (CrossEncoder, "reward", "reranker"),
    "cross_nli": (CrossEncoder, "nli", "zero_shot"),
    "cross_topics": (CrossEncoder, "topics", "other"),
}


def tokenizer():
    return transformers.BertTokenizer({word: row for row, word in enumerate(WORDS)})


def network(name):
    architecture, settings, _ = NETWORKS[name]
    model_class = getattr(transformers, architecture)
    return model_class(model_class.config_class(vocab_size=len(WORDS), **SIZES, **settings))


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    for name in NETWORKS:
        for part in (network(name), tokenizer()):
            part.save_pretrained(folder / name)
    for name, (library_class, source, _) in WRAPPED.items():
        library_class(str(folder / source), device="cpu").save(str(folder / name), create_model_card=False)
    head = Dense(8, 1, activation_function=None, module_output_name="scores")
    modular = CrossEncoder(modules=[Transformer(str(folder / "bare")), Pooling(8, "cls"), head], device="cpu")
    modular.save(str(folder / "modular"), create_model_card=False)
    return folder


@pytest.mark.parametrize("name", [*NETWORKS, *WRAPPED])
def test_a_folder_and_the_loaded_model_are_of_one_kind(zoo, name):
    expected = (NETWORKS | WRAPPED)[name][-1]
    assert kind_of(zoo / name).name == expected
    loaded = WRAPPED[name][0](str(zoo / name), device="cpu") if name in WRAPPED else (network(name), tokenizer())
    assert kind_of(loaded).name == ("other" if name == "pretrained" else expected)


def test_pipelines_and_functions(zoo):
    tasks = {"nli": "zero-shot-classification", "topics": "text-classification", "chat": "text-generation"}
    for name, task in tasks.items():
        assert kind_of(transformers.pipeline(task, str(zoo / name))).name == NETWORKS[name][-1]
    assert kind_of(len) is None


@pytest.mark.parametrize(
    ("source", "file", "content", "kind"),
    [
        ("pretrained", "README.md", "---\ntags: [splade]\n---\n", kinds.SPARSE),
        ("pretrained", "README.md", "---\ntags: [\n---\n", kinds.DENSE),
        ("reward", "README.md", "---\npipeline_tag: text-ranking\n---\n", kinds.RERANKER),
        ("bare", "config.json", json.dumps({"architectures": ["HF_ColBERT"]}), kinds.LATE_INTERACTION),
        ("tokens", "config_sentence_transformers.json", "{}", kinds.LATE_INTERACTION),
        ("terms", "config_sentence_transformers.json", "{}", kinds.SPARSE),
        ("pooled_chat", "model_head.pkl", "", kinds.SETFIT),
    ],
)
def test_folders_as_other_libraries_publish_them(zoo, tmp_path, source, file, content, kind):
    (shutil.copytree(zoo / source, tmp_path / "model") / file).write_text(content)
    assert kind_of(tmp_path / "model") is kind


def test_an_adapter_is_of_the_kind_that_it_was_trained_as(zoo, tmp_path):
    chat = transformers.AutoModelForCausalLM.from_pretrained(zoo / "chat")
    get_peft_model(chat, LoraConfig(task_type="CAUSAL_LM")).save_pretrained(tmp_path / "chat")
    topics = transformers.AutoModelForSequenceClassification.from_pretrained(zoo / "chat", num_labels=3)
    get_peft_model(topics, LoraConfig(task_type="SEQ_CLS")).save_pretrained(tmp_path / "topics")
    assert (kind_of(tmp_path / "chat"), kind_of(tmp_path / "topics")) == (kinds.GENERATOR, kinds.CLASSIFIER)


def test_each_loads_as_its_users_load_it(zoo):
    for name, library_class in {"terms": SparseEncoder, "modular": CrossEncoder, "bare": SentenceTransformer}.items():
        assert type(load_model(str(zoo / name), kind_of(zoo / name))) is library_class


@pytest.mark.parametrize(
    ("name", "title"),
    {
        "terms": "a sparse encoder",
        "tokens": "a late-interaction encoder",
        "marked": "a reranker",
        "modular": "a reranker",
        "nli": "a zero-shot classifier",
        "chat": "a text generator",
        "tagger": "BertForTokenClassification",
    }.items(),
)
def test_commands_refuse_by_name_what_they_cannot_run(zoo, cli, reviews_csv, tmp_path, name, title):
    data = ["--dataset", reviews_csv, "--attribute_column", "topic", "--output_dir", tmp_path / "out"]
    for command in (
        ["embed", zoo / name, reviews_csv, "--output", tmp_path / "z.npy"],
        ["predict", zoo / name, reviews_csv],
        ["audit", zoo / name, *data],
        ["train-eraser", zoo / name, *data],
    ):
        done = cli(*command)
        assert done.status == 2 and title in done.err, command
    assert not (tmp_path / "z.npy").exists()


def test_the_uncleaned_vector_never_stands_in_for_a_lost_bottleneck(zoo, cli, reviews_csv, tmp_path):
    folder, other = shutil.copytree(zoo / "topics", tmp_path / "model"), network("topics")
    add_bottleneck(other, 2)
    save_bottleneck(other, folder)
    refused = cli("embed", folder, reviews_csv, "--output", tmp_path / "z.npy")
    assert refused.status == 2 and "from other weights" in refused.err
    assert cli("predict", folder, reviews_csv).status == 0


@pytest.mark.parametrize(
    ("name", "title"), {"chat": "text generator", "terms": "sparse encoder", "modular": "reranker made of"}.items()
)
def test_blinding_refuses_by_name_what_it_would_damage(zoo, name, title):
    with pytest.raises(UsageError, match=title):
        load_pretrained_model(str(zoo / name))
