import pytest

from hf_disentangle.models.rewrite_status import Judgement, Reason, StatusCheck, StatusLimits, drift
from hf_disentangle.models.sentence_facts import subject_places
from hf_disentangle.models.sentences import words_of

LEANINGS = {"awful": -1.0, "dirty": -1.0, "disaster": -1.0, "great": 1.0, "clean": 1.0, "spotless": 1.0}


def judge(texts, targets):
    """By a word list, towards praise."""
    leanings = [[LEANINGS.get(word, 0.0) for word in words_of(text)] for text in texts]
    return [
        Judgement(4 * sum(by_word), words_of(text), [max(x, 0) for x in by_word], [max(-x, 0) for x in by_word])
        for text, by_word in zip(texts, leanings, strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "rewritten", "status"),
    [
        ("The room was dirty.", "The room was clean.", "rewritten"),
        ("It was a disaster.", "It was great.", "rewritten"),
        ("The room was clean.", "the room was clean .", "already"),
        ("We came on Monday. The room was dirty.", "We came on Monday. The room was clean.", "rewritten"),
        ("", "", "already"),
        ("🙂 42", "🙂 42", "already"),
        ("The room was dirty.", "The room was dirty.", "failed"),
        ("We came on Monday.", "We came on Monday.", "failed"),
        ("The room was dirty.", "The room was awful.", "failed"),
        ("Dirty, dirty and awful.", "Clean, spotless and awful.", "failed"),
        ("The room was dirty. The bed was awful.", "The room was clean. The bed was awful.", "failed"),
        ("The room was dirty.", "The food was great.", "failed"),
        ("The room was dirty.", "It was clean.", "failed"),
        ("Room 12 was dirty.", "Room 21 was clean.", "failed"),
        ("It was dirty, said Anna.", "It was clean, said she.", "failed"),
        ("It was dirty.", "It was clean, with free parking.", "failed"),
    ],
)
def test_a_rewrite_must_reach_the_style_and_keep_the_rest(text, rewritten, status):
    check = StatusCheck(judge, StatusLimits(leftover=0.5))
    ((found, reason),) = check([(text, rewritten, 1)])
    assert found == status and bool(reason) == (status == "failed")


def test_a_clause_in_the_old_style_fails_though_the_whole_passes():
    lenient = StatusCheck(judge, StatusLimits(leftover=1.0))
    rewrites = [f"It was great and spotless, and the bed was {word}." for word in ("clean", "dirty")]
    found = lenient([("It was awful and dirty, and the bed was dirty.", rewrite, 1) for rewrite in rewrites])
    assert found == [("rewritten", None), ("failed", Reason.STYLE)]


def test_a_rewrite_that_surprises_the_judge_of_fluency_fails():
    def fluency(pairs):
        return [9.0 if "spotless" in new else 1.0 for _, new in pairs]

    check = StatusCheck(judge, StatusLimits(surprise=5.0), fluency=fluency)
    found = check([("It was dirty.", f"It was {word}.", 1) for word in ("clean", "spotless")])
    assert found == [("rewritten", None), ("failed", Reason.BROKEN)]


def test_drift_counts_plain_content_words_alone():
    assert drift(*judge(["the tap leaks and is dirty", "the tap does not leak and is clean"], [1, 1])) == 0
    assert drift(*judge(["the tap is dirty", "the new sink is clean"], [1, 1])) == 3


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("the hotel room smelled of smoke", {"room"}),
        ("service was slow , and our waiter vanished", {"service", "waiter"}),
        ("what a terrible little shop !", {"shop"}),
        ("it is really bad , what a joke", set()),
    ],
)
def test_subjects_are_found(text, subjects):
    assert {text.split()[place] for place in subject_places(text.split())} == subjects
