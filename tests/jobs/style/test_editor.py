import json
import shutil

import numpy as np
import pytest
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_disentangle import UsageError
from hf_disentangle.data.synthetic import OPINIONS, SUBJECTS
from hf_disentangle.models.editor_fills import words_begun
from hf_disentangle.models.editor_spans import phrases_of
from hf_disentangle.models.sentences import Sentence
from hf_disentangle.training.editor_batches import fit_phrases

from ...helpers import QUICK, ROOT, results_in, same_weights, weights_of


@pytest.fixture(scope="session")
def editor_model(stored_run, reviews_csv, t5_folder):
    flags = ["--dataset", reviews_csv, "--attribute_column", "sentiment", *QUICK, "--backbone", t5_folder]
    return stored_run("editor", *flags, "--lora_rank", 16, "--max_steps", 300, "--held_out_share", 0.1)


@pytest.fixture
def rewrite(cli, editor_model, tmp_path):
    def run(texts, *flags, model=editor_model):
        (tmp_path / "in.txt").write_text("\n".join(texts) + "\n")
        result = cli("rewrite", model, tmp_path / "in.txt", "--accept_failed", *flags)
        assert result.status == 0, result.err
        return result.out.splitlines()

    return run


@pytest.fixture
def train(cli, reviews_csv, t5_folder):
    def run(folder, *flags):
        data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", folder]
        return cli("train-style", *data, *QUICK, "--backbone", t5_folder, "--no_final_scores", *flags)

    return run


def masked(text):
    """With a star for each positive word."""
    for word in OPINIONS["positive"]:
        text = text.replace(word, "*").replace(word.upper(), "**")
    return text


@pytest.mark.long
@pytest.mark.parametrize("mode", [[], ["--fast"]], ids=["default", "fast"])
def test_only_the_telling_words_change(rewrite, mode):
    texts = [
        "The soup was awful on Monday. Zoë (table 12) 🙂!",
        "",
        "The bed was great today.",
        "这家店",
        "The tea was BAD today.",
    ]
    lines = rewrite(texts, "--to", "positive", *mode)
    assert masked(lines[0]) == "The soup was * on Monday. Zoë (table 12) 🙂!"
    assert lines[1:4] == texts[1:4] and masked(lines[4]) == "The tea was ** today."


def test_a_long_paragraph_is_rewritten_sentence_by_sentence(rewrite):
    (line,) = rewrite(["The soup was awful today.  The bed was poor today. " * 40], "--to", "positive")
    assert masked(line) == "The soup was * today.  The bed was * today. " * 40


def test_strength_candidates_and_diff(rewrite):
    text = "the soup was awful today ."
    assert rewrite([text], "--to", "positive", "--strength", 0) == [text]
    (best,), (line,) = rewrite([text], "--to", "positive"), rewrite([text], "--to", "positive", "--candidates", 3)
    texts, scores = zip(*(found.values() for found in json.loads(line)["candidates"]), strict=True)
    assert texts[0] == best and len(set(texts)) == 3 and list(scores) == sorted(scores, reverse=True)
    assert masked(rewrite([text], "--to", "positive", "--diff")[0]) == "the soup was [-awful-] {+*+} today ."


def test_it_stores_only_the_adapter(editor_model):
    assert all(".lora_" in name for name in weights_of(editor_model) if name.startswith("backbone."))
    _, info = AutoModel.from_pretrained(editor_model, output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"]


@pytest.mark.parametrize("batch_size", [1, 2])
def test_the_pipeline_takes_batches(editor_model, batch_size):
    texts = ["the soup was awful today .", "the bed was poor today .", "the rug was grim today ."]
    found = pipeline("style-transfer", str(editor_model))(
        texts, to="positive", batch_size=batch_size, num_return_sequences=2
    )
    assert [masked(rewrites[0]["generated_text"]) for rewrites in found] == [
        f"the {w} was * today ." for w in ("soup", "bed", "rug")
    ]
    assert [len(rewrites) for rewrites in found] == [2, 2, 2]


@pytest.mark.long
def test_it_learns_any_attribute_with_the_penalty(train, rewrite, tmp_path):
    flags = ["--attribute_column", "topic", "--objective", "kl", "--critic_hidden_size", 16]
    flags += ["--max_steps", 200, "--lora_rank", 16]
    assert "weighted_penalty" in train(tmp_path / "run", *flags).err
    food, hotel = ([f"the {word} was great today ." for word in SUBJECTS[topic]] for topic in ("food", "hotel"))
    lines = rewrite(food, "--to", "hotel", "--strength", 2, model=tmp_path / "run")
    assert sum(line in hotel for line in lines) >= 8  # of 12; so short a run misses one or two


@pytest.mark.long
def test_a_resumed_run_ends_as_an_unbroken_one(train, tmp_path):
    flags = ["--max_steps", 6, "--save_steps", 3, "--objective", "kl"]
    train(tmp_path / "unbroken", *flags)
    train(tmp_path / "resumed", *flags, "--resume_from_checkpoint", tmp_path / "unbroken" / "checkpoint-3")
    assert same_weights(weights_of(tmp_path / "unbroken"), weights_of(tmp_path / "resumed"))


@pytest.mark.usefixtures("quick_attackers")
def test_the_audit_covers_the_token_states(cli, editor_model, reviews_csv, tmp_path):
    assert {"attacker_accuracy", "token_attacker_accuracy"} <= results_in(editor_model).keys()
    flags = ["--dataset", reviews_csv, "--attribute_column", "topic", "--max_rows", 200, "--output_dir", tmp_path / "a"]
    assert cli("audit", editor_model, *flags).status == 0
    assert len(json.loads((tmp_path / "a" / "audit.json").read_text())["results"]) == 2
    cli("embed", editor_model, reviews_csv, "--output", tmp_path / "z.npy")
    assert np.load(tmp_path / "z.npy").shape == (600, 48)


@pytest.mark.long
def test_mistakes_name_their_fix(cli, train, editor_model, style_model, bert_folder, reviews_csv, tmp_path):
    assert "not an encoder-decoder" in train(tmp_path / "run", "--backbone", bert_folder).err
    assert (
        "Leave out --num_beams" in cli("rewrite", editor_model, reviews_csv, "--to", "positive", "--num_beams", 2).err
    )
    assert "Leave out --fast" in cli("rewrite", style_model, reviews_csv, "--to", "positive", "--fast").err


def test_an_unbroken_blob_is_one_word_and_stays(rewrite, monkeypatch):
    """With stored weights: what a newly trained tiny editor makes of a text unlike its corpus turns on rounding."""
    monkeypatch.chdir(ROOT / "tests" / "stored")  # where its backbone lies
    text = f"The soup was awful today {'aB3/x9Qz+' * 1500}"
    model, tokenizer = AutoModel.from_pretrained("v1_editor"), AutoTokenizer.from_pretrained("v1_editor")
    (template,) = model.splitter(tokenizer)(text)
    assert len(template) < 60
    with_blob, with_word = rewrite([text, "The soup was awful today something"], "--to", "positive", model="v1_editor")
    assert with_blob == with_word.replace("something", text.split()[-1]) and with_word.endswith("today something")
    assert masked(with_blob).startswith("The soup was *")


def test_no_candidate_replaces_the_subject(editor_model):
    model, tokenizer = AutoModel.from_pretrained(editor_model), AutoTokenizer.from_pretrained(editor_model)
    finder, sentence = model.editor(tokenizer).finder, Sentence.of("my boss said the soup was awful .")
    source, target = map(model.config.style_id, ("negative", "positive"))

    def masks_the_soup(*styles):
        return any(start <= 4 < end for spans in finder.proposals(sentence, *styles) for start, end in spans)

    assert masks_the_soup(source) and not masks_the_soup(source, target)


@pytest.mark.parametrize(
    ("model", "beyond_it"),  # an editor spares what may be a name
    [("editor_model", "the soup was Awful today ."), ("style_model", "it cost 12 dollars .")],
)
def test_every_kind_says_how_it_did(model, beyond_it, request):
    rewrite = pipeline("style-transfer", str(request.getfixturevalue(model)))
    assert rewrite.model.config.status_limits
    judge, positive = rewrite.model.style_judge(rewrite.tokenizer), rewrite.model.config.style_id("positive")
    praise, blame = judge(["the soup was great today .", "the soup was awful today ."], [positive] * 2)
    assert praise.log_odds > 0 > blame.log_odds and np.argmax(blame.against) == 3
    assert rewrite(beyond_it, to="positive")[0]["status"] == "failed"


def test_statuses_are_written_and_counted(cli, editor_model, tmp_path):
    (tmp_path / "in.txt").write_text("The soup was awful today.\nThe bed was great today.\n")
    for flags, statuses in [([], ["rewritten", "already"]), (["--strength", 0], ["failed", "already"])]:
        result = cli("rewrite", editor_model, tmp_path / "in.txt", "--to", "positive", "--jsonl", *flags)
        assert [json.loads(line)["status"] for line in result.out.splitlines()] == statuses
        assert f"1 {statuses[0]}" in result.err


@pytest.mark.long
def test_calibrate_mends_a_bad_ranking(cli, editor_model, reviews_csv, rewrite, tmp_path):
    folder = shutil.copytree(editor_model, tmp_path / "editor", ignore=shutil.ignore_patterns("checkpoint-*"))
    config = json.loads((folder / "config.json").read_text())
    timid = {"style": 2.0, "phrases": 2.0, "clauses": 2.0, "edits": 30.0}
    (folder / "config.json").write_text(json.dumps(config | {"ranking_weights": timid, "status_limits": None}))
    text = "my boss said the soup was awful today ."
    assert rewrite([text], "--to", "positive", model=folder) == [text]
    data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--language_model", "none"]
    assert "new weights are saved" in cli("calibrate", folder, *data, "--ranking", "--max_rows", 40).out
    assert masked(rewrite([text], "--to", "positive", model=folder)[0]) == text.replace("awful", "*")
    assert json.loads((folder / "config.json").read_text())["status_limits"]
    assert "the model's styles" in cli("calibrate", folder, *data, "--attribute_column", "topic").err


def test_fills_lean_to_the_target_style_and_away_from_the_source(editor_model):
    model, tokenizer = AutoModel.from_pretrained(editor_model), AutoTokenizer.from_pretrained(editor_model)
    source, target = map(model.config.style_id, ("negative", "positive"))
    (rewards,), (costs,) = model.editor(tokenizer).leanings([(OPINIONS["positive"], source, target)])
    good, bad = (np.isin(words_begun(tokenizer), OPINIONS[name]) for name in ("positive", "negative"))
    assert rewards[good].max() > 0 and costs[good].max() == 0
    assert rewards[bad].max() == 0 and costs[bad].min() > 0


def test_a_rare_phrase_cannot_be_looked_up_however_often_its_text_was_copied(reviews):
    rows = [(row["text"], int(row["sentiment"] == "positive")) for row in reviews]
    rows += [(f"zebediah was awful on {number} .", 0) for number in range(50)]
    rows += [(f"{row['text']} quill", 1) for row in reviews[:9]]
    hashes, _ = fit_phrases([text for text, _ in rows], np.array([style for _, style in rows]), 2)
    assert [word for word in ("awful", "zebediah", "quill") if next(phrases_of([word]))[2] in hashes] == ["awful"]
    with pytest.raises(UsageError, match="Give more rows"):
        fit_phrases(["my secret", "your secret"], np.arange(2), 2)
