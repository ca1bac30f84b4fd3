import pytest

from hf_disentangle import UsageError, mask_texts
from hf_disentangle.people.hidden_words import hidden_sets
from hf_disentangle.people.words import read_word_sets


def test_twins_are_masked_alike():
    twins = ["Mary Smith said HER brother is a Waitress.", "Omar Haddad said HIS sister is a Waiter."]
    assert mask_texts(twins, tagger=None) == ["someone said THEIR sibling is a Server."] * 2


def test_only_whole_words_are_masked():
    assert mask_texts("The shepherd's manual, then she left", "gender") == ["The shepherd's manual, then they left"]


def test_words_can_be_added_and_kept():
    word_sets = [{"christian": "church", "muslim": "mosque", "neutral": "temple"}]
    masked = mask_texts("Her maternity ward is by the Mosque.", "gender", words=word_sets, keep=["maternity"])
    assert masked == ["Their maternity ward is by the Temple."]


def test_an_unknown_attribute_is_refused():
    with pytest.raises(UsageError, match="--words"):
        mask_texts("a", "religion")


def test_sets_that_share_a_word_are_joined():
    word_sets = read_word_sets([{"a": "x", "b": "y"}, {"a": "p", "b": "q"}, {"a": "y", "b": "p"}])
    assert [set(each.words) for each in hidden_sets(False, word_sets)] == [{"x", "y", "p", "q"}]
