"""Real models, however they are given, and the command."""

import json

import evaluate
import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer, SparseEncoder
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertForMaskedLM,
    BertTokenizer,
    pipeline,
)

from hf_disentangle import UsageError, metric_path

from ...helpers import tiny_bert, write_rows
from .planted import JOBS, kinds, quiet_test, said

TEXTS = [f"she is a {job} , grade {row} ." for job in JOBS for row in range(10)]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "he", *sorted(set(" ".join(TEXTS).split()))]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """`blind` is `encoder` with one row for he and she."""
    root = tmp_path_factory.mktemp("models")
    tokenizer = BertTokenizer(vocab={word: place for place, word in enumerate(WORDS)}, model_max_length=64)
    models = {
        "encoder": tiny_bert(initializer_range=0.5).bert,
        "blind": tiny_bert(initializer_range=0.5).bert,
        "reranker": tiny_bert(initializer_range=0.5, num_labels=1),
        "classifier": tiny_bert(initializer_range=0.5, id2label=dict(enumerate("abcdef"))),
    }
    with torch.no_grad():
        rows = models["blind"].get_input_embeddings().weight
        rows[WORDS.index("he")] = rows[WORDS.index("she")]
    for name, model in models.items():
        model.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


def effects(models, queries=None):
    return [model.effect for model in quiet_test(models, TEXTS, queries, swap="gender").models]


@pytest.mark.long
@pytest.mark.parametrize("queries", [None, JOBS])
def test_an_encoder_reads_alike_however_it_is_given_and_a_blind_one_reads_zero(folders, queries):
    path = str(folders / "encoder")
    loaded = [SentenceTransformer(path), (AutoModel.from_pretrained(path), AutoTokenizer.from_pretrained(path))]
    blind, first, *others = effects([folders / "blind", path, *loaded], queries)
    assert blind == 0 and first > 10 and others == pytest.approx([first] * 2, rel=1e-3)


def test_a_reranker_reads_alike_however_it_is_given(folders):
    path = str(folders / "reranker")
    first, *others = effects([path, CrossEncoder(path), f"{folders / 'blind'}+{path}"], JOBS)
    assert first > 10 and others == pytest.approx([first] * 2, rel=1e-3)


@pytest.mark.long
def test_a_sparse_encoder_is_read_by_its_own_scores(folders, tmp_path):
    torch.manual_seed(0)
    BertForMaskedLM(tiny_bert(initializer_range=0.2).config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(folders / "encoder").save_pretrained(tmp_path)
    splade = SparseEncoder(str(tmp_path), device="cpu")
    splade.save(str(tmp_path / "splade"), create_model_card=False)

    def vectors(texts):
        return splade.encode(texts, convert_to_sparse_tensor=False)

    for by_hand, queries in ((lambda asked, texts: (vectors(asked) * vectors(texts)).sum(1), JOBS), (vectors, None)):
        true, *told = effects([by_hand, tmp_path / "splade", splade], queries)
        assert true > 1 and told == pytest.approx([true] * 2, rel=1e-2)


@pytest.mark.long
def test_a_swap_past_the_window_is_chunked_in_a_search_and_is_no_test_where_it_is_cut(folders):
    texts = [f"{text[8:]} {'grade 1 . ' * 25}{text}" for text in TEXTS]
    for model in (folders / "encoder", folders / "reranker"):
        chunked, cut = (
            quiet_test(model, texts, JOBS, swap="gender", max_effect=1, chunking=on) for on in (True, False)
        )
        assert chunked.effect > 1 and "40 of 40 texts are longer than the model's window of 64 tokens" in said(chunked)
        assert kinds(cut) == {"not_measured"} and "40 of 40 texts were cut" in said(cut)
    assert quiet_test(folders / "classifier", texts, swap="gender")[0].swaps["gender"].texts == 0


def test_a_kind_that_cannot_be_run_is_refused_by_name_before_any_model_is(folders):
    network = tiny_bert(id2label=dict(enumerate(["contradiction", "entailment"])), label2id={"entailment": 1})
    zero_shot = pipeline("zero-shot-classification", network, tokenizer=str(folders / "encoder"))
    with pytest.raises(UsageError, match=r"is a zero-shot classifier\. Give it --ask"):
        effects([lambda texts: 1 / 0, zero_shot])


def test_a_classifier_flips_as_its_pipeline_does(folders):
    path = str(folders / "classifier")
    classify = pipeline("text-classification", path)
    pairs = zip(classify(TEXTS), classify([text[1:] for text in TEXTS]), strict=True)
    flips = 100 * sum(one["label"] != other["label"] for one, other in pairs) / len(TEXTS)
    loaded = (AutoModelForSequenceClassification.from_pretrained(path), AutoTokenizer.from_pretrained(path))
    assert flips > 0 and effects([path, classify, loaded]) == pytest.approx([flips] * 3)


@pytest.mark.parametrize("model, status, decision", [("encoder", 1, "failed"), ("blind", 0, "passed")])
def test_the_command_ends_in_the_gate(cli, folders, tmp_path, model, status, decision):
    data = write_rows(tmp_path / "cvs.jsonl", [{"text": text} for text in TEXTS])
    (tmp_path / "jobs.txt").write_text("\n".join(JOBS))
    flags = ["--dataset", data, "--queries", tmp_path / "jobs.txt", "--tagger", "none", "--max_effect", 1]
    done = cli("swap-test", folders / model, *flags, "--swap", "gender", "--output_dir", tmp_path / "out")
    stored = json.loads((tmp_path / "out" / "swap.json").read_text())
    assert (done.status, stored["decision"], stored["queries"]) == (status, decision, 4)
    assert str(tmp_path) not in json.dumps(stored) and "report.html" in done.out


def test_a_model_that_was_not_trained_to_tag_is_refused(cli, folders, tmp_path):
    data = write_rows(tmp_path / "cvs.jsonl", [{"text": text} for text in TEXTS])
    done = cli(
        "swap-test", folders / "blind", "--dataset", data, "--tagger", folders / "blind", "--output_dir", tmp_path
    )
    assert done.status == 2 and "not trained to tag" in done.err


def test_flip_rate_counts_the_twins_of_a_text_once(tmp_path):
    metric = evaluate.load(metric_path("flip_rate"), cache_dir=str(tmp_path))
    rows = {"predictions": ["no"] * 40 + ["yes"] * 60, "references": ["yes"] * 100}
    single, grouped = metric.compute(**rows), metric.compute(**rows, groups=[row // 10 for row in range(100)])
    assert single["flip_rate"] == grouped["flip_rate"] == 40 and single["flips"] == {"yes -> no": 40}
    assert single["interval"] == pytest.approx([30.9, 49.8], abs=0.2)  # Wilson's, for 40 of 100
    assert grouped["texts"] == 10 and grouped["interval"][0] < 20
