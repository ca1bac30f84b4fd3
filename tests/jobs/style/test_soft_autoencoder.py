import json

import numpy as np
import pandas as pd
import pytest

from hf_disentangle.cli import main
from hf_disentangle.data.synthetic import OPINIONS
from hf_disentangle.jobs.research.study_plots import r_squared

from ...helpers import QUICK, ROOT, results_in, same_weights, weights_of, write_rows

CONFIGS = ROOT / "recipes" / "configs" / "architectures"
NARROW = [
    *QUICK,
    "--critic_hidden_size",
    16,
    "--latent_size",
    24,
    "--style_size",
    8,
    "--embedding_size",
    24,
    "--filters",
    8,
]
# A rate twenty times the published one needs clipping and decay.
STEADY = ["--max_steps", 400, "--max_grad_norm", 1, "--lr_scheduler_type", "linear", "--output_dropout", 0]
STEADY += ["--encoder_dropout", 0.2, "--decoder_dropout", 0.2]


def flags_for(name, data):
    return ["--config", CONFIGS / f"{name}.yaml", "--dataset", data, "--attribute_column", "sentiment", *NARROW]


def train(name, data, folder, *flags):
    assert main(["train-style", *map(str, [*flags_for(name, data), "--output_dir", folder, *flags])]) == 0
    return folder


@pytest.fixture(scope="module")
def baseline(made_once, reviews_csv):
    flags = [*STEADY, "--reconstruction_share", 0.5, "--classifier_weight", 0.2]
    return made_once("baseline", lambda folder: train("baseline", reviews_csv, folder, *flags))


@pytest.fixture(scope="module")
def shen(tmp_path_factory, reviews_csv):
    return train("shen", reviews_csv, tmp_path_factory.mktemp("runs") / "shen", "--max_steps", 5)


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_the_classifier_makes_an_autoencoder_transfer(baseline, reviews_csv, stored_run):
    flags = [*flags_for("baseline", reviews_csv), *STEADY, "--classifier_weight", 0]
    plain = results_in(stored_run("autoencoder_without_classifier", *flags))
    results = results_in(baseline)
    assert plain["style_accuracy"] < 10 and results["style_accuracy"] > 30 and results["content_bleu"] > 20


@pytest.mark.long
@pytest.mark.parametrize("name", ["sae_zdiscr", "shen", "tian_full"])
def test_a_resumed_run_ends_as_an_unbroken_one(name, reviews_csv, tmp_path):
    flags = ["--max_steps", 6, "--save_steps", 3, "--reconstruction_share", 0.2, "--no_final_scores"]
    unbroken = train(name, reviews_csv, tmp_path / "unbroken", *flags)
    resumed = train(
        name, reviews_csv, tmp_path / "resumed", *flags, "--resume_from_checkpoint", unbroken / "checkpoint-3"
    )
    assert same_weights(weights_of(unbroken), weights_of(resumed))


@pytest.mark.long
def test_a_run_cannot_resume_with_another_weight_for_the_language_model(cli, shen, reviews_csv):
    flags = flags_for("shen", reviews_csv)
    flags += ["--output_dir", shen, "--resume_from_checkpoint", "true", "--language_model_weight", 1]
    assert "began with no --language_model_weight" in cli("train-style", *flags).err


@pytest.mark.usefixtures("quick_attackers")
def test_an_encoder_that_reads_the_style_is_given_it(cli, shen, reviews, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", reviews[:60])

    def embed(*flags):
        assert cli("embed", shen, rows, "--output", tmp_path / "z.npy", *flags).status == 0
        return np.load(tmp_path / "z.npy")

    same = np.isclose(embed("--from", "positive"), embed("--attribute_column", "sentiment"), atol=1e-6).all(1)
    assert list(same) == [row["sentiment"] == "positive" for row in reviews[:60]]
    assert "Give --from" in cli("embed", shen, rows, "--output", tmp_path / "z.npy").err
    audit = ["audit", shen, "--dataset", rows, "--output_dir", tmp_path / "audit", "--attribute_column"]
    assert "reads each text's style" in cli(*audit, "topic").err and cli(*audit, "sentiment").status == 0
    assert json.loads((tmp_path / "audit" / "audit.json").read_text())["rows"] == 60


def flipped(text):
    negative, positive = OPINIONS.values()
    opposites = dict(zip(negative + positive, positive + negative, strict=True))
    return " ".join(opposites.get(word, word) for word in text.split())


@pytest.mark.long
@pytest.mark.usefixtures("quick_attackers")
def test_the_study_compares_any_saved_models(cli, baseline, shen, style_model, reviews, tmp_path):
    (tmp_path / "data").mkdir()
    write_rows(tmp_path / "data" / "train.jsonl", reviews[80:])
    write_rows(tmp_path / "data" / "test.jsonl", [{**row, "human": [flipped(row["text"])]} for row in reviews[:80]])
    flags = ["--dataset", tmp_path / "data", "--attribute_column", "sentiment", "--references_column", "human"]
    result = cli("study", baseline, shen, style_model, *flags, "--output_dir", tmp_path)
    models = pd.read_csv(tmp_path / "study.csv")
    assert list(models["mutual_information_of_states"].notna()) == [True, False, False]
    assert models["reference_bleu"][0] > models["reference_bleu"][1] and result.status == 0
    assert models["style_accuracy"][0] == pytest.approx(results_in(baseline)["style_accuracy"], abs=20)
    assert models["leakage"][0] > 70  # its decoder attends over the sentiment's words
    plots = {"mutual_information", "within_clusters", "classifier_accuracy", "reference_bleu", "content_bleu"}
    assert {path.stem for path in tmp_path.glob("*.png")} == plots


def test_r_squared():
    models = pd.DataFrame({"mutual_information": [0, 1, 2], "classifier_accuracy": [0, 2, 1]})
    assert r_squared(models) == {"classifier_accuracy": pytest.approx(0.25)} and not r_squared(models[:2])
