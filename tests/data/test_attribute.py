import numpy as np
import pandas as pd
import pytest

from hf_disentangle import UsageError
from hf_disentangle.data.attribute import Attribute

AGES = [*range(20, 60), *range(20, 60), ""]


def test_only_quantities_are_binned():
    age = Attribute.of("age", AGES, 4)
    assert list(age.values) == ["20 to 29", "30 to 39", "40 to 49", "50 to 59"] and list(age.ids[-2:]) == [3, -1]
    assert not Attribute.of("stars", [1, 2, 3, 4, 5] * 20, 4).is_numeric
    with pytest.raises(UsageError, match="like an id"):
        Attribute.of("row", range(500), 4)


def test_a_numeric_attribute_keeps_its_numbers_and_bins_further_ones_alike():
    age = Attribute.of("age", AGES, 4)
    np.testing.assert_array_equal(age.take(np.array([3, 80])).numbers, [23, np.nan])
    assert list(age.ids_of([5, 29, 29.5, "99", None])) == [0, 0, 1, 3, -1]
    assert list(age.cells) == list(map(str, AGES))
    with pytest.raises(UsageError, match="'old' among the numbers"):
        age.ids_of(["old"])


def test_minus_one_is_blank_unless_it_is_a_class():
    assert list(Attribute.of("sign", [-1, 1]).ids_of([-1, 1, None])) == [0, 1, -1]
    assert list(Attribute.declared("group", [0, 1]).ids_of([-1, 1, None])) == [-1, 1, -1]


def test_an_intersection_has_the_combinations_that_occur_and_the_blanks_of_each_part():
    gender, city = Attribute.of("gender", ["f", "m", "f", "", "f"]), Attribute.of("city", ["a", "a", "b", "b", None])
    both = Attribute.intersection([gender, city])
    assert (both.name, both.names()) == ("gender × city", ["f × a", "m × a", "f × b", "", ""])
    assert len(both.values) == 3 and list(both.known) == [True, True, True, False, False]


RNG = np.random.default_rng(0)
INCOMES = np.exp(10.5 + 0.6 * RNG.normal(size=2000))


@pytest.mark.parametrize(
    ("name", "cells", "classes"),
    [
        ("country", np.arange(600) % 16, 16),
        ("country", [*np.arange(600) % 16 + 1, "NA"], 16),
        ("country", np.arange(600) % 16 * 1.0, 16),
        ("country_code", np.arange(600) % 16 + 101, 16),
        ("area", np.tile(RNG.integers(10_000, 99_999, 20), 30), 20),
        ("area", pd.Series(np.arange(600) % 16 + 101, dtype="category"), 16),
        ("age", AGES, None),
        ("income", INCOMES.astype(int), None),
        ("income", INCOMES.round(-4), None),
        ("share", np.arange(600) % 16 / 16, None),
    ],
)
def test_codes_are_classes_and_quantities_are_binned(name, cells, classes):
    read = Attribute.of(name, cells, None)
    assert (read.is_numeric, len(read.values)) == (classes is None, classes or 4)


def test_it_says_what_it_chose_and_bins_overrule_it():
    codes = np.arange(600) % 16
    assert "16 classes" in Attribute.of("y", codes, None).note and "binned" in Attribute.of("y", codes, 4).note
    assert Attribute.of("y", codes, 0).note is None
    for name, ids in (("row", range(500)), ("user_id", INCOMES.astype(int))):
        with pytest.raises(UsageError, match="like an id"):
            Attribute.of(name, ids, None)
