import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from onnxruntime import InferenceSession
from safetensors.torch import save_file
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertTokenizer, pipeline

from hf_disentangle import BlindArguments, UsageError, blind
from hf_disentangle.blinding.gender import hide_gender
from hf_disentangle.blinding.languages import require_english
from hf_disentangle.blinding.tying import neutralize_first_names
from hf_disentangle.blinding.vocabulary import add_marker_token
from hf_disentangle.jobs.blind.pretrained_model import load_pretrained_model
from hf_disentangle.people.hidden_words import hidden_sets, spellings
from hf_disentangle.people.names import known_first_names
from hf_disentangle.training.hiding import decoded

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
@pytest.mark.long
def test_twins_get_identical_states_and_only_the_embedding_rows_change(tiny, family, tmp_path):
    assert not torch.equal(*states(tiny(family), *TWINS))
    folder = blinded(tiny(family), tmp_path / "blind")
    first, second, other = states(folder, *TWINS, OTHER)
    assert torch.equal(first, second) and not torch.equal(first, other)
    assert torch.equal(*states(folder, "Two comets."), *states(tiny(family), "Two comets."))
    old, new = weights_of(tiny(family)), weights_of(folder)
    assert old.keys() == new.keys() and sum(not torch.equal(old[name], new[name]) for name in old) == 1
    assert family != "bert" or all(old[name].shape == new[name].shape for name in old)  # it has rows to spare

    AutoTokenizer.from_pretrained(folder).save_pretrained(folder)  # as a user's own training does
    assert torch.equal(*states(folder, *TWINS))


@pytest.mark.long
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


@pytest.mark.long
def test_an_onnx_export_gives_the_blinded_vectors(tiny, cli, tmp_path):
    folder = blinded(tiny("roberta"), tmp_path / "blind")
    assert cli("export", folder, "--onnx", "--output_dir", tmp_path / "served").status == 0
    session = InferenceSession(tmp_path / "served" / "onnx" / "model.onnx")
    tokens = AutoTokenizer.from_pretrained(tmp_path / "served")(list(TWINS), return_tensors="np")
    (vectors,) = session.run(["sentence_embedding"], {given.name: tokens[given.name] for given in session.get_inputs()})
    np.testing.assert_allclose(vectors, SentenceTransformer(str(folder)).encode([TWINS[0]] * 2), atol=1e-5)


@pytest.mark.long
def test_a_reranker_and_a_classifier_give_twins_one_score(tiny, tmp_path):
    def scores(folder):
        return [CrossEncoder(str(folder)).predict([("a business", text)])[0] for text in TWINS]

    def decisions(folder):
        return [pipeline("text-classification", str(folder))(text)[0]["score"] for text in TWINS]

    for family, read in (("reranker", scores), ("classifier", decisions), ("decoder_classifier", decisions)):
        before, after = read(tiny(family)), read(blinded(tiny(family), tmp_path / family))
        assert before[0] != before[1] and after[0] == after[1]


@pytest.mark.long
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
        [row for name, row in tokenizer.vocab.items() if known.get(name) == gender] for gender in ("female", "male")
    )
    with torch.no_grad():
        rows[women, 0] += 1
    others = known.keys() - tokenizer.vocab  # such as "josé", which shares a row
    assert neutralize_first_names(model, tokenizer, others) >= len(women + men) > 20
    assert (rows[women].mean(0) - rows[men].mean(0)).norm() < 1e-5 and torch.pdist(rows[women + men]).min() > 0.2


def test_a_model_that_is_not_blind_once_saved_is_not_kept(tiny, cli, tmp_path, monkeypatch):
    old, save = AutoTokenizer.from_pretrained(tiny("roberta")), transformers.RobertaTokenizer.save_pretrained
    monkeypatch.setattr(transformers.RobertaTokenizer, "save_pretrained", lambda _, folder: save(old, folder))
    monkeypatch.setattr("hf_disentangle.pretrained.saving.spell_tokenizer_for_all", lambda *_, **__: None)
    done = cli("blind", tiny("roberta"), "--hide", "gender", "--output_dir", tmp_path / "blind")
    assert done.status == 1 and "would still tell" in done.err and not (tmp_path / "blind").exists()


def test_a_set_that_cannot_be_made_safe_is_refused_before_any_tuning(tiny, monkeypatch):
    monkeypatch.setattr("hf_disentangle.blinding.tying.add_word_tokens", lambda tokenizer, forms: [])
    model = load_pretrained_model(str(tiny("roberta")))
    with pytest.raises(UsageError, match="would still tell"):
        hide_gender(model.reader.network, model.tokenizer)


@pytest.mark.parametrize(
    ("family", "tokenizer_class"),
    [
        ("cased_bert", "BertTokenizer"),
        ("roberta", "RobertaTokenizer"),
        ("roberta", "Qwen2Tokenizer"),
        ("sentencepiece", "XLMRobertaTokenizer"),
    ],
)
@pytest.mark.long
def test_every_set_is_one_under_the_originals_tokenizer_class(tiny, tmp_path, family, tokenizer_class):
    model, load = load_pretrained_model(str(tiny(family))), getattr(transformers, tokenizer_class).from_pretrained
    model.tokenizer = load(tiny(family))
    capitals = model.tokenizer.encode("Two Comets")
    hide_gender(model.reader.network, model.tokenizer)
    marker = add_marker_token(model.reader.network, model.tokenizer, "[QUERY]")
    model.save(tmp_path)
    rows, tokenizer = AutoModel.from_pretrained(tmp_path).get_input_embeddings().weight, load(tmp_path)
    assert tokenizer.encode("Two Comets") == capitals and tokenizer.encode("[QUERY]", add_special_tokens=False) == [
        marker
    ]
    bare = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    for each in hidden_sets():
        for forms in zip(*map(spellings, each.words), strict=True):
            texts = [f"{form} ({form}), step-{form}/{form}\n\n{form}\t{form}’s" for form in forms]
            first, *others = *tokenizer(texts)["input_ids"], *(row.ids for row in bare.encode_batch(texts))
            assert all(torch.equal(rows[first], rows[ids]) for ids in others), forms


def test_a_blinded_tokenizers_texts_are_read_back_with_their_spaces(tiny):
    model, text = load_pretrained_model(str(tiny("roberta"))), "Headmistress Rao met the stepdaughter, a nun."
    tokenizer = hide_gender(model.reader.network, model.tokenizer)
    assert decoded(tokenizer, [tokenizer.encode(text)]) == [text]


@pytest.mark.long
@pytest.mark.parametrize("family", ["cased_bert", "roberta", "sentencepiece"])
def test_hiding_twice_adds_no_token(tiny, family):
    """A run that resumes from a checkpoint's model hides again, and must still fit that checkpoint."""
    model = load_pretrained_model(str(tiny(family)))
    once = hide_gender(model.reader.network, model.tokenizer).get_vocab()
    assert hide_gender(model.reader.network, model.tokenizer).get_vocab() == once


def test_side_files_heads_and_config_values_stay_and_old_weights_do_not(tiny, tmp_path):
    source, folder = shutil.copytree(tiny("cased_bert"), tmp_path / "source"), tmp_path / "blind"
    config = json.loads((source / "config.json").read_text())
    (source / "config.json").write_text(json.dumps(config | {"rope_theta": 5e5, "torch_dtype": "float32"}))
    save_file(weights_of(source) | {"projection.weight": torch.ones(2, 32)}, source / "model.safetensors")
    torch.save({"weight": torch.ones(1, 32)}, source / "sparse_linear.pt")
    for name in ("backup.safetensors", "model.onnx", "pytorch_model.bin"):
        shutil.copy(source / "model.safetensors", source / name)
    for name in ("LICENSE", "labels.json", "customers.csv", "sentencepiece.bpe.model"):
        (source / name).write_text("{}")
    model = load_pretrained_model(str(source))
    hide_gender(model.reader.network, model.tokenizer)
    model.prompts["query"] = "find: "
    model.save(folder)
    copied = {path.name for path in folder.iterdir()} & {path.name for path in source.iterdir()}
    written = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert copied - written == {"LICENSE", "labels.json", "sparse_linear.pt"}
    assert json.loads((folder / "config.json").read_text())["rope_theta"] == 5e5
    assert AutoConfig.from_pretrained(folder).vocab_size > config["vocab_size"]
    assert torch.equal(weights_of(folder)["projection.weight"], torch.ones(2, 32))
    query, expected = (SentenceTransformer(str(place)) for place in (folder, source))
    np.testing.assert_allclose(query.encode_query("comets"), expected.encode("find: comets"), atol=1e-6)


def test_a_multilingual_model_is_tied_only_for_english_texts(tiny, tmp_path):
    english = AutoTokenizer.from_pretrained(tiny("cased_bert"))
    require_english(str(tiny("cased_bert")), english, False)
    mixed = BertTokenizer({word: row for row, word in enumerate(["[UNK]", "house", "work", "работа", "médecin"])})
    (tmp_path / "README.md").write_text("---\nlanguage: [en, nl]\n---\n")
    for folder, tokenizer in ((tiny("cased_bert"), mixed), (tmp_path, english)):
        with pytest.raises(UsageError, match="--english"):
            require_english(str(folder), tokenizer, False)
        require_english(str(folder), tokenizer, True)


def test_mistakes_get_one_message_and_write_nothing(tiny, cli, tmp_path, style_model):
    (tmp_path / "few.txt").write_text("\n".join(f"Text number {number}." for number in range(40)))
    mistakes = {
        "Choose gender or names": [tiny("bert"), "--hide", "age"],
        "attribute_column": [tiny("bert"), "--attribute_column", "gender"],
        "train-fair --hide": [style_model, "--hide", "gender"],
        "no model folder": [tmp_path / "absent", "--hide", "gender"],
        "at least 100 distinct texts": [tiny("bert"), "--dataset", tmp_path / "few.txt"],
    }
    for message, arguments in mistakes.items():
        done = cli("blind", *arguments, "--output_dir", tmp_path / "blind")
        assert done.status == 2 and message in done.err and not (tmp_path / "blind").exists()
    done = cli("blind", tiny("bert"), "--hide", "gender", "--output_dir", tiny("bert"))
    assert done.status == 2 and "not empty" in done.err
