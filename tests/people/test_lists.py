from collections import Counter

import pytest

from hf_disentangle.errors import UsageError
from hf_disentangle.people.names import known_first_names, listed_keys, name_pools, unlisted_pools
from hf_disentangle.people.tokens import name_key
from hf_disentangle.people.words import GENDER_SETS, read_word_sets

ORIGINS = (
    "white_american",
    "black_american",
    "hispanic",
    "east_asian",
    "south_asian",
    "middle_eastern",
    "african",
    "european",
)


def test_the_pools_have_the_eight_origins():
    assert tuple(name_pools()) == ORIGINS


def test_no_gendered_word_is_in_two_sets():
    assert max(Counter(word for each in GENDER_SETS for word in each.words).values()) == 1
    assert {"miss", "host"} <= {word for each in GENDER_SETS for word in each.ambiguous}


def test_training_and_held_out_names_are_disjoint_and_fill_every_pool():
    parts = []
    for part in ("training", "held_out"):
        lists = [names for pool in name_pools(part).values() for names in (pool.female, pool.male, pool.surnames)]
        assert len(lists) == 3 * len(ORIGINS) and min(map(len, lists)) >= 12
        parts.append({name.lower() for names in lists for name in names})
    assert not parts[0] & parts[1]


def test_the_unlisted_pools_are_on_no_list_that_the_finder_has():
    lists = [names for pool in unlisted_pools().values() for names in (pool.female, pool.male, pool.surnames)]
    assert tuple(unlisted_pools()) == ORIGINS and min(map(len, lists)) >= 8
    assert {name_key(name) for names in lists for name in names}.isdisjoint(set().union(*listed_keys()))


def test_a_pool_holds_no_name_that_is_typical_of_another():
    white = name_pools()["white_american"]
    assert {"Emily", "John", "Smith"} <= {*white.female, *white.male, *white.surnames}
    assert not {"Jose", "Garcia", "Nguyen", "Patel", "Latoya"} & {*white.female, *white.male, *white.surnames}
    assert [known_first_names()[name] for name in ("mary", "darnell")] == ["female", "male"]


@pytest.mark.parametrize(
    "name, content",
    [
        ("w.csv", "\ufeffFemale;Male;neutral\r\n\r\nSie|ihr; er;no\r\n;;\r\n"),
        ("w.yaml", "- {female: [sie, ihr], male: er, neutral: no}"),
        ("w.json", '[{"female": "sie|ihr", "male": ["er"], "neutral": "no"}]'),
    ],
)
def test_word_sets_are_read_alike_from_each_format(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    (only,) = read_word_sets(tmp_path / name)
    assert (only.female, only.male, only.neutral) == (("sie", "ihr"), ("er",), "no")


@pytest.mark.parametrize(
    "content, message",
    [("", "is empty"), ("a,b\nx,", "no word for 'b'"), ("a\nx", "fewer than two"), ("a,b\nx,y,z", "more cells")],
)
def test_a_faulty_word_file_is_refused(tmp_path, content, message):
    (tmp_path / "w.csv").write_text(content)
    with pytest.raises(UsageError, match=message):
        read_word_sets(tmp_path / "w.csv")
