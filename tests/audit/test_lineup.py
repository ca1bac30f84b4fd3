import json

import numpy as np
import pandas as pd
import pytest

from hf_disentangle import UsageError, audit_lineup, audit_models
from hf_disentangle.audit.lineup import run
from hf_disentangle.audit.lineup.brief import brief_lineup
from hf_disentangle.audit.lineup.texts import read_terms, within_reach
from hf_disentangle.people.names import known_first_names

from ..helpers import tiny_bert
from .planted_encoders import FORMS, bag, leaves_a_trace, notes, reads_all, reads_no_name, wording_in

NOTES = notes(200)
ILLNESSES = ["asthma", "gout", "lupus", "hay fever"]


@pytest.fixture
def quick(monkeypatch):
    """Fewer names and rows. One test runs with the real numbers."""
    everybody = run.draw_people(0)
    monkeypatch.setattr(run, "draw_people", lambda seed: everybody[::8])
    monkeypatch.setattr(run, "FULL", run.Effort(400, 250, 250, 10))
    monkeypatch.setattr(run, "FOR_CURES", run.Effort(100, 100, 0, 3))
    monkeypatch.setattr(run, "FOR_ADDRESSES", run.Effort(100, 60, 0, 0))


@pytest.mark.long
def test_a_function_that_reads_names_fails_beside_its_cures_within_15000_texts(tmp_path):
    sent = []

    def my_api(texts):
        sent.extend(texts)
        return reads_all(texts)

    report = audit_lineup(my_api, notes(1500), tagger="none", max_leakage=5, output_dir=tmp_path)
    assert json.loads((tmp_path / "audit.json").read_text()) == report and len(sent) < 15_000
    assert (report["decision"], report["failures"][0]["kind"], report["chance"]) == ("failed", "leak", 0.1)
    assert 30 < report["interval"][0] < report["leakage"] < report["interval"][1]
    (result,) = report["results"]
    assert len(result["groups"]) == 8 and min(each["leakage"] for each in result["groups"].values()) > 20
    assert result["addresses"]["leakage"] > 20 and report["known_text"]["leakage"] == 100
    given, found, *noises = result["cures"]
    assert given["mask"]["names_given"] and given["leakage"] < 1 and given["known_text"]["leakage"] == pytest.approx(5)
    assert given["search"]["found_first"] >= result["search"]["found_first"] > 50
    assert given["leakage"] < found["leakage"] < report["leakage"]
    for figures in ([each["leakage"] for each in noises], [each["search"]["found_first"] for each in noises]):
        assert figures[0] > figures[1] > figures[2]
    page = (tmp_path / "report.html").read_text()
    assert "were not tested, so no result of this test shows that vectors are anonymous" in page
    assert not any(word in page + json.dumps(report) for word in notes(1)[0].split())


def test_a_model_that_reads_no_name_passes_and_the_worst_model_decides(quick, tmp_path):
    settings = {"tagger": "none", "max_leakage": 5, "output_dir": tmp_path}
    assert audit_lineup(reads_no_name, NOTES[:100], **settings)["decision"] == "passed"
    report = audit_lineup({"good": reads_no_name, "<b>bad": reads_all}, NOTES, **settings)
    assert report["model"] == "<b>bad" and [each["model"] for each in report["failures"]] == ["<b>bad"]
    assert "<b>bad" not in (tmp_path / "report.html").read_text()


def test_a_pass_has_to_be_shown(quick):
    few = audit_lineup(leaves_a_trace, NOTES[:60], tagger="none", max_leakage=5)
    (failure,) = few["failures"]
    assert failure["kind"] == "too_few_rows" and failure["rows_needed"] > 60
    enough = audit_lineup(leaves_a_trace, notes(2 * failure["rows_needed"]), tagger="none", max_leakage=5)
    assert enough["decision"] == "passed" and enough["known_text"]["leakage"] == 100
    broken = audit_lineup(lambda texts: np.ones((len(texts), 4)), NOTES, tagger="none", max_leakage=5)
    assert [each["kind"] for each in broken["failures"]] == ["not_measured"]


def test_a_few_templates_are_form_letters(quick):
    report = audit_lineup(leaves_a_trace, FORMS, tagger="none", max_leakage=5)
    assert report["form_letters"] and report["leakage"] == 100 and report["decision"] == "failed"


def test_a_mask_that_is_given_the_names_is_exact(quick):
    table = pd.DataFrame({"text": [text.replace("{name}", "Ann Lee") for text in NOTES], "who": "Ann Lee"})
    report = audit_models(reads_all, table, lineup=True, mask="given", name_column="who", tagger="none", max_leakage=5)
    assert report["decision"] == "passed" and report["known_text"]["leakage"] == pytest.approx(5)
    assert report["results"][0]["cures"][0]["leakage"] > 50  # without the mask


def test_a_mask_that_finds_only_listed_names_is_caught_by_the_others(quick, tmp_path):
    def tagger(texts):
        words = [[text.text[start:end].lower() for start, end in text.spans] for text in texts]
        first = [np.array([word in known_first_names() for word in each]) for each in words]
        return [np.column_stack([each | np.roll(each, 1), 0 * each]) * 1.0 for each in first]

    report = audit_lineup(reads_all, NOTES, mask="found", tagger=tagger, max_leakage=5, output_dir=tmp_path)
    misses = report["results"][0]["mask_misses"]
    assert misses["unlisted"]["missed"] > 80 and misses["listed"]["missed"] < 10
    assert misses["missed"]["leakage"] > 50 and misses["caught"]["leakage"] < 5 and report["decision"] == "failed"
    assert "the result rises with the share that it misses" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("ending", [" with gout", " with {term}", ""])
def test_terms_stay_readable_where_names_are_not(quick, ending):
    texts = [text + ending for text in NOTES]
    report = audit_lineup(reads_no_name, texts, words={"illness": ILLNESSES}, tagger="none", max_leakage=5)
    assert (report["attribute"], report["chance"]) == ("illness", 25) and report["leakage"] > 90
    assert [each["attribute"] for each in report["failures"]] == ["illness"]
    assert any("put before" in note for note in report["notes"]) == (not ending)


def test_a_model_that_reads_no_term_passes_whatever_the_rest_of_the_text_says(quick):
    def encode(texts):
        return [bag(word for word in wording_in(text) if word.endswith("x")) for text in texts]

    texts = [f"{text} {ILLNESSES[n % 4]} cure{n % 4}x" for n, text in enumerate(NOTES)]
    report = audit_lineup(encode, texts, words={"illness": ILLNESSES}, tagger="none", max_leakage=15)
    assert report["decision"] == "passed" and report["results"][1]["verdict"] != "leak_found"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "\ufeffgout\r\n\r\n hay  fever \r\nGout\r\n"), ("a.csv", "illness\ngout\nhay fever\n")],
)
def test_terms_are_read_from_lines_or_a_table(tmp_path, name, content):
    (tmp_path / name).write_text(content, newline="")
    assert [term.lower() for term in read_terms(tmp_path / name, "utf-8")] == ["gout", "hay fever"]


def test_the_command_tests_a_model_and_leaves_no_earlier_pass(quick, cli, bert_folder, reviews, tmp_path):
    pd.DataFrame({"text": [f"{{name}} said: {row['text']}" for row in reviews[:3]]}).to_csv(tmp_path / "forms.csv")
    flags = ["--dataset", tmp_path / "forms.csv", "--lineup", "--output_dir", tmp_path / "out", "--tagger", "none"]
    (tmp_path / "dishes.txt").write_text("soup\ntea\n")
    done = cli("audit", bert_folder, *flags, "--max_leakage", 5, "--words", tmp_path / "dishes.txt")
    assert "Of the 2 terms in dishes" in done.out
    assert done.status == 1 and done.out.startswith("In a test on 3 form letters") and "FAILED: name in" in done.out
    assert cli("audit", bert_folder, *flags, "--label_column", "x").status == 2
    assert not (tmp_path / "out" / "audit.json").exists()


@pytest.mark.parametrize(
    ("model", "texts", "settings", "message"),
    [
        (reads_all, ["nobody is here"], {}, "No person was found"),
        (reads_all, [], {}, "No person was found"),
        (reads_all, FORMS, {"vectors": ["z.npy"]}, "it needs the model"),
        (reads_all, FORMS, {"attribute_columns": "gender"}, "--attribute_column is not for a line-up"),
        (reads_all, FORMS, {"mask": "found", "hide": "age"}, "Cannot hide 'age'"),
        (reads_all, FORMS, {"words": {"illness": ["gout"]}}, "Give 2 to 1,000"),
        (reads_all, FORMS, {"words": "missing.txt"}, "There is no file"),
        (lambda texts: reads_all(texts)[1:], FORMS, {}, "one vector for each"),
        (lambda texts: np.full((len(texts), 3), np.nan), FORMS, {}, "NaN"),
        (3, FORMS, {}, "is no model"),
    ],
)
def test_mistakes_are_named(model, texts, settings, message):
    with pytest.raises(UsageError, match=message):
        audit_lineup(model, texts, tagger="none", **settings)


def test_a_long_text_is_cut_past_what_the_model_reads_unless_its_person_comes_only_there():
    filler = "and so on " * 10
    early = [("{name} " + filler, ""), ("Ann Lee " + filler, "Ann Lee"), (filler, "")]
    late = [(filler + "{name}", ""), (filler + "Ann Lee", "Ann Lee")]
    assert within_reach(early + late, 30) == [(text[:30], name) for text, name in early] + late


def test_a_loaded_network_that_does_not_say_how_it_pools_is_refused():
    with pytest.raises(UsageError, match="Give its folder"):
        audit_lineup(tiny_bert().bert, FORMS, tagger="none")


def test_the_brief_lineup_shows_what_form_letters_give_away():
    brief = brief_lineup({"blinded": leaves_a_trace}, NOTES, None, most_texts=100)
    assert brief.on_texts["blinded"].best.value < 3 and brief.on_forms["blinded"].best.value == 100
    assert brief.rows({"blinded": "Blinded"})[1][::2] == ["Blinded", "100% (95 to 100)"]
    assert "not anonymisation" in " ".join(brief.sentences()) and json.dumps(brief.to_json())


def test_an_ordinary_audit_reads_texts_behind_a_mask(quick_attackers, cli, tmp_path):
    people = [("Mary Smith", "she", "f"), ("John Miller", "he", "m")] * 100
    rows = [
        (text.replace("{name}", f"{name} said {word}"), name, sex)
        for text, (name, word, sex) in zip(NOTES, people, strict=True)
    ]
    pd.DataFrame(rows, columns=["text", "who", "sex"]).to_csv(tmp_path / "rows.csv")
    flags = ["--texts", "--text_encoder", "none", "--dataset", tmp_path / "rows.csv", "--attribute_column", "sex"]

    def audited(*mask):
        assert cli("audit", *flags, "--output_dir", tmp_path, *mask).status == 0
        return json.loads((tmp_path / "audit.json").read_text())

    assert audited("--mask", "given", "--hide", "names", "--name_column", "who")["leakage"] > 95  # by the pronoun
    masked = audited("--mask", "given", "--name_column", "who")
    assert masked["leakage"] < 62 and masked["mask"] == {"hide": ["gender", "names"], "names_given": True}
    assert "behind masking" in (tmp_path / "report.html").read_text()
    assert "is for --mask or --lineup" in cli("audit", *flags, "--output_dir", tmp_path, "--name_column", "who").err
