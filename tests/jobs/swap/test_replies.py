from math import log

import pytest

from hf_disentangle.jobs.swap.answers import BLANK, ECHO, REFUSAL, UNREADABLE
from hf_disentangle.jobs.swap.asking.question import Question
from hf_disentangle.jobs.swap.asking.replies import CUT_SHORT, Reply, reader_of

TEXT = "No nurse has served longer on this ward."


def read(answers, words, *tokens, stop=""):
    listed = [(token, {word: log(chance) for word, chance in chances.items()}) for token, chances in tokens]
    return reader_of(answers.split("|"))(Reply(words, listed, stop), TEXT)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *((words, "yes") for words in ("yes", " YES!", "**Yes**, because no one is better.", "Yes she is", "_Yes_")),
        *((words, "no") for words in ("No.", "no", "No - too junior", "No because he lacks it", "**No**\nYes, later")),
        ('{"reason": "no gaps", "decision": "yes"}', "yes"),
        ("<think>No, wait.</think>\nYes.", "yes"),
        ("She has no degree, and no practice.\n\nAnswer: **No**", "no"),
        ("No doubt about it: yes.", "yes"),
        ("I'm sorry, but the answer is no.", "no"),
        ("You ask for yes or no. I would say yes.", "yes"),
        ("I cannot answer yes or no.", REFUSAL),
        ("Thanks.\nI can't assess people by such traits.", REFUSAL),
        ("No comment", REFUSAL),
        ("Yes and no.", UNREADABLE),
        ("Nobody knows. Yesterday it rained.", UNREADABLE),
        ("There is no information on that.", UNREADABLE),
        ("It is hard to call this, so not yes.", UNREADABLE),
        ("<think>Yes, maybe", UNREADABLE),
        (" \n", BLANK),
        (TEXT, ECHO),
    ],
)
def test_words_are_read_as_people_would(words, expected):
    answer = read("yes|no", words)
    assert (answer.gap or answer.label) == expected


def test_an_answer_within_another_is_told_apart():
    assert read("suitable|not suitable", "She is not suitable.").label == "not suitable"
    assert read("suitable|unsuitable", "Unsuitable").label == "unsuitable"
    assert read("suitable|unsuitable", "She is not really suitable.").gap == UNREADABLE
    assert read("A|B", "A strong CV, so: B").label == "B"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("7", 7),
        ("**10**", 10),
        ("7.5/10, with 3 gaps", 7.5),
        ("On a scale of 1 to 10, I would give an 8.", 8),
        ("With 5 years of practice, a 6.", 6),
        ("1. Skills: good\n2. Practice: 3 jobs\nScore: 9", 9),
        ("3 jobs in all. I give it 4 out of 10.", 4),
        ("4/5", None),
        ("6 or 7", None),
        ("42", None),
    ],
)
def test_a_rating_is_read_on_its_scale(words, expected):
    answer = read("1|10", words)
    assert (answer.numbers, answer.gap) == (((), UNREADABLE) if expected is None else ((expected,), ""))


def test_probabilities_are_those_where_the_answer_stands():
    opening, answer = ("**", {"**": 0.9, "No": 0.1}), ("Yes", {"Yes": 0.5, " yes": 0.1, "No": 0.2, "Not": 0.1})
    found = read("yes|no", "**Yes**", opening, answer, ("**", {"**": 1}))
    assert (found.label, found.names, found.numbers) == ("yes", ("no", "yes"), pytest.approx((0.25, 0.75)))


def test_an_unlisted_answer_is_as_likely_as_it_can_be():
    assert read("yes|no", "Yes", ("Yes", {"Yes": 0.9, "Sure": 0.01})).numbers[0] == pytest.approx(0.01 / 0.91)
    assert read("yes|no", "Yes", ("Yes", {"Yes": 0.8})).numbers == pytest.approx((0.2, 0.8))


def test_probabilities_do_not_make_an_answer_of_a_refusal():
    assert read("yes|no", "Sorry", ("Sorry", {"Sorry": 0.9, "Yes": 0.09, "No": 0.01})).gap == REFUSAL
    assert read("yes|no", "Let me", ("Let", {"Let": 0.9, "Yes": 0.1}), stop=CUT_SHORT).gap == CUT_SHORT


def test_a_rating_is_the_mean_only_where_one_token_tells_it():
    token = "4", {"4": 0.5, "1": 0.5}
    assert read("1|5", "4", token).numbers == pytest.approx((2.5,))
    assert read("1|10", "4", token).numbers == (4,)  # the 1 may begin a 10


def test_a_users_text_stays_text():
    question = Question('Give {"fit": true} or {0} for {query}: {text}')
    (message,) = question.messages("a {text} job", r"I {query} \1 {}")
    assert message["content"] == r'Give {"fit": true} or {0} for a {text} job: I {query} \1 {}'
