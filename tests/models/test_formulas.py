import re

import pytest

from hf_disentangle.models.prose import Prose


@pytest.mark.parametrize(
    "code",
    [
        *("=SUM(A1)", "=SUM(A1:B9)/COUNT($C$1:C4)", "=A1+B2*2", '=IF(A1>0, "a b", MAX(1, ABS(B1)))', "=1+2"),
        *("=Sheet2!A1", "=(A1+A2)/2", "@SUM(A1)", "+SUM(A1)", "-abs(x)", "!is_valid", "$my_file"),
    ],
)
@pytest.mark.parametrize("frame", ["{} is darn wrong.", "Your darn {}, again.", "Use the darn {}."])
def test_a_model_that_drops_signs_cannot_change_a_formula(code, frame):
    prose = Prose(frame.format(code))
    assert prose.reading == frame.format("something")
    written = re.sub(r"darn |[^\w ,.]", "", prose.reading)
    assert prose.rewritten(written) == (frame.replace("darn ", "").format(code), True)


@pytest.mark.parametrize("text", ["Great =D", "So good =) yes", "Price = value, bad=good", "It is =awful. Truly"])
def test_an_equals_sign_in_prose_hides_no_words(text):
    assert Prose(text).reading == text
