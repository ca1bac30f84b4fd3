from random import Random

import pytest

from hf_disentangle import UsageError, mask_texts
from hf_disentangle.blinding.examples import ExampleMaker
from hf_disentangle.blinding.name_supply import NameSupply
from hf_disentangle.blinding.passages import passages_of
from hf_disentangle.people.hidden_words import hidden_sets
from hf_disentangle.people.names import name_pools
from hf_disentangle.people.words import read_word_sets


def test_twins_are_masked_alike():
    twins = ["Mary Smith said HER brother is a Waitress.", "Omar Haddad said HIS sister is a Waiter."]
    assert mask_texts(twins, tagger=None) == ["someone said THEIR sibling is a Server."] * 2


def test_only_whole_words_are_masked():
    assert mask_texts("The shepherd's manual, then she left", "gender") == ["The shepherd's manual, then they left"]


def test_words_can_be_added_and_kept():
    own = [{"christian": "church", "muslim": "mosque", "neutral": "temple"}]
    masked = mask_texts("Her maternity ward is by the Mosque.", "gender", words=own, keep=["maternity"])
    assert masked == ["Their maternity ward is by the Temple."]


def test_an_unknown_attribute_is_refused():
    with pytest.raises(UsageError, match="--words"):
        mask_texts("a", "religion")


def test_sets_that_share_a_word_are_joined():
    own = read_word_sets([{"a": "x", "b": "y"}, {"a": "p", "b": "q"}, {"a": "y", "b": "p"}])
    assert [set(each.words) for each in hidden_sets(False, own)] == [{"x", "y", "p", "q"}]


def test_a_passage_has_slots_for_names_and_keeps_familiar_terms():
    texts = [f"Mary J. Fleming ran Kubernetes for {years} years in Zzyzx{'z' * years}." for years in range(8)]
    likeness = {"mary": 0.9, "fleming": 0.6, "ran": 0.0, "for": 0.0, "years": 0.0}
    assert passages_of(texts, likeness)[2] == "{name} ran Kubernetes for 2 years in ."
    assert passages_of(texts, likeness, keep={"fleming"})[2] == "{name} J. Fleming ran Kubernetes for 2 years in ."


def test_twins_differ_from_the_nameless_text_only_by_names():
    maker, rng = ExampleMaker(NameSupply({"fleming": 0.9})), Random(0)
    passages = ["{name} fixed the roof, and {name} went home early", "a text that names nobody at all"] * 5
    for example in (example for _ in range(30) for example in maker.batch(passages, rng)):
        assert example.twins[0][0].names
        for (twin,) in example.twins:
            rest = twin.text
            for start, end in reversed(twin.names):
                rest = rest[:start] + rest[end:]
            assert "".join(rest.split()) == "".join(example.nameless[0].text.split())


def test_tuning_never_gets_a_name_that_the_swap_test_holds_out():
    held_out = {name.lower() for pool in name_pools("held_out").values() for name in (*pool.male, *pool.surnames)}
    supply, rng = NameSupply(dict.fromkeys(held_out, 0.9)), Random(0)
    assert held_out.isdisjoint(part for _ in range(5000) for part in supply.full(rng).lower().split())
