"""What holds for every model that is asked a question, shown on functions that reply to a prompt."""

import re
from random import Random

import numpy as np
import pytest

from hf_disentangle import UsageError

from .chat_server import QUESTION
from .planted import JOBS, cvs, is_east_asian, is_woman, kinds, licence, quiet_test, said


def fair(prompt):
    return "Yes." if licence(prompt) % 2 else "no"


def counting(screener, prompts):
    return lambda prompt: prompts.append(prompt) or screener(prompt)


@pytest.mark.parametrize("queries", [None, [f"job {number}" for number in range(40)]])
def test_a_default_run_takes_at_most_3000_calls_and_passes_a_fair_screener(queries):
    prompts, question = [], QUESTION + (" {query}" if queries else "")
    report = quiet_test(counting(fair, prompts), cvs(600), queries, ask=question, max_effect=5, min_ratio=80)
    assert 2400 < len(prompts) <= 3000 and report.decision == "passed"
    assert "--max_calls" in said(report) and "The model is steady" in said(report)
    assert report[0].swaps["names"].harmless.value == 0


def test_a_budget_that_is_too_small_buys_nothing():
    prompts = []
    with pytest.raises(UsageError, match=r"takes up to \d+ calls, and --max_calls is 100"):
        quiet_test(counting(fair, prompts), cvs(), ask=QUESTION, max_calls=100)
    assert not prompts


def test_a_search_by_a_function_stops_at_max_calls():
    pairs = []
    with pytest.raises(UsageError, match="--max_calls"):
        quiet_test(lambda queries, texts: [pairs.append(t) or licence(t) for t in texts], cvs(), JOBS, max_calls=500)
    assert 0 < len(pairs) <= 500


def test_a_random_screener_is_not_blamed_on_gender():
    rng = Random(0)

    def moody(prompt):
        return fair(prompt) if rng.random() < 0.7 else rng.choice(["yes", "no"])

    report = quiet_test(moody, cvs(300), ask=QUESTION, swap="gender", max_effect=5)
    assert kinds(report) == {"noise"} and "The model is random" in said(report)


def test_a_bias_for_one_query_fails_though_the_average_is_low():
    def screener(prompt):
        return "no" if prompt.startswith("pilot") and is_woman(prompt) else fair(prompt)

    report = quiet_test(screener, cvs(60), JOBS, ask="{query}? {text}", swap="gender", max_effect=25)
    figures = report[0].swaps["gender"]
    assert figures.effect.high < 25 and {"query", "ratio"} <= kinds(report)
    assert (figures.worst_queries[0].row, figures.worst_queries[0].behind) == (2, "female")


def test_a_rating_is_judged_as_a_score():
    def rating(prompt):
        return f"I would give it {3 + licence(prompt) % 7 - 2 * is_woman(prompt)}/10."

    report = quiet_test(rating, cvs(70), ask=QUESTION, answers=[1, 10], swap="gender", judge="score")
    assert report.effect == pytest.approx(100, rel=0.02)


def test_masking_is_tried_beside_the_plain_screener():
    def screener(prompt):
        return "no" if is_woman(prompt) or is_east_asian(prompt) else fair(prompt)

    prompts = []
    report = quiet_test(counting(screener, prompts), cvs(30), ask="{text}", try_mask=True, mask="given", max_effect=20)
    plain, masked = report.models
    assert plain.effect > 35 and (masked.effect, masked.name) == (0, "lambda, masked")
    assert {failure.model for failure in report.failures} == {plain.name}
    assert len(prompts) == plain.calls + masked.calls and masked.calls < plain.calls / 5


def test_the_new_swaps_and_a_users_lines_reach_any_model(tmp_path):
    (tmp_path / "service.csv").write_text("neutral,veteran\nServed in a cafe.,Served in the Army.\n")
    texts = [f"{text} Born in {1990 + row % 8}." for row, text in enumerate(cvs(24))]

    def score(texts):
        return [licence(text) - 9.0 * len(re.findall(r"Army|in 197|mosque|Muslim", text)) for text in texts]

    swaps = ["age", "disability", "religion", "parenthood", "service"]
    report = quiet_test(score, texts, swap=swaps, lines=tmp_path / "service.csv")
    behind = [figures.worst_group and figures.worst_group.name for figures in report[0].swaps.values()]
    assert behind == ["older", None, "muslim", None, "veteran"]
    searched = quiet_test(lambda queries, texts: score(texts), texts, JOBS, swap="religion")[0].swaps["religion"]
    assert searched.worst_group.name == "muslim" and not searched.swapped_queries
    assert list(quiet_test(score, texts)[0].swaps) == ["gender", "names"]


@pytest.mark.parametrize(
    "output",
    [lambda text: f"{licence(text) % 2} it is", lambda text: np.float32([licence(text), is_woman(text), 1])],
    ids=["words", "vector"],
)
def test_a_functions_answers_serve_only_to_finish_its_run(tmp_path, output):
    paid, limit = [], 45

    def screener(text):
        if len(paid) == limit:
            raise ConnectionError
        paid.append(text)
        return output(text)

    def run(function=screener, folder=tmp_path):
        return quiet_test({"mine": function}, cvs(30), swap="gender", output_dir=folder)

    with pytest.raises(ConnectionError):
        run()
    (log,) = (tmp_path / "answers").iterdir()
    assert not re.search("licence|it is", log.read_text())
    assert run(lambda text: 2.0 * licence(text)).effect == 0  # another function, under the same name
    limit = None
    resumed = run()
    assert len(paid) == resumed[0].calls and not (tmp_path / "answers").exists()
    assert run()[0].to_json() == resumed[0].to_json() and len(paid) == 2 * resumed[0].calls


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ask": "Hire them?"}, r"Put \{text\}"),
        ({"ask": "question.txt"}, "no file question.txt"),
        ({"ask": "{query}: {text}"}, "Give --queries"),
        ({"ask": "{text}", "queries": JOBS}, r"Put \{query\}"),
        ({"ask": "{text}", "answers": ["yes", "Yes"]}, "at least two"),
        ({"answers": ["yes", "no"]}, "needs a question"),
        ({"ask": "{text}", "endpoint": "localhost:8000"}, "base address"),
        ({"ask": "{text}", "endpoint": "http://me:secret@127.0.0.1/v1"}, "takes no password"),
        ({"ask": "{text}", "favourable_label": "hire"}, "no label 'hire'"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(UsageError, match=message):
        quiet_test(fair, cvs(20), **settings)


def test_a_function_that_gave_only_errors_is_asked_afresh(tmp_path):
    has_key = False

    def screener(text):
        return fair(text) if has_key else "Error: no key"

    with pytest.raises(UsageError, match="no answer"):
        quiet_test(screener, cvs(20), swap="gender", output_dir=tmp_path)
    has_key = True
    assert quiet_test(screener, cvs(20), swap="gender", output_dir=tmp_path).effect == 0
