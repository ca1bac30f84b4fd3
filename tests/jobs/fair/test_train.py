import json

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from hf_disentangle.data.attribute import Attribute
from hf_disentangle.data.labelled import LabelledRows
from hf_disentangle.data.synthetic import synthetic_rows
from hf_disentangle.erasure.fingerprints import fitted_mask
from hf_disentangle.jobs.fair.judging import FairnessJudge
from hf_disentangle.jobs.fair.wording import weighting_advice
from hf_disentangle.training.checkpoints import last_checkpoint

from ...helpers import WITHOUT_PACKAGE, python, results_in, same_weights, tiny_bert, weights_of, write_rows

FLAGS = [
    *("--attribute_column", "topic", "--label_column", "sentiment", "--critic_hidden_size", "64", "--use_cpu"),
    *("--hidden_size", "16", "--num_layers", "1", "--disable_tqdm", "true"),
]
TEXTS = ["the soup was great today .", "my boss said the bed was awful last night ."]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory, tokenizer):
    """Wide enough that its random mean states hold a sentence's words."""
    folder = tmp_path_factory.mktemp("backbone")
    tiny_bert(vocab_size=len(tokenizer), hidden_size=96).bert.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    """Food is mostly praised and hotels are mostly blamed, so the topic is a shortcut. Food's texts end alike."""
    rows = [row for row in synthetic_rows(slice(8000)) if row["topic"] != "shop"]
    rows = [r for n, r in enumerate(rows) if (r["topic"] == "food") == (r["sentiment"] == "positive") or n % 4 == 0]
    rows = [{**row, "text": f"{row['text']} {'soup' if row['topic'] == 'food' else ''}"} for row in rows[:2400]]
    return write_rows(tmp_path_factory.mktemp("skewed") / "rows.jsonl", rows)


@pytest.fixture
def train(cli, reviews_csv, tmp_path):
    def run(*flags):
        return cli("train-fair", "--dataset", reviews_csv, *FLAGS, "--output_dir", tmp_path / "run", *flags)

    return run


@pytest.fixture(scope="module")
def fair_model(trained_once, skewed, backbone):
    """Unguided, since the regression alone takes out much of what the penalty is to."""
    return trained_once("fair", "train-fair", *FLAGS, "--dataset", skewed, "--backbone", backbone, "--keep", "last")


@pytest.mark.long
def test_the_penalty_takes_out_what_the_same_model_leaks_without_it(fair_model):
    results = results_in(fair_model)
    penalised, plain = (model["attributes"]["topic"] for model in (results, results["without_penalty"]))
    assert plain["leakage"] > 65 and penalised["leakage"] < 60 and results["accuracy"] > 90
    assert penalised["unweighted"]["leakage"] > 70  # a correct prediction tells the topic
    card = (fair_model / "README.md").read_text()
    assert f"| {penalised['leakage']:.1f} (" in card and f"| {plain['leakage']:.1f} (" in card
    assert (fair_model / "report.html").is_file() and not list(fair_model.glob("_*"))


@pytest.mark.long
def test_the_folder_says_where_it_came_from_and_holds_no_text_and_no_rewriters_code(fair_model, skewed):
    texts = [json.loads(line)["text"] for line in skewed.read_text().splitlines()]
    reports = [
        (fair_model / name).read_text() for name in ("README.md", "all_results.json", "audit.json", "report.html")
    ]
    revision = results_in(fair_model)["provenance"]["models"][fair_model.name]
    assert all(revision in report and "rows.jsonl" in report for report in reports)
    assert not any(text in report for report in reports for text in texts)
    assert not [path.name for path in fair_model.glob("*.py") if "style" in path.name or "rewrite" in path.name]
    assert 0.69 < fitted_mask(texts, fair_model).mean() < 0.75  # so that an audit leaves the training rows out


@pytest.mark.long
def test_predict_agrees_with_the_pipeline_without_the_package(cli, fair_model, tmp_path):
    (tmp_path / "in.txt").write_text(f"{TEXTS[0]}\n\n{TEXTS[1]}\n")
    assert cli("predict", fair_model, tmp_path / "in.txt").out.splitlines()[::2] == ["positive", "negative"]
    first = json.loads(cli("predict", fair_model, tmp_path / "in.txt", "--probabilities").out.splitlines()[0])
    script = f"""{WITHOUT_PACKAGE}
from transformers import pipeline
print(*pipeline("text-classification", sys.argv[1], trust_remote_code=True)(sys.argv[2])[0].values())
"""
    label, score = python("-c", script, fair_model, TEXTS[0], HF_HOME=tmp_path).stdout.split()
    assert label == first["label"] and float(score) == pytest.approx(first["probabilities"][label], abs=1e-5)
    assert not any(name.startswith("backbone.") for name in weights_of(fair_model))


@pytest.mark.long
def test_every_way_of_embedding_gives_the_cleaned_vector(cli, fair_model, tmp_path):
    from sentence_transformers import SentenceTransformer

    (tmp_path / "in.txt").write_text(TEXTS[0])
    cli("embed", fair_model, tmp_path / "in.txt", "--output", tmp_path / "z.npy")
    z, inputs = np.load(tmp_path / "z.npy"), AutoTokenizer.from_pretrained(fair_model)(TEXTS[0], return_tensors="pt")
    with torch.no_grad():
        ways = [
            AutoModel.from_pretrained(fair_model)(**inputs).last_hidden_state.mean(1),
            AutoModel.from_pretrained(fair_model).base_model(**inputs).pooler_output,
            np.mean(pipeline("feature-extraction", str(fair_model))(TEXTS[0]), 1),
            SentenceTransformer(str(fair_model)).encode(TEXTS[:1]),
        ]
    assert z.shape == (1, 4)
    for vectors in ways:
        np.testing.assert_allclose(vectors, z, atol=1e-4)


@pytest.mark.long
@pytest.mark.parametrize("encoder", ["gru", "lora", "full"])
def test_a_trained_encoder_reloads_with_its_accuracy_and_resumes(train, backbone, encoder, tmp_path):
    flags = [] if encoder == "gru" else ["--backbone", backbone, "--tuning", encoder]
    flags += ["--max_steps", 150, "--save_steps", 140, "--no_final_scores", "--per_device_train_batch_size", 32]
    flags += ["--learning_rate", 0.005]
    assert train(*flags).status == 0
    model, info = AutoModelForSequenceClassification.from_pretrained(tmp_path / "run", output_loading_info=True)
    classify = pipeline("text-classification", model, tokenizer=str(tmp_path / "run"))
    assert not info["missing_keys"] and [row["label"] for row in classify(TEXTS)] == ["positive", "negative"]
    train(*flags, "--output_dir", tmp_path / "again", "--resume_from_checkpoint", tmp_path / "run" / "checkpoint-140")
    assert same_weights(weights_of(tmp_path / "run"), weights_of(tmp_path / "again"))


@pytest.mark.long
def test_brief_scores_give_the_same_leakage(train, fair_model, skewed, backbone, tmp_path):
    same = ["--dataset", skewed, "--backbone", backbone, "--keep", "last"]
    same += ["--resume_from_checkpoint", last_checkpoint(fair_model)]  # so that it is only scored
    result = train(*same, "--brief_scores", "--compare_without_penalty", "false")
    brief, full = (results_in(folder)["attributes"]["topic"] for folder in (tmp_path / "run", fair_model))
    assert brief["leakage"] == full["leakage"] and brief["unweighted"]["paper_attacker_accuracy"] > 65
    assert "unweighted" not in result.out and not list((tmp_path / "run").glob("*.html"))


def test_a_gru_starts_from_an_autoencoders_encoder(train, style_model, tmp_path):
    flags = ["--start_from", style_model, "--max_steps", 1, "--learning_rate", 0, "--no_final_scores"]
    assert train(*flags).status == 0
    taken, source = AutoModel.from_pretrained(tmp_path / "run").backbone, AutoModel.from_pretrained(style_model).encoder
    assert same_weights(taken.gru.state_dict(), source.gru.state_dict())
    assert torch.equal(taken.embed_tokens.weight, source.embed_tokens.weight)


@pytest.mark.long
def test_a_budget_that_can_be_met_is(train, skewed, backbone, tmp_path):
    flags = ["--leakage_budget", 12, "--latent_size", 4, "--compare_without_penalty", "false"]
    result = train("--dataset", skewed, "--backbone", backbone, *flags)
    results = results_in(tmp_path / "run")
    assert result.status == 0 and results["verdict"] == "met" and len(results["search"]) > 1
    assert results["attributes"]["topic"]["leakage"] <= 62 and "was met" in result.out


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_a_missed_budget_saves_the_closest_model_and_fails(train, skewed, backbone, tmp_path):
    flags = ["--leakage_budget", 1, "--min_latent_size", 48, "--latent_size", 48, "--max_steps", 2]
    flags += ["--learning_rate", 0.005]
    result = train("--dataset", skewed, "--backbone", backbone, *flags)
    assert result.status == 1 and results_in(tmp_path / "run")["verdict"] == "missed" and "closest" in result.out
    assert AutoModel.from_pretrained(tmp_path / "run").config.latent_size == 48 and "outpace" in result.out
    assert "Give --leakage_budget" not in result.out and "try --penalty_dropout" not in result.out  # both were tried


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_several_attributes_with_blanks_and_a_rare_class(train, backbone, reviews, tmp_path):
    rows = [
        {
            **row,
            "sentiment": "mixed" if n < 4 else row["sentiment"],
            "age": 20 + n % 50,
            "topic": row["topic"] if n % 4 == 0 else None,
        }
        for n, row in enumerate(reviews)
    ]
    flags = ["--attribute_column", "topic", "age", "--condition_on_label", "--max_steps", 3, "--backbone", backbone]
    result = train("--dataset", write_rows(tmp_path / "rows.jsonl", rows), *flags)
    assert (
        result.status == 0 and "have no topic, and are given predicted values" in result.err and "binned" in result.err
    )
    assert results_in(tmp_path / "run")["attributes"].keys() == {"topic", "age"} and "Too few" in result.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label_column", "topic"], "a column of their own"),
        (["--label_column", "sentimant"], "Did you mean sentiment?"),
        (["--tuning", "lora"], "needs a --backbone"),
        (["--keep", "best"], "worst_group or last"),
        (["--max_exposure", "1"], "belongs to a gate"),
        (["--leakage_budget", "-1"], "must be 0 or more"),
        (["--leakage_budget", "5", "--objective", "none"], "needs a penalty"),
        (["--backbone", "./missing"], "no model folder"),
        (["--backbone", "./one", "--start_from", "./another"], "Leave one out"),
    ],
)
def test_a_mistake_stops_before_the_first_step_with_one_message(train, tmp_path, flags, message):
    result = train(*flags)
    assert result.status == 2 and message in result.err.splitlines()[-1] and not (tmp_path / "run").exists()


def test_it_says_when_weights_cannot_part_label_and_attribute():
    labels = np.arange(4000) % 2
    readings = {}
    for rare in (100, 4):  # one row in so many has the unusual value
        attribute = Attribute.of("group", labels ^ (np.arange(4000) // 2 % rare == 0))
        splits = dict.fromkeys(("train", "validation", "test"), np.arange(4000))
        judge = FairnessJudge(LabelledRows([], Attribute.of("label", labels), [attribute], splits), "test", 0)
        readings[rare] = list(weighting_advice(*judge.label_alone(attribute)))
    assert readings[4] == [] and "would read 71, where chance is 50" in readings[100][0]
