import csv
import json

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, BartConfig, BartForConditionalGeneration, pipeline

from hf_disentangle.data.pairs import references_in
from hf_disentangle.data.synthetic import OPINIONS, synthetic_rows

from ...helpers import QUICK, results_in, same_weights, weights_of, write_rows

OPPOSITES = dict(zip(*OPINIONS.values(), strict=True))


def replaced(text, replacements):
    return " ".join(replacements.get(word, word) for word in text.split())


@pytest.fixture(scope="session")
def pairs():
    return [
        {"text": row["text"], "references": [replaced(row["text"], OPPOSITES)]}
        for row in synthetic_rows(slice(3000))
        if (row["sentiment"], row["topic"]) == ("negative", "food")
    ]


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory, pairs):
    return write_rows(tmp_path_factory.mktemp("pairs") / "pairs.jsonl", pairs)


@pytest.fixture(scope="session")
def direct_model(stored_run, pairs_file, t5_folder):
    flags = ["--dataset", pairs_file, "--target_column", "references", "--styles", "harsh", "kind", *QUICK]
    flags += ["--backbone", t5_folder, "--tuning", "full", "--max_steps", 700, "--held_out_share", 0.1]
    return stored_run("direct", *flags)


@pytest.fixture
def train(cli, pairs_file, t5_folder):
    def run(folder, *flags):
        data = ["--dataset", pairs_file, "--target_column", "references", "--output_dir", folder]
        return cli("train-style", *data, *QUICK, "--backbone", t5_folder, "--max_steps", 4, "--no_final_scores", *flags)

    return run


@pytest.mark.long
def test_it_rewrites_what_needs_it_and_says_how_it_did(direct_model, cli, tmp_path):
    texts = {
        "The soup was awful today 🙂.\n\nMy boss said the pie was POOR on Monday.": (
            "The soup was great today 🙂.\n\nMy boss said the pie was LOVELY on Monday.",
            "rewritten",
        ),
        "The  tea was NICE today.": ("The  tea was NICE today.", "already"),
        "": ("", "already"),
    }
    rows = write_rows(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    result = cli("rewrite", direct_model, rows, "--jsonl")
    assert [tuple(json.loads(line).values()) for line in result.out.splitlines()] == list(texts.values())
    assert "1 rewritten, 2 already, 0 failed" in result.err
    assert len(cli("rewrite", direct_model, rows).out.splitlines()) == 3


def test_a_failed_row_can_keep_its_input(direct_model):
    rewrite = pipeline("style-transfer", str(direct_model))
    text = "the zebra was awful today ."  # the tiny model cannot spell it again
    (attempt,), (kept,) = rewrite(text), rewrite(text, keep_failed_input=True)
    assert attempt["status"] == "failed" and attempt["generated_text"] != text
    assert kept == {"generated_text": text, "status": "failed", "reason": attempt["reason"]}


def test_plain_output_names_its_failed_lines_and_exits_with_1(direct_model, cli, tmp_path):
    (tmp_path / "in.txt").write_text("The soup was awful today.\nЖидкий чай.\nThe tea was nice today.\n", "utf-8")
    plain, accepted, marked = (
        cli("rewrite", direct_model, tmp_path / "in.txt", *flags) for flags in ([], ["--accept_failed"], ["--jsonl"])
    )
    assert (plain.status, accepted.status, marked.status) == (1, 0, 0)
    assert plain.out == accepted.out == "The soup was great today.\nЖидкий чай.\nThe tea was nice today.\n"
    assert "Failed on line 2: the text seems to be in another language" in plain.err and "чай" not in plain.err
    assert ["reason" in json.loads(line) for line in marked.out.splitlines()] == [False, True, False]


@pytest.mark.long
def test_the_run_is_scored_against_its_references_and_calibrated(direct_model, pairs):
    results, config = results_in(direct_model), json.loads((direct_model / "config.json").read_text())
    assert results["reference_bleu"] > 90 > results["content_bleu"] and "verdict" not in results
    # Calibration lets a tenth of right texts fail by their weakest clause, and estimates that from 49 rows.
    assert results["rows_rewritten"] >= 0.7 * results["scored_rows"]
    found = pipeline("style-transfer", str(direct_model))(
        [row["text"] for row in pairs if "," not in row["text"]][:100]
    )
    assert sum(rewrite["status"] == "rewritten" for (rewrite,) in found) >= 90
    assert config["status_limits"]["leftover"] < 1 and config["target_styles"] == ["kind"]
    assert "--target_column references" in (direct_model / "README.md").read_text()


def test_the_folder_names_its_origin_and_quotes_no_text(direct_model, pairs):
    card, origin = (direct_model / "README.md").read_text(), results_in(direct_model)["provenance"]
    assert origin["data"] == "pairs.jsonl" and origin["models"]["direct"] in card and origin["date"] in card
    written = " ".join(path.read_text() for path in direct_model.iterdir() if path.suffix in (".md", ".json"))
    assert [row for row in pairs if row["text"] in written or row["references"][0] in written] == []


def test_a_fully_tuned_model_does_not_name_its_backbone(direct_model, t5_folder):
    assert str(t5_folder) not in (direct_model / "config.json").read_text()


@pytest.mark.long
def test_a_style_column_teaches_several_directions(train, pairs, tmp_path):
    styles = {"warm": "great", "cool": "fine"}
    rows = [
        {"text": row["text"], "references": replaced(row["text"], dict.fromkeys(OPPOSITES, word)), "tone": tone}
        for row in pairs
        for tone, word in styles.items()
    ]
    flags = ["--dataset", write_rows(tmp_path / "tones.jsonl", rows), "--target_style_column", "tone"]
    assert train(tmp_path / "run", *flags, "--tuning", "full", "--max_steps", 120).status == 0
    rewrite = pipeline("style-transfer", str(tmp_path / "run"))
    for tone, word in styles.items():
        assert rewrite("the soup was grim today .", to=tone)[0]["generated_text"].endswith(f" was {word} today .")
    judge, warm = rewrite.model.style_judge(rewrite.tokenizer), rewrite.model.config.style_id("warm")
    praise, blame = judge(["the soup was great today .", "the soup was grim today ."], [warm] * 2)
    assert praise.log_odds > 0 > blame.log_odds and np.argmax(blame.against) == 3
    with pytest.raises(ValueError, match="only into: cool, warm"):
        rewrite("the soup was great today .", to="source")


@pytest.fixture
def bart_folder(t5_folder, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(t5_folder)
    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    tokens = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 1, "decoder_start_token_id": 1}
    BartForConditionalGeneration(BartConfig(vocab_size=len(tokenizer), d_model=16, **sizes, **tokens)).save_pretrained(
        tmp_path / "bart"
    )
    tokenizer.save_pretrained(tmp_path / "bart")
    return tmp_path / "bart"


@pytest.mark.long
@pytest.mark.parametrize("tuning", ["lora", "full"])
def test_bart_trains_resumes_and_loads_whole(train, bart_folder, tmp_path, tuning):
    flags = ["--backbone", bart_folder, "--tuning", tuning, "--save_steps", 2]
    assert train(tmp_path / "unbroken", *flags).status == 0
    train(tmp_path / "resumed", *flags, "--resume_from_checkpoint", tmp_path / "unbroken" / "checkpoint-2")
    stored = weights_of(tmp_path / "unbroken")
    assert same_weights(stored, weights_of(tmp_path / "resumed"))
    assert all(".lora_" in name for name in stored if name.startswith("backbone.")) == (tuning == "lora")
    model, info = AutoModel.from_pretrained(tmp_path / "unbroken", output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"]
    assert all(torch.equal(model.state_dict()[name], tensor) for name, tensor in stored.items())
    assert model.backbone.lm_head.weight is model.backbone.get_input_embeddings().weight


def test_an_attribute_column_gives_both_directions_from_a_csv(train, pairs, tmp_path):
    with (tmp_path / "flips.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text", "mood", "references"])
        for number, (text, (other,)) in enumerate(row.values() for row in pairs):
            writer.writerow([text, "low", [other, other]] if number % 2 else [other, "high", text])
    assert train(tmp_path / "run", "--dataset", tmp_path / "flips.csv", "--attribute_column", "mood").status == 0
    assert json.loads((tmp_path / "run" / "config.json").read_text())["target_styles"] == ["high", "low"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('["a \\ud83d\\ude42", "b"]', ["a 🙂", "b"]),
        ("['a', \"b's\"]", ["a", "b's"]),
        (["a", "", None], ["a"]),
        ("['sic'] he said", ["['sic'] he said"]),
        ("[]", []),
    ],
)
def test_a_cell_may_hold_several_rewrites(cell, expected):
    assert references_in(cell) == expected


def test_mistakes_name_their_fix(train, cli, direct_model, pairs_file, reviews, tmp_path):
    three = write_rows(tmp_path / "three.jsonl", [row | {"references": "fine"} for row in reviews])
    copies = write_rows(tmp_path / "copies.jsonl", [row | {"references": row["text"]} for row in reviews])
    for flags, message in [
        (["--dataset", three, "--attribute_column", "topic"], "--target_style_column"),
        (["--dataset", copies], "the same as its text"),
        (["--styles", "a", "A"], "two different names"),
        (["--objective", "kl"], "takes no penalty"),
        (["--target_column", "text"], "a column of their own"),
        (["--kind", "editor"], "is a setting of --kind direct"),
    ]:
        assert message in train(tmp_path / "run", *flags).err
    assert "only into 'kind'" in cli("rewrite", direct_model, pairs_file, "--to", "harsh").err
    assert "Add --jsonl" in cli("rewrite", direct_model, pairs_file, "--output", tmp_path / "out.jsonl").err


@pytest.mark.long
def test_score_takes_pairs_and_can_ignore_case_and_spacing(cli, pairs, pairs_file, tmp_path):
    prose = [row["references"][0].capitalize().replace(" .", ".").replace(" ,", ",") for row in pairs]
    (tmp_path / "prose.txt").write_text("\n".join(prose))

    def scores(*flags):
        data = ["--dataset", pairs_file, "--references_column", "references", "--language_model", "none"]
        assert cli("score", tmp_path / "prose.txt", *data, "--output", tmp_path / "s.json", *flags).status == 0
        return json.loads((tmp_path / "s.json").read_text()).values()

    (_, typed), (copied, alike) = scores(), scores("--normalize")
    assert typed["reference_bleu"] < 90 and alike["reference_bleu"] == pytest.approx(100)
    assert copied["style_accuracy"] < 5 and alike["style_accuracy"] > 95
