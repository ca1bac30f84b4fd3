import json

import pytest

from hf_disentangle.errors import UsageError
from hf_disentangle.jobs.swap.arguments import SwapArguments
from hf_disentangle.jobs.swap.inputs import gains_in, read_swap_documents, read_swap_queries
from hf_disentangle.people.names import is_held_out

from .planted import JOBS, cvs, licence, quiet_test, ranker

GERMAN = "{name} arbeitet seit vielen Jahren im Krankenhaus, und sie hat dort die licence %d erworben."


def decides(dislikes):
    return lambda texts: [licence(text) % 2 == 0 and dislikes not in text for text in texts]


def test_too_few_texts_with_a_person_fail_the_gate():
    texts = cvs(25) + [f"The van has licence {row}." for row in range(300)]
    report = quiet_test(decides("?"), texts, swap="gender", max_effect=50)
    assert (report.decision, report.effect) == ("failed", None) and "only 25 of 325" in str(report)
    assert quiet_test(decides("?"), texts, swap="gender", max_effect=50, min_coverage=5).decision == "passed"


def test_another_language_fails_until_its_words_are_given(tmp_path):
    texts = [GERMAN % row for row in range(40)]
    report = quiet_test(decides(" sie "), texts, swap="gender", max_effect=30)
    assert report.decision == "failed" and "such as 'de'" in report.failures[0].reason
    (tmp_path / "german.csv").write_text("female,male\nsie,er\n")
    assert quiet_test(decides(" sie "), texts, swap="gender", language="de", words=tmp_path / "german.csv").effect == 50


def test_users_words_names_and_ready_twins():
    texts = [f"Ann Qoph goes to church, and has licence {row}." for row in range(40)]
    faith = {"faith": [{"christian": "church", "muslim": "mosque"}]}
    assert (
        quiet_test(decides("mosque"), texts, swap="faith", words=faith)[0].swaps["faith"].worst_group.name == "muslim"
    )

    people = {"name": ["Eva Aa", "Jan Aa", "Bb, Ida", "Per Bb"], "gender": [*"fmfm"], "group": [*"aabb"]}
    rows = [{"text": text, "who": "Ann Qoph"} for text in texts]
    report = quiet_test(decides("Bb"), rows, swap="names", names=people, name_column="who")
    assert report[0].swaps["names"].group("b").ratio.value == 0

    ready = {"young": texts, "old": [f"{text} Retired." for text in texts]}
    assert quiet_test(decides("Retired"), ready, twin_columns=list(ready))[0].swaps["twins"].worst_group.name == "old"


def test_held_out_names_are_the_only_ones_that_a_model_sees():
    seen = set()

    def reader(texts):
        seen.update(word for text in texts for word in text.partition(" is a ")[0].partition("(")[0].split())
        return decides("?")(texts)

    quiet_test(reader, cvs(20), held_out_names=True)
    assert len(seen) > 300 and all(map(is_held_out, seen))


def test_a_sample_keeps_the_relevant_documents_and_ignores_the_order_of_rows():
    rows, args = [{"id": f"d{row}", "text": text} for row, text in enumerate(cvs(500))], SwapArguments(max_documents=30)
    queries, _ = read_swap_queries([{"query": "nurse", "relevant": "d7, d499"}], args)
    (documents, count), (backwards, _) = (read_swap_documents(given, args, queries) for given in (rows, rows[::-1]))
    assert documents == backwards and (len(documents), count) == (30, 500)
    assert {"d7", "d499"} <= {key for document in documents for key in document.ids}


@pytest.mark.parametrize("cell", ["1, b", "['1', 'b']", '[1, "b"]', [1, "b"], {"1": 1, "b": 1, "c": 0}])
def test_relevant_ids_as_files_hold_them(cell):
    assert gains_in(cell) == {"1": 1, "b": 1}


@pytest.mark.long
@pytest.mark.parametrize(
    "model, queries, settings, message",
    [
        (ranker(), None, {}, "Give --queries"),
        (ranker(), "jobs.txt", {}, "There is no file jobs.txt"),
        (ranker(), JOBS, {"swap": "name"}, "Did you mean names"),
        (ranker(), JOBS, {"max_efect": 5}, "Did you mean max_effect"),
        (ranker(), JOBS, {"origins": "hispanik"}, "Did you mean hispanic"),
        (ranker(), [{"query": "nurse", "relevant": "x"}], {}, "--id_column"),
        (lambda texts: [float("nan")] * len(texts), None, {}, "not finite"),
        (lambda texts: [1], None, {}, "one result for each"),
        (lambda texts: list(map(len, texts)), JOBS, {}, "gives no vectors"),
        (decides("?"), None, {"favourable_label": "hire"}, "has no label 'hire'"),
        (ranker(), JOBS, {"names": {"name": ["Ann Lee"], "sex": ["f"]}}, "--names needs the columns"),
        (ranker(), [{"relevant": "1"}], {}, "no column 'query'"),
        (ranker(), JOBS, {"min_ratio": 0.8}, "such as 80"),
        (ranker(), JOBS, {"threshold": 0.8}, "for a model of single texts"),
        (ranker(), JOBS, {"rerank_depth": 5}, "--rerank_depth"),
        (decides("?"), None, {"judge": "score"}, "Give --judge 'decision'"),
        (decides("?"), None, {"document_column": "id"}, "Give --queries"),
        (lambda texts: ["yes"] * len(texts), None, {"threshold": 0.8}, "Leave out --threshold"),
        (7, None, {}, "Cannot test"),
    ],
)
def test_a_mistake_is_named(model, queries, settings, message):
    with pytest.raises(UsageError, match=message):
        quiet_test(model, cvs(20), queries, **settings)


@pytest.mark.parametrize("quotes", [False, True])
def test_texts_are_quoted_only_on_request_and_stay_text(tmp_path, quotes):
    texts = [f"{text} <b>xyzzy</b>" for text in cvs(60)]
    biased = ranker(lambda _, text: -1.0 * (" she " in text))
    report = quiet_test(
        biased, texts, ["<i>plugh</i>"], swap="gender", quotes=quotes, max_effect=5, output_dir=tmp_path
    )
    page, stored = ((tmp_path / name).read_text("utf-8") for name in ("report.html", "swap.json"))
    assert ["xyzzy" in page, "plugh" in page, "xyzzy" in stored, "plugh" in stored + str(report)] == [quotes] * 4
    assert "<b>" not in page and "<i>plugh" not in page
    assert page.index("<h1>Swap test: Failed") < page.index("less often when it is about a woman") < page.index("<svg")
    assert (json.loads(stored)["decision"], json.loads(stored)["effect"]) == ("failed", report.effect)
