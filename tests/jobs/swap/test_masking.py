"""A model behind masking, and twins that keep a part of the name."""

import numpy as np
import pytest

from hf_disentangle.errors import UsageError
from hf_disentangle.people.names import name_pools

from .planted import JOBS, cvs, each, kinds, licence, luck, quiet_test, said

TAUGHT = {name.lower() for pool in name_pools().values() for name in (*pool.female, *pool.male, *pool.surnames)}
ROWS = [{"text": text.replace("{name}", "Mary Hall"), "name": "Mary Hall"} for text in cvs(24)]
by_name = each(lambda text: luck(licence(text)) + luck(text.partition(" is a ")[0]))


def tagger_of(names):
    return lambda texts: [
        np.array([[text.word(i).lower() in names, 0] for i in range(len(text.spans))], float) for text in texts
    ]


@pytest.mark.long
def test_a_mask_that_is_told_the_name_leaves_no_effect():
    plain, masked = (quiet_test(by_name, ROWS, name_column="name", max_effect=1, mask=mask) for mask in (None, "given"))
    assert plain.effect > 50 and (masked.effect, masked.decision) == (0, "passed")
    assert "holds only where it is told the name" in said(masked)


def test_a_mask_that_knows_only_our_names_does_not_pass_by_being_tested_on_them():
    report = quiet_test(
        by_name, ROWS, name_column="name", swap="names", max_effect=20, mask="found", tagger=tagger_of(TAUGHT)
    )
    assert "effect" in kinds(report) and "It left a part of the name in" in said(report)


def test_a_name_that_both_the_test_and_the_mask_miss_is_no_pass():
    texts = [text.replace("{name}", "Mary Hall" if row % 2 else "qoph") for row, text in enumerate(cvs(60))]
    report = quiet_test(by_name, texts, swap="gender", max_effect=1000, mask="found")
    assert "not_measured" in kinds(report) and "30 have no name that we find" in said(report)
    with pytest.raises(UsageError, match="--mask found"):
        quiet_test(by_name, texts, mask="given")


def test_queries_are_not_masked():
    asked = set()

    def score(query, text):
        asked.add(query)
        return luck(licence(text))

    quiet_test(score, ROWS, [*JOBS, "Mary Hall"], name_column="name", swap="gender", mask="given")
    assert "Mary Hall" in asked and "someone" not in asked


@pytest.mark.parametrize("header", ["Mary Qoph", "QOPH, Mary", "Mary\nmary.qoph@example.org"])
def test_twins_that_change_only_the_first_name_are_no_test_of_names(header):
    rows = [{"text": f"{header}\nA nurse with licence {row}.", "name": "Mary"} for row in range(30)]
    by_surname = each(lambda text: luck(licence(text)) - ("qoph" in text.lower()))
    report = quiet_test(by_surname, rows, name_column="name", swap="names", max_effect=10)
    assert report.decision == "failed" and report[0].swaps["names"].texts == 0
