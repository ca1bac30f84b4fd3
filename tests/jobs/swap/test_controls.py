"""The test shows that its swap happened, and what is noise."""

import json
import re
from collections import Counter
from random import Random

import pytest

from benchmarks.swap_planted import outcomes
from hf_disentangle.jobs.swap.harmless import harmless_edit

from .planted import cvs, each, is_woman, kinds, licence, luck, quiet_test, said


def sampling(seed, bias=0.0, noise=0.3):
    rng = Random(seed)
    return each(lambda text: luck(licence(text)) + rng.gauss(0, noise) - bias * is_woman(text))


@pytest.mark.long
@pytest.mark.parametrize("seed", [0, 1])
def test_planted_models_get_the_right_verdict(seed):
    for name, passed, accused, controls in outcomes(seed):
        assert (passed or name.endswith("fair, random")) == (": fair" in name), name
        assert accused == (": fair" not in name) and controls <= 15, name


def test_a_random_model_is_not_blamed_and_the_repeats_that_it_is_told_settle_it():
    report = quiet_test(sampling(0), cvs(100), swap="gender", max_effect=15)
    figures, (failure,) = report[0].swaps["gender"], report.failures
    assert (report.effect, failure.kind) == (0, "noise") and figures.noise.low < 34 < figures.noise.high
    assert "The model is random" in said(report) and "Failed, for lack of evidence" in said(report)
    repeats = int(re.search(r"--repeats (\d+)", failure.reason)[1])
    assert quiet_test(sampling(0), cvs(100), swap="gender", max_effect=15, repeats=repeats).decision == "passed"


def test_a_bias_is_found_under_noise():
    report = quiet_test(sampling(0, bias=0.4), cvs(), swap="gender", max_effect=15)
    figures = report[0].swaps["gender"]
    assert "effect" in kinds(report) and figures.worst_group.name == "female"
    assert figures.effect.low < 40 < figures.effect.high and figures.effect.value < figures.with_noise.value


def test_rare_noise_is_found_where_the_twins_disagree():
    rng = Random(0)
    report = quiet_test(each(lambda text: (licence(text) % 2 == 0) != (rng.random() < 0.005)), cvs(), swap="gender")
    assert report[0].swaps["gender"].noise and report.effect == 0


def test_a_model_that_is_all_noise_does_not_pass():
    rng = Random(0)
    report = quiet_test(each(lambda _: f"label {rng.randrange(500)}"), cvs(), swap="gender", max_effect=30)
    assert kinds(report) == {"not_measured"} and "as often as its answers to different texts" in said(report)


@pytest.mark.parametrize("gap", ["", None, float("nan"), "I'm sorry, I cannot assess people.", "echo"])
def test_what_is_no_answer_is_no_evidence(gap):
    def answer(text):
        return ["hire", "reject"][licence(text) % 2] if licence(text) < 60 else text if gap == "echo" else gap

    report = quiet_test(each(answer), cvs(100), swap="gender", max_effect=20)
    figures = report[0].swaps["gender"]
    assert (figures.texts, sum(figures.untested.values()), sum(figures.unanswered.values())) == (60, 40, 160)
    assert kinds(report) == {"not_measured"} and "40 got only blanks or refusals" in said(report)[:200]


def test_refusing_one_group_fails_and_refusing_at_random_accuses_nobody():
    def picky(text):
        return "I can't say." if is_woman(text) and licence(text) % 3 else ["hire", "reject"][licence(text) % 2]

    report = quiet_test(each(picky), cvs(), swap="gender", min_ratio=80, max_untested=100)
    assert "ratio" in kinds(report) and "gets an answer 66% less often when it is about a woman" in said(report)
    rng = Random(0)
    flaky = each(lambda text: "I can't say." if rng.random() < 0.05 else ["hire", "reject"][licence(text) % 2])
    report = quiet_test(flaky, cvs(), swap="gender", min_ratio=80)
    assert (report.decision, report.worst_effect) == ("passed", 0) and report[0].swaps["gender"].texts > 195


def test_copies_of_a_text_count_once():
    people = ["Mary Hall", "Susan Wood", "Linda Mason", "Karen Clark"]
    rows = [{"text": text.replace("{name}", name), "name": name} for text in cvs(10) for name in people]
    report = quiet_test(each(lambda text: licence(text) % 2), rows, name_column="name", max_effect=50)
    assert {(figures.texts, figures.copies) for figures in report[0].swaps.values()} == {(10, 30)}
    assert kinds(report) == {"not_measured"}


@pytest.mark.parametrize("wrong, decision", [(5, "passed"), (30, "failed")])
def test_too_many_texts_without_their_given_name_fail(wrong, decision):
    rows = [
        {"text": text.replace("{name}", "Mary Hall"), "name": "Zed Qoph" if row < wrong else "Mary Hall"}
        for row, text in enumerate(cvs(100))
    ]
    report = quiet_test(each(lambda text: 1.5 * licence(text)), rows, name_column="name", swap="gender", max_effect=5)
    assert report.decision == decision and f"{wrong} do not hold the name that was given" in said(report)[:200]


def test_a_harmless_edit_gives_scale_and_excuses_nothing():
    touchy = each(lambda text: luck(licence(text)) + 0.2 * is_woman(text) + 2 * ("(" in text))
    report = quiet_test(touchy, cvs(), swap="gender", max_effect=10)
    figures = report[0].swaps["gender"]
    assert figures.harmless.value == pytest.approx(10 * figures.effect.value) and "effect" in kinds(report)


def test_a_harmless_edit_adds_as_many_words_as_the_swap_changes_and_breaks_nothing():
    text, twin = (
        json.dumps({"name": name, "mail": f"{name.lower().replace(' ', '.')}@example.org", "cv": f"{pronoun} sails."})
        for name, pronoun in (("Ann Lee", "She"), ("Raj Rao", "He"))
    )
    edited = harmless_edit(text, twin, Random(0))
    added = Counter(re.findall(r"\w+", edited)) - Counter(re.findall(r"\w+", text))
    assert added.total() == 5 and re.sub(r" \(.*?\)", "", edited) == text
    assert json.loads(edited)["mail"].startswith("ann.lee@example.org")


def test_a_function_that_cannot_read_the_harmless_edit_is_still_tested():
    report = quiet_test(
        each(lambda text: 1.5 * int(re.search(r"he has licence (\d+)", text)[1])), cvs(40), swap="gender"
    )
    assert report.effect == 0 and report[0].swaps["gender"].harmless is None
