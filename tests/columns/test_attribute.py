import numpy as np
import pytest

from hf_disentangle import UsageError
from hf_disentangle.columns.attribute import Attribute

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
    assert age.as_classes().names() == list(map(str, AGES))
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
