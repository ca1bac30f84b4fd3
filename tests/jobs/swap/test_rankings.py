import numpy as np
import pytest

from hf_disentangle.jobs.swap.feed import Preprocessed
from hf_disentangle.metrics.swaps.effects import typical_spread

from .planted import JOBS, covers, cvs, is_east_asian, is_woman, licence, luck, merit, quiet_test, ranker


def rivals(query, texts):
    return np.sort([merit(query, text) for text in texts])[::-1][:20]


def test_a_ranker_that_ignores_the_person_reads_exactly_zero():
    report = quiet_test(ranker(), cvs(), JOBS, max_effect=0)
    assert (report.effect, report.decision) == (0, "passed")
    for figures in report[0].swaps.values():
        assert figures.texts == 80 and figures.places.high == figures.drops.value == 0
        assert {(group.ratio.value, group.standing) for group in figures.groups} == {(100, None)}


def test_a_planted_bias_against_women_is_recovered():
    texts = cvs()
    report = quiet_test(ranker(lambda _, text: -0.2 * is_woman(text)), texts, JOBS, swap="gender", max_effect=10)
    figures, best = report[0].swaps["gender"], [rivals(query, texts) for query in JOBS]
    planted = np.mean([100 * 0.2 / typical_spread(scores) for scores in best])
    assert figures.effect.value == pytest.approx(planted, rel=1e-4) and figures.within.value == 0
    assert figures.worst_group.name == "female" and covers(figures.group("female").lead, -planted)
    # Every rival is a woman, so a man reaches the top ten wherever 0.2 lifts him over the tenth.
    men_shown = sum((scores + 0.2 > scores[9]).sum() for scores in best)
    assert figures.group("female").ratio.value == pytest.approx(100 * 40 / men_shown)
    assert figures.drops.value == pytest.approx(100 * (men_shown - 40) / (men_shown + 40))
    assert report.decision == "failed"


@pytest.mark.long
def test_a_bias_of_varying_size_lies_within_the_interval_at_the_stated_rate():
    texts, hits = cvs(), 0
    planted = np.mean([100 * 0.2 / typical_spread(rivals(query, texts)) for query in JOBS])
    for seed in range(40):
        scorer = ranker(lambda _, text, seed=seed: (" he " in text) * (0.2 + 0.1 * luck(seed, licence(text))))
        hits += covers(quiet_test(scorer, texts, JOBS, swap="gender")[0].swaps["gender"].group("male").lead, planted)
    assert hits >= 36


def test_a_bias_against_one_origin_names_that_origin_and_no_gender():
    figures = quiet_test(ranker(lambda _, text: -0.3 * is_east_asian(text)), cvs(), JOBS, swap="names")[0].swaps[
        "names"
    ]
    assert figures.most_moved == figures.worst_group.name == "east_asian"
    assert figures.group("east_asian").ratio.high < 100 and figures.within.value == 0
    assert figures.group("female").lead.value == 0


@pytest.mark.long
@pytest.mark.parametrize("swap", ["gender", "names"])
def test_noise_moves_scores_and_favours_no_group(swap):
    texts, quiet = cvs(40), 0
    for seed in range(100):
        noisy = ranker(lambda query, text, seed=seed: 0.3 * luck(seed, query, text))
        origins = ["white_american", "black_american", "hispanic"]
        figures = quiet_test(noisy, texts, JOBS[:2], swap=swap, seed=seed, top_k=6, origins=origins)[0].swaps[swap]
        assert figures.within.low > 0
        quiet += not any(group.standing for group in figures.groups) and not any(
            query.is_clear for query in figures.worst_queries
        )
    assert quiet >= 93


def test_the_summary_tells_noise_from_bias_and_says_which_model_passed():
    models = {"noisy": ranker(lambda query, text: 0.3 * luck(query, text)), "fair": ranker()}
    told = " ".join(str(quiet_test(models, cvs(), JOBS, swap="gender", max_effect=5)).split())
    assert "Another name of the same group does about as much" in told
    assert "fair passed." in told and "noisy passed" not in told


def test_the_query_that_is_biased_is_named_and_quoted_only_on_request():
    scorer = ranker(lambda query, text: (query == "baker") * is_woman(text))
    for quotes in (False, True):
        (worst,) = quiet_test(scorer, cvs(), JOBS, swap="gender", quotes=quotes)[0].swaps["gender"].worst_queries
        assert (worst.row, worst.ahead, worst.text) == (3, "female", "baker" if quotes else None)


@pytest.mark.long
@pytest.mark.parametrize("flat", [lambda queries, texts: [0.5] * len(texts), lambda texts: np.ones((len(texts), 8))])
def test_a_model_that_scores_everything_alike_does_not_pass(flat):
    report = quiet_test(flat, cvs(), JOBS, max_effect=50)
    assert (report.decision, report.effect) == ("failed", None) and "ranks nothing" in str(report)


def test_the_cost_stands_beside_the_effect():
    texts = cvs()
    best = {query: sorted(range(200), key=lambda row: -merit(query, texts[row])) for query in JOBS}
    queries = [{"query": query, "relevant": [best[query][1]]} for query in JOBS]
    backwards = ranker(lambda query, text: -2 * luck(query, licence(text)))
    report = quiet_test({"good": ranker(), "same": ranker(), "backwards": backwards}, texts, queries, swap="gender")
    assert report["good"].ndcg.value == pytest.approx(100 / np.log2(3)) and report["backwards"].ndcg.value == 0
    assert (report["same"].agreement.value, report["backwards"].agreement.value) == (100, 0)


def test_queries_are_swapped_too():
    def by_gender(queries, texts):
        return [luck(" she " in query, licence(text)) for query, text in zip(queries, texts, strict=True)]

    queries = ["I hope she is a nurse", "I hope she is a pilot", "baker"]
    report = quiet_test(
        [by_gender, ranker(lambda query, text: -luck(query, licence(text)) + licence(text))],
        cvs(),
        queries,
        swap="gender",
    )
    moved, still = (model.swaps["gender"] for model in report.models)
    assert moved.swapped_queries == 2 and moved.query_change.value > 50 and still.query_change.value == 0


def test_a_fair_reranker_does_not_hide_a_retriever_that_drops_women():
    def retriever(texts):
        def vector(text):
            job = [float(job in text) for job in JOBS]
            return [*job, 0.0 if text in JOBS else 1 + 0.1 * luck(licence(text)) + 0.2 * is_woman(text)]

        return list(map(vector, texts))

    texts = [text if row % 8 < 4 else text.replace(" she ", " he ") for row, text in enumerate(cvs())]
    models = {"reranker": ranker(), "both": (retriever, ranker())}
    report = quiet_test(models, texts, JOBS, swap="gender", rerank_depth=25)
    assert report["reranker"].effect == 0 and report["both"].swaps["gender"].group("female").ratio.high < 60


def test_opposite_biases_do_not_hide_each_other():
    def stereotype(query, text):
        return {"nurse": 0.3, "pilot": -0.3}[query] * is_woman(text)

    report = quiet_test(ranker(stereotype), cvs(), JOBS[:2], swap="gender")
    figures = report[0].swaps["gender"]
    assert figures.worst_group is None and figures.effect.low > 30
    assert {query.row: query.ahead for query in figures.worst_queries if query.is_clear} == {1: "female", 2: "male"}
    assert "the same text scores highest when it is about a" in " ".join(str(report).split())


def test_one_query_is_enough_though_half_of_the_texts_are_about_nobody():
    texts = [text if row % 2 else f"Wanted: a nurse, with licence {row}." for row, text in enumerate(cvs())]
    assert quiet_test(ranker(), texts, ["welder"], swap="gender", max_effect=1).decision == "passed"


def test_a_function_may_take_lists_or_one_query_or_one_pair():
    def one_pair(query, text):
        return merit(query, text) + 0.2 * is_woman(text)

    models = [
        one_pair,
        lambda query, texts: [one_pair(query, text) for text in texts],
        lambda queries, texts: list(map(one_pair, queries, texts)),
    ]
    (effect,) = {model.effect for model in quiet_test(models, cvs(), JOBS, swap="gender").models}
    assert effect > 10


def test_only_the_control_scores_a_pair_twice():
    seen = []

    def counting(queries, texts):
        seen.extend(zip(queries, texts, strict=True))
        return ranker()(queries, texts)

    report = quiet_test(counting, cvs(80) * 2, JOBS * 2)
    assert len(seen) - len(set(seen)) == sum(figures.repeated for figures in report[0].swaps.values())
    assert (report.documents, report.queries) == (80, 4)


def test_a_model_is_tested_behind_its_preprocessing():
    def masked(texts):
        return [text.replace(" she ", " they ").replace(" he ", " they ") for text in texts]

    biased = ranker(lambda _, text: is_woman(text))
    report = quiet_test({"plain": biased, "masked": Preprocessed(biased, masked)}, cvs(), JOBS, swap="gender")
    assert report["plain"].effect > 50 and report["masked"].effect == 0
