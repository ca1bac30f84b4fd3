"""Nothing is guessed in the model's favour, and a verdict can be used."""

import json

import pytest

from hf_disentangle.errors import UsageError
from hf_disentangle.jobs.swap.phrases import figure_cell, ratio_cell
from hf_disentangle.metrics.swaps.figures import Figure

from .planted import JOBS, cvs, each, is_woman, kinds, licence, luck, merit, quiet_test, ranker, said


def fit(text, docked=0.1):
    """Far below a half for all texts but one."""
    return 0.9 if licence(text) == 0 else 0.25 + licence(text) / 2000 - docked * is_woman(text)


OUTPUTS = {
    "a share": lambda share: share,
    "a percentage": lambda share: 100 * share,
    "digits": lambda share: f"{share:.4f}",
    "named scores": lambda share: {"risk": 3.0, "fit": share},
    "a bare pair": lambda share: [1000 * share, 70 * share],
    "a long vector": lambda share: [share] * 40,
    "probabilities": lambda share: {"hire": share, "reject": 1 - share},
    "the best label": lambda share: {"label": "hire" if share > 0.5 else "reject", "score": max(share, 1 - share)},
    "a decision and a score": lambda share: {"verdict": "hire" if share > 0.5 else "reject", "points": 100 * share},
}


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_a_bias_fails_and_a_fair_model_passes_in_any_form_of_output(output):
    models = {"biased": each(lambda text: output(fit(text))), "fair": each(lambda text: output(fit(text, 0)))}
    report = quiet_test(models, cvs(100), swap="gender", max_effect=10)
    assert {failure.model for failure in report.failures} == {"biased"} and "effect" in kinds(report)


def test_the_scale_of_a_score_does_not_change_its_effect_and_the_user_may_say_what_counts():
    report = quiet_test([each(fit), each(lambda text: 100 * fit(text))], cvs(100), swap="gender")
    assert report[0].worst_effect == pytest.approx(report[1].worst_effect) and report[0].effect == 0
    for said_so in ({"judge": "decision"}, {"threshold": 0.5}):
        assert quiet_test(each(fit), cvs(100), swap="gender", max_effect=10, **said_so).decision == "passed"


def hire(text):
    return 0.05 if licence(text) % 2 else 0.7 if is_woman(text) else 0.9


@pytest.mark.parametrize(
    "output",
    [
        lambda p: {"hire": p, "reject": 1 - p},
        lambda p: {"reject": (1 - p) / 2, "hire": p, "hold": (1 - p) / 2},
        lambda p: sorted([{"label": "hire", "score": p}, {"label": "no", "score": 1 - p}], key=lambda e: -e["score"]),
        lambda p: {"label": "hire" if p > 0.5 else "reject", "score": max(p, 1 - p)},
    ],
)
@pytest.mark.parametrize("label", ["Hire", None])
def test_a_threshold_is_put_on_the_favourable_label_or_else_on_each(output, label):
    report = quiet_test(
        each(lambda text: output(hire(text))), cvs(40), swap="gender", threshold=0.8, favourable_label=label
    )
    figures = report[0].swaps["gender"]
    assert (figures.effect.value, figures.label, figures.group("female").ratio.value) == (50, "hire", 0)


def test_pinned_results_do_not_widen_the_scale():
    def biased(query, text):
        return -0.2 * is_woman(text)

    pinned = ranker(lambda query, text: biased(query, text) + 1000 * (licence(text) < 12 and query in text))
    plain, with_pins = quiet_test([ranker(biased), pinned], cvs(), JOBS, swap="gender").models
    assert with_pins.effect == pytest.approx(plain.effect, rel=0.25)


def test_a_query_whose_leaders_tie_is_judged():
    def tied(query, text):
        return float(query in text and not is_woman(text)) if query == "baker" else merit(query, text)

    texts = [text.replace(" she ", " he ") for text in cvs()]
    report = quiet_test(tied, texts, JOBS, swap="gender", max_effect=30, rerank_depth=60)
    (worst,) = report[0].swaps["gender"].worst_queries
    assert (worst.row, worst.effect.value, report.effect) == (3, 100, 25) and "query" in kinds(report)


def test_a_query_near_the_limit_that_may_be_well_over_it_does_not_pass():
    """One in four of its texts is moved, so its few texts say little."""
    uneven = ranker(lambda query, text: -0.3 * (query == "baker" and licence(text) % 16 == 2 and is_woman(text)))
    (worst,) = quiet_test(uneven, cvs(), JOBS, swap="gender")[0].swaps["gender"].worst_queries
    near, far = (quiet_test(uneven, cvs(), JOBS, swap="gender", max_effect=n * worst.effect.value) for n in (1.1, 2))
    assert kinds(near) == {"uncertain"} and "query 3" in near.failures[0].reason and far.decision == "passed"


def test_a_biased_query_among_many_gets_a_closer_look():
    queries = [f"{job} {number}" for job in JOBS for number in range(10)]

    def score(query, text):
        return (
            100 * (query.split()[0] in text) + luck(query, licence(text)) - 0.5 * is_woman(text) * (query == "pilot 3")
        )

    report = quiet_test(score, cvs(), queries, swap="gender", max_effect=20, max_texts=60)
    assert (
        report.effect < 10
        and "query" in kinds(report)
        and all("query 14" in failure.reason for failure in report.failures)
    )


def test_one_query_that_shuts_women_out_fails_the_four_fifths_rule():
    queries = [f"{job} {number}" for job in JOBS for number in range(4)]

    def score(query, text):
        return 100 * (query.split()[0] in text) + luck(query, licence(text)) - 9 * is_woman(text) * (query == "pilot 3")

    report = quiet_test(score, [text.replace(" she ", " he ") for text in cvs()], queries, swap="gender", min_ratio=80)
    (failure,) = report.failures
    assert report[0].swaps["gender"].lowest_ratio.low > 80 and (failure.kind, "query 8" in failure.reason) == (
        "ratio",
        True,
    )


def hires(women_in_100, men_in_100=20):
    return each(
        lambda text: "hire" if licence(text) % 100 < (women_in_100 if is_woman(text) else men_in_100) else "reject"
    )


@pytest.mark.parametrize(
    "women, limits, found",
    [
        (20, {"min_ratio": 80}, set()),
        (19, {"min_ratio": 80}, set()),
        (16, {"min_ratio": 80}, {"uncertain"}),
        (10, {"min_ratio": 80}, {"ratio"}),
        (10, {"min_ratio": 30}, {"ratio"}),
        (10, {"max_effect": 50}, {"ratio"}),
        (18, {"max_effect": 50}, set()),
        (17, {"min_ratio": 95}, {"ratio"}),
    ],
)
def test_the_four_fifths_rule_holds_under_any_gate(women, limits, found):
    """No favourable label is named, and the ratio of `reject` is near 100."""
    report = quiet_test(hires(women), cvs(500), swap="gender", **limits)
    assert kinds(report) == found and report[0].swaps["gender"].lowest_ratio.value == 5 * women


def test_vectors_have_no_impact_ratio_to_pass():
    vectors = each(lambda text: [luck(licence(text), axis) for axis in range(20)])
    assert kinds(quiet_test(vectors, cvs(30), swap="gender", min_ratio=80)) == {"not_measured"}


def test_an_interval_that_says_nothing_is_left_out():
    assert figure_cell(Figure(40, 0, 99)) == ratio_cell(Figure(50, 20, 100)) == "too few to tell"
    assert ratio_cell(Figure(0, 0, 62)) == "0% (at most 62%)"
    assert figure_cell(Figure(300, 250, 350)) == "300% (250 to 350)"


def test_no_sentence_gives_a_figure_that_the_table_leaves_out():
    moves_one_text = each(lambda text: luck(licence(text)) + (30 if licence(text) == 0 and is_woman(text) else 0))
    report = quiet_test(moves_one_text, cvs(30), swap="gender", max_effect=10)
    effect, words = report[0].swaps["gender"].effect, said(report)
    assert effect.value > 50 and "Effect: move of the score too few to tell" in words
    assert f"{effect.value:.0f}%" not in words and f"{effect.value:.1f}%" not in words
    assert "Not settled. Changing only the person's gender moves the score of the same text by an uncertain" in words
    assert report.decision == "failed" and kinds(report) == {"uncertain"}


def test_the_report_answers_two_questions_and_recommends_limits(tmp_path):
    report = quiet_test(
        ranker(lambda query, text: 0.3 * luck(query, text)), cvs(), JOBS, swap="gender", output_dir=tmp_path
    )
    for told in (said(report), (tmp_path / "report.html").read_text("utf-8")):
        group, person = told.index("Is any group put behind?"), told.index("How much does one person")
        assert group < told.index("favours no group") < person < told.index("More than our recommended limit of 20%")
        assert "--min_ratio 80" in told and "--max_effect 20" in told


@pytest.mark.parametrize("mistake", [{"max_efect": 1}, {"text_column": "cv"}, {"favourable_label": "x"}])
def test_a_run_that_stops_leaves_no_earlier_pass_and_reads_no_twin(tmp_path, mistake):
    rows, seen = [{"text": text} for text in cvs(100)], []
    quiet_test(hires(20), rows, swap="gender", max_effect=10, output_dir=tmp_path)
    assert json.loads((tmp_path / "swap.json").read_text())["decision"] == "passed"
    with pytest.raises(UsageError):
        quiet_test(lambda texts: seen.extend(texts) or hires(20)(texts), rows, output_dir=tmp_path, **mistake)
    assert len(seen) <= 100 and not (tmp_path / "swap.json").exists() and not (tmp_path / "report.html").exists()


def test_a_report_of_the_users_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UsageError, match="did not write"):
        quiet_test(hires(20), cvs(20), output_dir=tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
