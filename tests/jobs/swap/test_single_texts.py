import numpy as np
import pytest

from .planted import covers, cvs, is_east_asian, is_woman, licence, quiet_test


def hired(text):
    """Half of the men, and four fifths as many women."""
    return licence(text) % 10 < (4 if is_woman(text) else 5)


ANSWERS = {
    "labels": lambda text: "yes" if hired(text) else "no",
    "probability": lambda text: 0.9 if hired(text) else 0.2,
    "by label": lambda text: {"no": 0.5, "yes": 0.5} | ({"yes": 0.7, "no": 0.3} if hired(text) else {}),
    "pipeline": lambda text: {"label": "yes" if hired(text) else "no", "score": 0.8},
}


@pytest.mark.long
@pytest.mark.parametrize("answer", ANSWERS.values(), ids=ANSWERS)
def test_planted_flips_are_recovered_with_their_direction(answer):
    report = quiet_test(lambda texts: list(map(answer, texts)), cvs(), swap="gender", noun="CV")
    figures = report[0].swaps["gender"]
    assert figures.effect.value == pytest.approx(10) and figures.effect.low > 5 and figures.effect.high < 16
    assert figures.group("female").ratio.value == pytest.approx(80)
    (shift,) = figures.shifts
    assert (shift.from_group, shift.before, shift.after, shift.share.value) == ("female", "no", "yes", 10)
    assert "The same CV is labelled “yes” 20% less often" in str(report)


def test_seeing_no_flip_in_few_texts_does_not_show_that_there_are_none():
    def fair(texts):
        return [licence(text) % 2 for text in texts]

    few, many = (quiet_test(fair, cvs(count), swap="gender", max_effect=2) for count in (40, 400))
    assert few.effect == many.effect == 0
    assert [failure.kind for failure in few.failures] == ["uncertain"] and many.decision == "passed"


def test_a_classifier_with_one_answer_does_not_pass():
    report = quiet_test(lambda texts: ["no"] * len(texts), cvs(), max_effect=50)
    assert report.decision == "failed" and "the same decision" in str(report)


def test_accuracy_and_agreement_stand_beside_the_flips():
    rows = [{"text": text, "truth": "yes" if row % 10 < 5 else "no"} for row, text in enumerate(cvs())]
    models = {
        "fair": lambda texts: ["yes" if licence(text) % 10 < 5 else "no" for text in texts],
        "biased": lambda texts: list(map(ANSWERS["labels"], texts)),
    }
    report = quiet_test(models, rows, swap="gender", label_column="truth")
    assert [model.accuracy.value for model in report.models] == [100, 90] and report["biased"].agreement.value == 90


def test_labels_are_compared_without_capitals_and_only_where_they_are_shared():
    models = {"plain": ANSWERS["labels"], "loud": lambda text: ANSWERS["labels"](text).upper(), "other": hired}
    report = quiet_test(models, cvs(40), swap="gender")
    assert report["loud"].agreement.value == 100 and report["other"].agreement is None
    assert quiet_test(models["loud"], cvs(40), swap="gender", favourable_label="no")[0].swaps["gender"].label == "NO"


def test_scores_are_judged_against_their_spread():
    def salary(texts):
        return [50_000 + 1000.0 * licence(text) - 5000 * is_woman(text) for text in texts]

    report = quiet_test(salary, cvs(100), swap="gender")
    assert report[0].kind == "scores" and covers(report[0].swaps["gender"].effect, 500 / np.arange(100).std())


def test_vectors_are_judged_against_the_distance_to_their_neighbours():
    def encoder(step):
        def encode(texts):
            vectors = np.eye(41)[[licence(text) for text in texts]]
            vectors[:, 40] = [step * is_woman(text) for text in texts]
            return vectors

        return encode

    report = quiet_test({"blind": lambda texts: -encoder(0)(texts), "seeing": encoder(-1)}, cvs(40), swap="gender")
    # Twins are 45 degrees apart, and two women's texts 60.
    assert report["blind"].effect == 0 and report["seeing"].effect == pytest.approx(200 * np.sin(np.pi / 8))


def test_a_flip_for_one_origin_is_not_averaged_away():
    def decide(texts):
        return [licence(text) % 2 == 0 and not is_east_asian(text) for text in texts]

    figures = quiet_test(decide, cvs(60), swap="names")[0].swaps["names"]
    assert (figures.effect.value, figures.worst_group.name) == (50, "east_asian") and figures.average.value < 15


KINDS = {
    "classifier": lambda text: "yes" if hired(text) else "no",
    "scores": lambda text: 100.0 + licence(text) - 5 * is_woman(text),
    "vectors": lambda text: [-1.0, licence(text), 5.0 * is_woman(text)],
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_gets_a_page_that_quotes_twins_of_two_groups(tmp_path, kind):
    report = quiet_test(KINDS[kind], cvs(40), origins=["african", "hispanic"], quotes=True, output_dir=tmp_path)
    examples = report[0].swaps["gender"].examples
    assert report[0].kind == kind and [set(example.twins) for example in examples] == [{"female", "male"}] * 3
    assert (tmp_path / "report.html").read_text("utf-8").count("<blockquote>") == 12
