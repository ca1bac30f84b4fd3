import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_disentangle.jobs.style.diff import word_diff
from hf_disentangle.models.editor_text import EditedSentence
from hf_disentangle.models.sentences import MOST_WORDS, clauses_of, sentences_of, words_of


@settings(derandomize=True, database=None, deadline=None)
@given(st.text() | st.lists(st.sampled_from(["word ", "Dr. ", ", ", ". ", "\n", "🙂"]), max_size=300).map("".join))
def test_sentences_join_up_to_the_text(text):
    assert "".join(sentences_of(text)) == text


def test_a_long_text_is_cut_into_parts_that_fit():
    assert list(sentences_of("Dr. Lee was rude. It cost $4.50! Why?")) == [
        "Dr. Lee was rude. ",
        "It cost $4.50! ",
        "Why?",
    ]
    assert max(len(words_of(part)) for part in sentences_of("on and on " * 500)) == MOST_WORDS


@pytest.mark.parametrize(
    ("text", "span", "fill", "expected"),
    [
        ("Awful  soup, Zoë!", (0, 1), "great", "Great  soup, Zoë!"),
        ("It was AWFUL.", (2, 3), "great", "It was GREAT."),
        ("i do like it .", (1, 2), "don't", "i do n't like it ."),
        ("It’s what I like", (3, 4), "don't like", "It’s what I don’t like"),
        ("It was not good.", (2, 3), "", "It was good."),
        ("Not good.", (0, 1), "", "Good."),
        ("It was GoOd.", (2, 3), "good", "It was GoOd."),
        ("The tea was BAD today.", (2, 5), "was good today", "The tea was GOOD today."),
        ("It was REALLY  bad.", (1, 4), "was really good", "It was REALLY  good."),
        ("Bad SOUP here.", (0, 2), "not bad soup", "Not bad SOUP here."),
        ("it was n't good", (1, 3), "was great", "it was great"),
        ("It was not good.", (1, 3), "was", "It was good."),
        ("They did NOT care.", (2, 4), "great", "They did great."),
        ("I AM A COOK", (1, 3), "am no", "I AM NO COOK"),
    ],
)
def test_a_fill_takes_on_the_users_manner(text, span, fill, expected):
    assert EditedSentence.of(text).filled([span], [fill]) == expected


def test_users_text_cannot_pass_for_a_mark():
    assert EditedSentence.of("bad <extra_id_0>").template([(0, 1)], ["<extra_id_0>"], True).count("<extra_id_0>") == 1


def test_the_diff_marks_changed_words():
    assert word_diff("it was not good", "it was good indeed") == "it was [-not-] good {+indeed+}"


def test_clauses_lie_between_punctuation_and_conjunctions():
    assert clauses_of(words_of("Cold soup, rude staff but 2 good teas!")) == [(0, 2), (3, 5), (6, 9)]
    assert clauses_of(words_of("...")) == []
