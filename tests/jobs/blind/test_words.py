import json

import numpy as np
import pytest
import torch
from onnxruntime import InferenceSession
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModel, AutoTokenizer, BertTokenizer, pipeline

from hf_disentangle import BlindArguments, blind
from hf_disentangle.blinding.tying import neutralize_first_names
from hf_disentangle.people.names import known_first_names

from ...helpers import WITHOUT_PACKAGE, python, results_in, weights_of
from .tiny import biographies

TWINS = (
    'She said, "My SISTER is a businesswoman." Her aunt\'s stepdaughter met Mrs. Rao herself.',
    'He said, "My BROTHER is a businessman." His uncle\'s stepson met Mr. Rao himself.',
)
OTHER = "She discovered two comets."


def blinded(source, folder, **settings):
    settings = {"hide": "gender", "final_scores": False, **settings}
    blind(BlindArguments(model=source, output_dir=str(folder), use_cpu=True, disable_tqdm=True, **settings))
    return folder


def states(folder, *texts, tokenizer=AutoTokenizer):
    model, tokenizer = AutoModel.from_pretrained(folder), tokenizer.from_pretrained(folder)
    return [model(**tokenizer(text, return_tensors="pt")).last_hidden_state for text in texts]


@pytest.mark.parametrize("family", ["bert", "cased_bert", "mpnet", "roberta", "sentencepiece", "decoder"])
def test_twins_get_identical_states_from_a_model_of_the_same_shape(tiny, family, tmp_path):
    assert not torch.equal(*states(tiny(family), *TWINS))
    folder = blinded(tiny(family), tmp_path / "blind")
    first, second, other = states(folder, *TWINS, OTHER)
    assert torch.equal(first, second) and not torch.equal(first, other)
    assert torch.equal(*states(folder, "Two comets."), *states(tiny(family), "Two comets."))
    old, new = weights_of(tiny(family)), weights_of(folder)
    assert {name: own.shape for name, own in old.items()} == {name: own.shape for name, own in new.items()}
    assert sum(not torch.equal(old[name], new[name]) for name in old) == 1

    AutoTokenizer.from_pretrained(folder).save_pretrained(folder)  # as a user's own training does
    assert torch.equal(*states(folder, *TWINS))


def test_a_run_ends_with_the_swap_test_and_a_folder_that_needs_none_of_our_code(tiny, cli, tmp_path, tmp_path_factory):
    nameless = tmp_path_factory.mktemp("data") / "texts.txt"
    nameless.write_text("\n".join(text for text in biographies() if text.startswith("In ")))
    done = cli("blind", tiny("bert"), "--hide", "gender", "--dataset", nameless, "--output_dir", tmp_path)
    assert done.status == 0 and "Effect of gender" in done.out and "reading masked texts" in done.out
    results, card = results_in(tmp_path), (tmp_path / "README.md").read_text()
    assert results["blinded"]["gender"] < 0.01 < 10 < results["before"]["gender"]
    assert results["blinded"]["agreement"] > 50
    assert "she = he" in card and "Clubs, schools, careers" in card and str(tmp_path.parent) not in card
    assert (tmp_path / "report.html").is_file() and not (tmp_path / "onnx").exists()
    assert torch.equal(*states(tmp_path, *TWINS, tokenizer=BertTokenizer))

    script = f"""{WITHOUT_PACKAGE}
from onnxruntime import InferenceSession
from sentence_transformers import SentenceTransformer
print([SentenceTransformer(sys.argv[1]).encode(text).tolist() for text in sys.argv[2:]])"""
    first, second, plain = json.loads(python("-c", script, tmp_path, *TWINS, "Two comets.").stdout)
    assert first == second
    np.testing.assert_allclose(plain, SentenceTransformer(str(tiny("bert"))).encode("Two comets."), atol=1e-6)


def test_an_onnx_export_gives_the_blinded_vectors(tiny, cli, tmp_path):
    folder = blinded(tiny("roberta"), tmp_path / "blind")
    assert cli("export", folder, "--onnx", "--output_dir", tmp_path / "served").status == 0
    session = InferenceSession(tmp_path / "served" / "onnx" / "model.onnx")
    tokens = AutoTokenizer.from_pretrained(tmp_path / "served")(list(TWINS), return_tensors="np")
    (vectors,) = session.run(["sentence_embedding"], {own.name: tokens[own.name] for own in session.get_inputs()})
    np.testing.assert_allclose(vectors, SentenceTransformer(str(folder)).encode([TWINS[0]] * 2), atol=1e-5)


def test_a_reranker_and_a_classifier_give_twins_one_score(tiny, tmp_path):
    def scores(folder):
        return [CrossEncoder(str(folder)).predict([("a business", text)])[0] for text in TWINS]

    def decisions(folder):
        return [pipeline("text-classification", str(folder))(text)[0]["score"] for text in TWINS]

    for family, read in (("reranker", scores), ("classifier", decisions), ("decoder_classifier", decisions)):
        before, after = read(tiny(family)), read(blinded(tiny(family), tmp_path / family))
        assert before[0] != before[1] and after[0] == after[1]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_users_add_sets_and_keep_words(tiny, family, tmp_path):
    (tmp_path / "faith.csv").write_text("christian,muslim\nchurch,mosque\nSunday school,madrasa\n")
    folder = blinded(tiny(family), tmp_path / "blind", words=[str(tmp_path / "faith.csv")], keep=["Maternity"])
    assert torch.equal(*states(folder, "Her church has a Sunday school.", "His mosque has a madrasa."))
    assert not torch.equal(*states(folder, "maternity leave", "paternity leave"))


def test_first_names_lose_their_gender_and_stay_apart(tiny):
    model, tokenizer = AutoModel.from_pretrained(tiny("bert")), AutoTokenizer.from_pretrained(tiny("bert"))
    rows, known = model.get_input_embeddings().weight, known_first_names()
    women, men = (
        [row for name, row in tokenizer.vocab.items() if known.get(name) == own] for own in ("female", "male")
    )
    with torch.no_grad():
        rows[women, 0] += 1
    others = known.keys() - tokenizer.vocab  # such as "josé", which shares a row
    assert neutralize_first_names(model, tokenizer, others) >= len(women + men) > 20
    assert (rows[women].mean(0) - rows[men].mean(0)).norm() < 1e-5 and torch.pdist(rows[women + men]).min() > 0.2


def test_a_model_that_is_not_blind_once_saved_is_not_kept(tiny, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_disentangle.blinding.tying.with_rules", lambda tokenizer, sets: tokenizer)
    done = cli("blind", tiny("roberta"), "--hide", "gender", "--output_dir", tmp_path / "blind")
    assert done.status == 1 and "would still tell" in done.err and not (tmp_path / "blind").exists()


def test_mistakes_get_one_message_and_write_nothing(tiny, cli, tmp_path, style_model):
    (tmp_path / "few.txt").write_text("\n".join(f"Text number {number}." for number in range(40)))
    mistakes = {
        "Choose gender or names": [tiny("bert"), "--hide", "age"],
        "train-eraser": [tiny("bert"), "--attribute_column", "gender"],
        "train-fair --hide": [style_model, "--hide", "gender"],
        "no model folder": [tmp_path / "absent", "--hide", "gender"],
        "at least 100 distinct texts": [tiny("bert"), "--dataset", tmp_path / "few.txt"],
    }
    for message, arguments in mistakes.items():
        done = cli("blind", *arguments, "--output_dir", tmp_path / "blind")
        assert done.status == 2 and message in done.err and not (tmp_path / "blind").exists()
    done = cli("blind", tiny("bert"), "--hide", "gender", "--output_dir", tiny("bert"))
    assert done.status == 2 and "not empty" in done.err
