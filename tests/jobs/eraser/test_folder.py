"""An eraser that is saved with its encoder: every way of loading it erases, or fails."""

import json
import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer, __version__
from sentence_transformers.sentence_transformer.modules import Normalize, Router, StaticEmbedding
from tokenizers import Tokenizer
from transformers import AutoModel, pipeline

from hf_disentangle import Eraser, UsageError
from hf_disentangle.erasure.fingerprints import fitted_mask
from hf_disentangle.pretrained.embedding import load_embedder

from ...helpers import ROOT, results_in
from .conftest import MARKUP, WORDS, people, save_bert, save_encoder, tower

NEW = people(400, seed=1)
TEXTS, GENDER = [row["text"] for row in NEW], np.array([row["gender"] == "she" for row in NEW])
RELEASED, OLD_FOLDER = ROOT / "model_cards/minilm-gender-erased", ROOT / "tests/stored/eraser_v1_encoder"
TRIED = ".".join(__version__.split(".")[:2])


def modules_of(folder):
    return [module["type"] for module in json.loads((folder / "modules.json").read_text())]


def test_built_in_modules_give_what_was_fitted_by_every_method_with_the_pooling_and_prompt(
    eraser_run, prompted, cli, tmp_path
):
    assert all(name.startswith("sentence_transformers.") for name in modules_of(eraser_run))
    assert not list(eraser_run.rglob("*.py"))
    assert f"checked with sentence-transformers {TRIED}" in (eraser_run / "README.md").read_text()
    model = SentenceTransformer(str(eraser_run))
    np.save(tmp_path / "z.npy", SentenceTransformer(str(prompted)).encode(TEXTS[:3], prompt_name="query"))
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS[:3]))
    for source in ("z.npy", "texts.txt"):
        assert cli("embed", eraser_run, tmp_path / source, "--output", tmp_path / "out.npy").status == 0
        for encode in (model.encode, model.encode_query, model.encode_document):
            assert np.load(tmp_path / "out.npy") == pytest.approx(encode(TEXTS[:3]), abs=1e-4)


def test_loaders_that_would_skip_the_eraser_fail(eraser_run, reviews_csv, cli, tmp_path):
    halved = shutil.copytree(eraser_run, tmp_path / "halved", ignore=shutil.ignore_patterns("modules.json"))
    (model := SentenceTransformer(str(eraser_run))).save(copy := str(tmp_path / "copy"), create_model_card=False)
    assert SentenceTransformer(copy).encode_query(TEXTS[:3]) == pytest.approx(model.encode(TEXTS[:3]), abs=1e-6)
    for load in (AutoModel.from_pretrained, lambda name: pipeline("feature-extraction", name), SentenceTransformer):
        for folder in [halved] if load is SentenceTransformer else [eraser_run, copy]:
            with pytest.raises((OSError, ValueError), match=r"config\.json"):
                load(str(folder))
    assert [path.name for path in eraser_run.glob("*.safetensors")] == ["eraser.safetensors"]
    columns = ["--dataset", reviews_csv, "--label_column", "topic", "--attribute_column", "sentiment"]
    for folder in (eraser_run, OLD_FOLDER):
        refused = cli("train-fair", "--backbone", folder, *columns, "--output_dir", tmp_path / folder.name)
        assert refused.status == 2 and "is an eraser" in refused.err


@pytest.mark.parametrize(
    "lost", ["document_0_Transformer/tokenizer.json", "1_Pooling/config.json", "3_Dense/model.safetensors"]
)
def test_a_folder_that_lacks_a_file_gets_one_message(eraser_run, tmp_path, lost):
    (shutil.copytree(eraser_run, tmp_path / "run") / lost).unlink()
    with pytest.raises(UsageError):
        load_embedder(str(tmp_path / "run"))


def test_the_folder_holds_no_text_and_no_test_of_membership_yet_its_rows_are_known_here(eraser_run, tmp_path):
    files = [path for path in eraser_run.rglob("*") if path.is_file()]
    assert not [path for path in files if b"alert(1)" in path.read_bytes() or path.suffix == ".npy"]
    card = (eraser_run / "README.md").read_text()
    assert str(eraser_run.parent) not in card and "encoder at sha256:" in card and "rows.jsonl" in card
    moved = shutil.copytree(eraser_run, tmp_path / "moved")
    assert fitted_mask([row["text"] for row in people(400)], moved).sum() == results_in(eraser_run)["fit_rows"]
    assert not fitted_mask(TEXTS, moved).any()


@pytest.mark.long
def test_quotes_reach_only_the_terminal_and_the_local_report_and_stay_text(erase, tmp_path):
    save_encoder(tmp_path, truncate_dim=12)
    assert MARKUP in erase("--quotes", "--method", "leace").out
    page = (tmp_path / "run/report.html").read_text()
    assert "Nearest texts" in page and "&lt;script&gt;" in page and MARKUP not in page
    others = [path for path in (tmp_path / "run").rglob("*") if path.is_file() and path.name != "report.html"]
    assert not [path for path in others if b"alert(1)" in path.read_bytes()]

    short = SentenceTransformer(str(tmp_path / "encoder")).encode(TEXTS[:3])
    erased = Eraser.from_pretrained(tmp_path / "run").transform(short)
    assert short.shape[1] == 12 and SentenceTransformer(str(tmp_path / "run")).encode(TEXTS[:3]) == pytest.approx(
        erased, abs=1e-4
    )


@pytest.mark.long
@pytest.mark.parametrize("routed", [True, False])
def test_queries_and_documents_are_both_erased_and_audited(erase, tmp_path, routed):
    router = [Router.for_query_document(tower(tmp_path, 0), tower(tmp_path, 1))] if routed else None
    prompts = {} if routed else {"query": "query : ", "document": "passage : ", "other": "w1 "}
    before = save_encoder(tmp_path, router, prompts=prompts)
    assert erase("--method", "leace").status == 0
    after, sides = SentenceTransformer(str(tmp_path / "run")), results_in(tmp_path / "run")["after"]["sides"]
    assert sides.keys() == ({"documents", "queries"} if routed else {"documents", "queries", "plain"})
    assert "other" not in after.prompts

    def gap(z):
        return np.linalg.norm(z[GENDER].mean(0) - z[~GENDER].mean(0)) / np.linalg.norm(z.std(0))

    for method in ("encode_query", "encode_document", "encode"):
        assert gap(getattr(after, method)(TEXTS)) < gap(getattr(before, method)(TEXTS)) / 3


def test_a_model_that_ranks_by_length_too_is_refused(erase, tmp_path):
    save_encoder(tmp_path, similarity_fn_name="dot")
    refused = erase("--no_audit")
    assert refused.status == 2 and "ranks by dot" in refused.err
    save_encoder(tmp_path, [*tower(tmp_path), Normalize()], similarity_fn_name="dot")
    assert erase("--no_audit", "--steps", 1).status == 0


def test_a_static_encoder_that_gives_zeros_for_unknown_words_is_saved(erase, tmp_path):
    tokenizer = Tokenizer.from_file(str(save_bert(tmp_path / "bert") / "tokenizer.json"))
    weights = np.random.default_rng(0).normal(size=(len(WORDS), 16)).astype(np.float32)
    weights[WORDS.index("[UNK]")] = 0
    z = save_encoder(tmp_path, [StaticEmbedding(tokenizer, weights)]).encode(TEXTS[:3])
    assert "at most the width" in erase("--no_audit", "--truncate_dim", 17).err
    assert erase("--no_audit", "--steps", 1).status == 0
    erased = Eraser.from_pretrained(tmp_path / "run").transform(z)
    assert SentenceTransformer(str(tmp_path / "run")).encode(TEXTS[:3]) == pytest.approx(erased, abs=1e-4)


def test_a_second_eraser_can_follow_the_first(eraser_run, erase, tmp_path):
    first = SentenceTransformer(str(shutil.copytree(eraser_run, tmp_path / "encoder"))).encode(TEXTS[:3])
    assert erase("--no_audit", "--method", "projection").status == 0
    erased = Eraser.from_pretrained(tmp_path / "run").transform(first)
    assert SentenceTransformer(str(tmp_path / "run")).encode_query(TEXTS[:3]) == pytest.approx(erased, abs=1e-4)


def test_a_folder_of_the_first_release_loads_and_export_converts_it(cli, tmp_path):
    expected = json.loads((OLD_FOLDER / "expected.json").read_text())
    assert cli("export", OLD_FOLDER, "--output_dir", tmp_path).status == 0
    new = SentenceTransformer(str(tmp_path))
    for encode in (SentenceTransformer(str(OLD_FOLDER)).encode, new.encode, new.encode_query):
        assert encode(expected["texts"]) == pytest.approx(np.array(expected["erased"]), abs=1e-5)
    with pytest.raises((OSError, ValueError)):
        AutoModel.from_pretrained(tmp_path)
    assert not (tmp_path / "fitted_rows.npy").exists() and fitted_mask(expected["fitted"], tmp_path).all()
    card = (tmp_path / "README.md").read_text()
    assert card.startswith((OLD_FOLDER / "README.md").read_text().rstrip()) and f"checked with {TRIED}" in card
    assert cli("export", OLD_FOLDER, "--output_dir", tmp_path).status == 2


def test_the_released_eraser_holds_no_record_of_its_rows_and_only_links_to_its_encoder():
    assert not {path.suffix for path in RELEASED.rglob("*")} & {".npy", ".html"}
    link = json.loads((RELEASED / "adapter_config.json").read_text())  # an old peft refuses newer settings
    assert link.keys() == {"base_model_name_or_path", "peft_type", "r", "revision", "target_modules"}


@pytest.mark.hub
def test_the_released_eraser_hides_a_swap_of_gender_and_is_pinned():
    texts = [who + " joined the orchestra as its first cellist." for who in ("He", "She")] + ["He sold his farm."]
    before = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
    after = SentenceTransformer(str(RELEASED)).encode(texts)
    assert 1 - after[0] @ after[1] < (1 - before[0] @ before[1]) / 2 and after[0] @ after[2] < 0.4
    assert after == pytest.approx(Eraser.from_pretrained(RELEASED).transform(before), abs=1e-4)
    assert all(name.startswith("sentence_transformers.models.") for name in modules_of(RELEASED))
    assert len(json.loads((RELEASED / "adapter_config.json").read_text())["revision"]) == 40
    for load in (AutoModel.from_pretrained, lambda name: pipeline("feature-extraction", name)):
        with pytest.raises((OSError, ValueError), match="adapter_model"):
            load(str(RELEASED))
