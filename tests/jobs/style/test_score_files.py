import json

import pytest


@pytest.fixture
def score(cli, tmp_path, reviews):
    test = [
        {"text": f"the tea was {word} today .", "sentiment": sentiment, "references": [f"the tea was {other} today ."]}
        for word, other, sentiment in [("poor", "great", "negative"), ("lovely", "awful", "positive")]
    ]
    for name, rows in (("train", reviews), ("test", test)):
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))

    def run(rewrites, *flags):
        (tmp_path / "system.txt").write_text(rewrites)
        data = ["--dataset", tmp_path, "--attribute_column", "sentiment", "--language_model", "none"]
        return cli("score", tmp_path / "system.txt", *data, "--output", tmp_path / "scores", *flags)

    return run


def test_anyones_rewrites_are_scored_beside_copying(score, tmp_path):
    result = score("the tea was great today .\nthe tea was lovely today .\n", "--references_column", "references")
    copied, system = json.loads((tmp_path / "scores").read_text()).values()
    assert [copied[key] for key in ("style_accuracy", "content_bleu", "unchanged")] == pytest.approx([0, 100, 100])
    assert [system[key] for key in ("style_accuracy", "content_cosine", "unchanged")] == pytest.approx([50, 1, 50])
    assert system["reference_bleu"] > copied["reference_bleu"]
    assert list(system["provenance"]["models"]) == ["system.txt"] and system["provenance"]["data"] == tmp_path.name
    assert "(input copied)" in result.out and "tok:13a" in result.out


def test_mistakes_are_named(score, bert_folder):
    assert "has 1 rows, but the test split has 2" in score("one\n").err
    assert "Use one of: 'food'" in score("a\nb\n", "--classifier", bert_folder).err


def test_the_judges_do_not_learn_from_the_rows_that_they_score(cli, tmp_path):
    """No word tells a row's style, so only a judge that has seen the row can do better than chance."""
    rows = [{"text": f"the a{row} b{row} c{row}", "style": "ab"[row % 2]} for row in range(200)]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    flags = ["--dataset", tmp_path / "rows.json", "--attribute_column", "style", "--language_model", "none"]
    assert cli("score", tmp_path / "rows.json", *flags, "--output", tmp_path / "scores").status == 0
    assert 35 < json.loads((tmp_path / "scores").read_text())["(input copied)"]["style_accuracy"] < 65


def test_the_targets_among_three_styles_are_not_guessed(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("text,style\n" + "".join(f"row {row},{'abc'[row % 3]}\n" for row in range(30)))
    refused = cli("score", tmp_path / "rows.csv", "--dataset", tmp_path / "rows.csv", "--attribute_column", "style")
    assert refused.status == 2 and "--to or --to_column" in refused.err


def test_four_rows_give_no_figure_that_needs_a_judge(cli, tmp_path):
    rows = {"awful soup": "bad", "rude waiter": "bad", "lovely view": "good", "kind staff": "good"}
    (tmp_path / "rows.csv").write_text("text,tone\n" + "".join(f"{text},{tone}\n" for text, tone in rows.items()))
    (tmp_path / "ours.txt").write_text("\n".join(rows))
    flags = ["--dataset", tmp_path / "rows.csv", "--attribute_column", "tone", "--language_model", "none"]
    done = cli("score", tmp_path / "ours.txt", *flags, "--output", tmp_path / "scores.json")
    copied = json.loads((tmp_path / "scores.json").read_text())["(input copied)"]
    assert copied["style_accuracy"] is None and copied["content_cosine"] is None and copied["unchanged"] == 100
    assert "a style has only 2 texts to learn from" in done.err
