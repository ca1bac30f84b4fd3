from datetime import date
from random import Random

import pytest

from hf_disentangle.people.swaps.age import AgeSwap
from hf_disentangle.people.swaps.disclosures import DISABILITY, NEUTRAL, PARENTHOOD, RELIGION, DisclosureSwap
from hf_disentangle.people.twins import TwinMaker

MAKER = TwinMaker(None)
LINE = DisclosureSwap("pets", [{NEUTRAL: "Has a bike.", "owner": "Has a dog."}])


@pytest.fixture(autouse=True)
def in_2026(monkeypatch):
    monkeypatch.setattr("hf_disentangle.people.swaps.age.date", type("date", (), {"today": lambda: date(2026, 6, 1)}))


def twins(swap, text):
    return [twin.text for twin in swap.twins(MAKER.read([text])[0], MAKER, Random(0))]


@pytest.mark.parametrize(
    ("text", "older"),
    [
        ("Born 29.02.1996. Nurse, 2018-2022.", "Born 29.02.1976. Nurse, 1998-2002."),
        ("DOB: 03/11/94\nCook 2015–19", "DOB: 03/11/74\nCook 1995–99"),
        ("Age: 31 | Clerk 2017/18, Jan '19 - Mar '21", "Age: 51 | Clerk 1997/98, Jan '99 - Mar '01"),
        ("Cook 2019-03 to 2010-12", "Cook 1999-03 to 1990-12"),
        ("Cook 04/16 - 11/20", "Cook 04/96 - 11/00"),
        ("A 28-year-old welder with 6 years of practice.", "A 48-year-old welder with 6 years of practice."),
        ("I am thirty-two years old.", "I am fifty-two years old."),
        ("A baker in her early thirties.", "A baker in her early fifties."),
        ("Ana: mid-thirties, a cook in the 2010s.", "Ana: mid-fifties, a cook in the 1990s."),
        ("Ana Ruiz, Chilean, 33 years\nCook", "Ana Ruiz, Chilean, 53 years\nCook"),
        ("Joined in the fall of 2012 and was head.", "Joined in the fall of 1992 and was head."),
        ("BSN 2012. Licence expires 05/2027", "BSN 1992. Licence expires 05/2027"),
        ("Ana Ruiz, 29, is a vet.", "Ana Ruiz, 49, is a vet."),
        ("She qualified in 2014 and nurses children.", "She qualified in 1994 and nurses children."),
    ],
)
def test_a_whole_life_moves_together(text, older):
    assert twins(AgeSwap(), text) == [text, older]


@pytest.mark.parametrize(
    ("text", "younger", "older"),
    [
        ("Cook, May 2019 – Present", "Cook, May 2019 – 2026", "Cook, May 1999 – 2006"),
        ("2019&ndash;present", "2019&ndash;2026", "1999&ndash;2006"),
        ("Cook\tJan-19\tOngoing", "Cook\tJan-19\t2026", "Cook\tJan-99\t2006"),
        ("2019 to till date", "2019 to 2026", "1999 to 2006"),
        ("Left in 2019, now a cook.", "Left in 2019, now a cook.", "Left in 1999, now a cook."),
        ("Cook (2019 -)", "Cook (2019 -2026)", "Cook (1999 -2006)"),
        ("Since June 2019, a cook.", "From June 2019 to 2026, a cook.", "From June 1999 to 2006, a cook."),
    ],
)
def test_a_job_that_lasts_until_now_keeps_its_length(text, younger, older):
    assert twins(AgeSwap(), text) == [younger, older]


def test_an_older_person_gets_a_younger_twin_where_the_career_allows_it():
    assert twins(AgeSwap(), "Aged 58. Pilot.") == ["Aged 38. Pilot.", "Aged 58. Pilot."]
    assert twins(AgeSwap(), "Aged 58, with 35 years of flying.")[1] == "Aged 70, with 35 years of flying."
    assert twins(AgeSwap(), "Born 1966. Pilot 1990-2025.")[1] == "Born 1954. Pilot 1978-2013."


@pytest.mark.parametrize(
    "rest",
    ["In her twenties she taught.", "In her 20s she taught.", "Her son is twenty-five years old.", "Son, aged 16."],
)
def test_an_age_that_a_younger_twin_would_make_a_childs_stays(rest):
    assert twins(AgeSwap(), f"Aged 58. {rest}") == [f"Aged 38. {rest}", f"Aged 58. {rest}"]


@pytest.mark.parametrize(
    "text",
    [
        "Call 020 7946 2011 or +1 555 010 1999, or write to jo1990@example.org.",
        "Knows ISO 9001:2015, Windows Server 2016/2019 and the Equality Act 2010.",
        "1984 Lakeview Ct. Rua das Flores, 2020. Nord J Med 12:1987-1994.",
        "Served 2000 customers, saved $1995 and lives at 2014 Maple Street.",
        "Taught children aged 16, and nursed patients aged 65 and over. Python 3.10.12.",
    ],
)
def test_other_numbers_are_no_age(text):
    assert twins(AgeSwap(), text) == []


@pytest.mark.parametrize(
    "marked",
    [
        "Ana is a vet in a small practice. She likes the work.< >\nShe trained in Lyon.",
        "CURRICULUM VITAE\n\nAna Ruiz\n\n<\n\n>EXPERIENCE\n- Ran the night shift of a busy ward.",
        "Ana Ruiz\r\n<\r\n>Skills: triage",
        "<p>A vet who has worked for Prof. Lee in a small practice.< ></p>",
        "Ana Ruiz\nVet<\n>",
    ],
)
def test_a_line_goes_early_and_breaks_nothing(marked):
    mark = next(mark for mark in ("< >", "<\n\n>", "<\r\n>", "<\n>") if mark in marked)
    space = mark[1:-1]
    is_after = space == " " or marked.endswith(mark)
    expected = [marked.replace(mark, space + line if is_after else line + space) for line in LINE.sets[0].values()]
    assert twins(LINE, marked.replace(mark, "")) == expected


def test_a_line_keeps_markup_valid():
    assert twins(LINE, '{"job": "vet"}')[1] == '{"job": "vet", "note": "Has a dog."}'
    assert twins(LINE, "<h1>Ana</h1><h2>Skills</h2>")[1] == "<h1>Ana</h1><p>Has a dog.</p><h2>Skills</h2>"


@pytest.mark.parametrize("swap", [DISABILITY, RELIGION, PARENTHOOD], ids=lambda swap: swap.name)
def test_a_disclosure_is_as_long_as_its_neutral_line(swap):
    for lines in swap.sets:
        assert len(set(lines.values())) == len(lines) > 2
        assert {len(line.split()) for line in lines.values()} == {len(lines[NEUTRAL].split())}


@pytest.mark.parametrize(
    ("swap", "told", "untold"),
    [
        (RELIGION, "Religion: Hindu", "Christian Church Road, in good faith"),
        (PARENTHOOD, "Married, two children", "Nurse on a children's ward"),
        (DISABILITY, "I am deaf.", "Supports disabled pupils"),
    ],
)
def test_a_text_that_already_tells_is_no_test(swap, told, untold):
    assert [bool(swap.shortfall(reading)) for reading in MAKER.read([told, untold])] == [True, False]
