import json

import pytest
import yaml
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from hf_disentangle import StyleArguments
from hf_disentangle.cli.settings import parse_settings

from ...helpers import QUICK, ROOT, TINY, results_in, same_weights, weights_of


@pytest.fixture
def train(cli, reviews_csv, tmp_path):
    def run(*flags, sizes=TINY):
        data = ["--dataset", reviews_csv, "--attribute_column", "sentiment", "--output_dir", tmp_path / "run"]
        return cli("train-style", *data, *sizes, "--max_steps", 2, *flags)

    return run


@pytest.mark.long
def test_the_penalty_takes_out_what_an_attacker_reads_without_it(cli, stored_run, tmp_path):
    flags = ["--dataset", "synthetic", "--config", ROOT / "recipes/configs/demo.yaml", "--max_eval_rows", 500]
    flags += ["--attribute_column", "sentiment", "--use_cpu"]
    plain = results_in(stored_run("demo_without_penalty", *flags, "--objective", "none"))
    printed = cli("train-style", *flags, "--output_dir", tmp_path / "run").out
    defended = results_in(tmp_path / "run")
    assert plain["attacker_accuracy"] > 80 and defended["attacker_accuracy"] < plain["attacker_accuracy"] - 20
    assert defended["style_accuracy"] > 90
    assert all(part in printed for part in ("→ positive", f"{defended['attacker_accuracy']:.1f}%", "chance is 50.0%"))
    assert "'loss'" not in printed


def test_a_run_leaves_its_figures_in_a_card_without_the_users_text(style_model, reviews):
    results, card = results_in(style_model), ModelCard.load(style_model / "README.md")
    assert f"{results['attacker_accuracy']:.1f}%" in card.text and f"| {results['content_bleu']:.1f} |" in card.text
    indexed = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert indexed["style_accuracy"] == pytest.approx(results["style_accuracy"], abs=1e-3)
    assert not any(text in card.content for text in [str(style_model.parent), *(row["text"] for row in reviews)])
    assert not list(style_model.glob("*.bin"))


@pytest.mark.usefixtures("quick_attackers")
def test_labels_stay_text_in_the_card(train, tmp_path):
    labels = ["<script>x</script>", "` | [link](x) ```"]
    rows = [{"text": f"text {row}", "sentiment": labels[row % 2]} for row in range(30)]
    (tmp_path / "odd.json").write_text(json.dumps(rows))
    assert train("--dataset", tmp_path / "odd.json").status == 0
    page = MarkdownIt().render(ModelCard.load(tmp_path / "run" / "README.md").text)
    assert "&lt;script&gt;" in page and "<script>" not in page and "<a " not in page


def test_one_seed_fixes_a_run_with_any_number_of_styles(train, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train("--attribute_column", "topic", "--seed", seed, "--no_final_scores", "--output_dir", tmp_path / name)
    a, b, c = (weights_of(tmp_path / name) for name in "abc")
    assert same_weights(a, b) and not same_weights(a, c) and len(a["decoder.embed_styles.weight"]) == 3


def test_a_run_can_start_from_a_saved_model_in_mixed_precision(train, style_model, tmp_path):
    assert train("--start_from", style_model, "--learning_rate", 1e-4, "--bf16", "--no_final_scores").status == 0
    assert results_in(tmp_path / "run")["eval_loss"] == pytest.approx(results_in(style_model)["eval_loss"], abs=0.05)
    assert (
        "has the styles"
        in train("--start_from", style_model, "--attribute_column", "topic", "--output_dir", tmp_path / "b").err
    )


def test_alternating_from_a_model_with_shared_embeddings_warns(train, style_model):
    flags = ["--schedule", "alternating", "--no_tie_word_embeddings", "--no_final_scores"]
    assert "shares its embeddings" in train("--start_from", style_model, *flags).err


@pytest.mark.usefixtures("quick_attackers")
def test_scoring_a_finished_run_keeps_its_training_figures(train, tmp_path):
    train("--no_final_scores")
    trained = results_in(tmp_path / "run")
    train("--resume_from_checkpoint", "true")
    scored = results_in(tmp_path / "run")
    assert "style_accuracy" in scored and scored["train_loss"] == trained["train_loss"] > 0
    assert scored["train_runtime"] == trained["train_runtime"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--attribute_column", "sentimant"], "Did you mean sentiment?"),
        (["--text_column", "review"], "Its columns are 'text'"),
        (["--alpha", "1"], "--alpha must be above 1"),
        (["--objective", "club"], "Did you mean vclub?"),
        (["--mi_wieght", "1"], "Did you mean --mi_weight?"),
        (["--mi_weight", "nan"], "--mi_weight must be"),
        (["--max_steps", "many"], "--max_steps"),
        (["--load_best_model_at_end"], "strategy"),
        (["--encoding", "klingon"], "no encoding 'klingon'"),
        (["--dataset", "{tmp}/missing.csv"], "no file or folder"),
        (["--dataset", "{tmp}/empty.csv"], "is empty"),
        (["--dataset", "{tmp}/one.csv"], "only the value 'good'"),
        (["--dataset", "{tmp}/splits"], "Unknown label 'mixed'"),
        (["--config", "{tmp}/typo.yaml"], "Did you mean learning_rate?"),
        (["--output_dir", "{tmp}"], "is not empty"),
        (["--output_dir", "{tmp}", "--resume_from_checkpoint", "true"], "is not empty"),
    ],
)
def test_a_mistake_stops_before_the_first_step_with_one_message(train, tmp_path, reviews_csv, flags, message):
    (tmp_path / "splits").mkdir()
    files = {"empty.csv": "", "one.csv": "text,sentiment\n" + "a,good\n" * 20, "typo.yaml": "learnig_rate: 1"}
    files |= {"splits/train.csv": reviews_csv.read_text(), "splits/dev.csv": "text,sentiment\na,mixed\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    result = train(*(flag.format(tmp=tmp_path) for flag in flags))
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1
    assert not (tmp_path / "run").exists()


def test_resuming_with_other_settings_is_refused(train):
    assert train("--no_final_scores").status == 0
    result = train("--resume_from_checkpoint", "true", "--mi_weight", 7)
    assert result.status == 2 and "no --mi_weight" in result.err


def test_flags_win_over_a_config(tmp_path):
    (tmp_path / "a.yaml").write_text("learning_rate: 1e-4\nmi_weight: 3\nwhiten: false\nsave_strategy: no\ndataset: d")
    flags = ["--mi-weight", "7", "--config", str(tmp_path / "a.yaml"), "--attribute_column", "a", "--output_dir", "o"]
    args = parse_settings("train-style", StyleArguments, flags)
    assert (args.learning_rate, args.mi_weight, args.whiten, args.save_strategy) == (1e-4, 7, False, "no")


@pytest.mark.long
@pytest.mark.parametrize("config", sorted((ROOT / "recipes" / "configs").rglob("*.yaml")), ids=lambda path: path.stem)
def test_every_committed_config_trains(train, cli, config, t5_folder, bert_folder, reviews_csv, tmp_path):
    """Tiny local backbones take the place of the Hub's."""
    settings, flags = yaml.safe_load(config.read_text()), ["--config", config, "--no_final_scores"]
    if "kind" in settings:
        flags += ["--latent_size", 12, "--style_size", 4, "--embedding_size", 8, "--filters", 4, "--objective", "kl"]
    if "target_column" in settings:
        flags += ["--dataset", ROOT / "recipes/data/everyday_pairs.csv", "--max_length", 64]
    if "label_column" not in settings:
        flags += ["--attribute_column", "topic" if config.stem == "categories" else "sentiment"]
        flags += ["--backbone", t5_folder] if "backbone" in settings else []
        assert train(*flags, sizes=QUICK if {"kind", "backbone"} & settings.keys() else TINY).status == 0
        return
    flags += ["--dataset", reviews_csv, "--attribute_column", "topic", "--label_column", "sentiment", *TINY]
    flags += ["--backbone", bert_folder] if "backbone" in settings else []
    flags += ["--final_scores"] if "leakage_budget" in settings else []
    cli("train-fair", *flags, "--max_steps", 2, "--output_dir", tmp_path / "run")
    assert results_in(tmp_path / "run")["steps"] == 2


def test_help_shows_the_commands_own_options_first(capsys):
    with pytest.raises(SystemExit):
        parse_settings("train-style", StyleArguments, ["--help"])
    text = capsys.readouterr().out
    assert text.index("--text_column") < text.index("--mi_weight") < text.index("--adam_beta1")
