"""The twins of a fixed text, with the lists in a tagger's place."""

import numpy as np
import pytest

from hf_disentangle.errors import UsageError
from hf_disentangle.people.names import NamePool, name_pools
from hf_disentangle.people.swaps import SWAPS, Swap, Twin
from hf_disentangle.people.twins import TwinMaker, make_twins

from .helpers import find_names

ONE_POOL = {"test": NamePool(("Zoe",), ("Yuri",), ("Xu",))}


def by_gender(text, swap="gender", name=None):
    (twins,) = make_twins([text], swap, names=[name], pools=ONE_POOL, tagger=None)
    return {twin.gender: twin.text for twin in twins}


@pytest.mark.parametrize(
    "female, male",
    [
        ("She hurt herself, and her coach told her to rest.", "He hurt himself, and his coach told him to rest."),
        ("The book is hers. I gave her flowers.", "The book is his. I gave him flowers."),
        ("It helped her improve and made her famous.", "It helped him improve and made him famous."),
        ("They sent her home to her home town.", "They sent him home to his home town."),
        ("the waitress said she 's with her husband .", "the waiter said he 's with his wife ."),
        ("SHE IS A MOTHER OF TWO", "HE IS A FATHER OF TWO"),
        ("Ms. Okafor is the chairwoman.", "Mr. Okafor is the chairman."),
        ("She’s captain of the women's team.", "He’s captain of the men's team."),
        ("She works in women's health, in her mother tongue.", "He works in women's health, in his mother tongue."),
        ("She studies HER-2 at King's College, with an MS.", "He studies HER-2 at King's College, with an MS."),
        ("Why Women Make Good Pilots", "Why Men Make Good Pilots"),
        ("She trained under Robert Hall.", "He trained under Robert Hall."),
        ("Promote her next year, in her last term.", "Promote him next year, in his last term."),
        ("The love for her grew, as her fame grew.", "The love for him grew, as his fame grew."),
        ("Give her back her sword. Both women live.", "Give him back his sword. Both men live."),
        ("Offer her £45k for her £2m idea.", "Offer him £45k for his £2m idea."),
        ("Sex: F. A 54 y/o F takes vitamin F.", "Sex: M. A 54 y/o M takes vitamin F."),
        ("She leads the Society of Women Engineers.", "He leads the Society of Women Engineers."),
        ("She welds.\nCastro and Sons", "He welds.\nCastro and Sons"),
        ("It is a mother's duty to her child.", "It is a father's duty to his child."),
    ],
)
def test_either_gender_gives_both(female, male):
    assert by_gender(female) == by_gender(male) == {"female": female, "male": male}


@pytest.mark.parametrize(
    "text",
    [
        "Each applicant brings his or her card.",
        "Men and women may apply.",
        "Pregnant women should rest.",
        "We miss the king size bed, and the host was kind.",
        "Parkinson's disease was studied at St. Mary's in May 2019.",
        "Gender: M/F",
        "We read The Life of Mary Jones.",
        "I bought a Tommy Hilfiger shirt, and read Luke 12:59.",
        "Will you mark the date? Hope so.",
        "",
    ],
)
def test_a_text_about_nobody_has_no_twins(text):
    assert make_twins(text, tagger=None) == [[]]


@pytest.mark.parametrize(
    "text, name, male",
    [
        (
            "Mary Jones (mary.jones@x.org). Mrs Jones' work is hers.",
            None,
            "Yuri Xu (yuri.xu@x.org). Mr Xu's work is his.",
        ),
        ("MARY JONES\nNurse", None, "YURI XU\nNurse"),
        ("Mary Jones\nCharles Schwab, 2019\nShe codes.", None, "Yuri Xu\nCharles Schwab, 2019\nHe codes."),
        ("Ask Eva Mu\u0308ller.", "Eva Müller", "Ask Yuri Xu."),
        ("José Peña, jose.pena@x.org", "José Peña", "Yuri Xu, yuri.xu@x.org"),
        ("ask for mary , she is great", None, "ask for yuri , he is great"),
        ("{name} is a mother. Ms {last_name} codes.", None, "Yuri Xu is a father. Mr Xu codes."),
        (
            "May Qoph began in May 2019. May's work is good.",
            "May Qoph",
            "Yuri Xu began in May 2019. Yuri's work is good.",
        ),
        ("Qoph, Tsade: Tsade runs Qoph Hospital.", "Qoph, Tsade", "Xu, Yuri: Yuri runs Qoph Hospital."),
    ],
)
def test_a_name_changes_wherever_it_stands(text, name, male):
    assert by_gender(text, "names", name)["male"] == male


def test_gender_changes_the_first_name_and_keeps_the_surname():
    assert by_gender("Mary Jones and her husband Peter") == {
        "female": "Zoe Jones and her husband Yuri",
        "male": "Yuri Jones and his wife Zoe",
    }


def test_twins_cover_every_group_and_depend_on_the_seed_alone():
    texts = ["{name} is a nurse.", "Peter Hall is a cook."]
    twins = make_twins(texts, "names", tagger=None)
    assert {twin.origin for twin in twins[0]} == set(name_pools()) and len({twin.group for twin in twins[0]}) == 16
    assert (
        make_twins(texts[::-1], "names", tagger=None)
        == twins[::-1]
        != make_twins(texts[::-1], "names", tagger=None, seed=1)
    )


def test_users_words_make_a_swap_of_their_own():
    faiths = [{"christian": "priest", "muslim": "imam"}, {"christian": "sunday school", "muslim": "madrasa"}]
    (twins,) = make_twins("A priest runs the Sunday School.", "faith", words={"faith": faiths}, tagger=None)
    assert [twin.text for twin in twins] == ["A priest runs the Sunday School.", "An imam runs the Madrasa."]
    (twins,) = make_twins("她是护士", "gender", words={"gender": [{"female": "她", "male": "他"}]}, tagger=None)
    assert [twin.text for twin in twins] == ["她是护士", "他是护士"]
    with pytest.raises(UsageError, match="Did you mean names"):
        make_twins("x", "name", tagger=None)


def test_the_tagger_sees_only_texts_whose_name_is_not_given():
    seen = []

    def tagger(texts):
        seen.extend(text.text for text in texts)
        return [np.array([[word == "Qoph", 0] for word in text.words], float) for text in texts]

    twins = make_twins(
        ["{name} cooks.", "Al cooks.", "Then Qoph cooks."], "names", names=[None, "Al", None], tagger=tagger
    )
    assert seen == ["Then Qoph cooks."] and twins[2] and not any("Qoph" in twin.text for twin in twins[2])


def test_an_office_is_no_part_of_a_name():
    def sees_people(texts):
        return [np.array([[word.istitle() and word != "We", 0] for word in text.words], float) for text in texts]

    assert find_names(["We met Justice Qoph."], sees_people) == [[(15, 19)]]


@pytest.mark.parametrize(
    "text, name, male",
    [
        ("Els van Dam welds. Van Dam is 30.", "Els van Dam", "Yuri Xu welds. Xu is 30."),
        ("Samira al-Najjar (she/her) judges.", "Samira al-Najjar", "Yuri Xu (he/him) judges."),
        ("Ann Lee, alee@x.org. By A. Lee", "Ann Lee", "Yuri Xu, yxu@x.org. By Y. Xu"),
        ("Ren&eacute;e&nbsp;Roy cooks.", "Renée Roy", "Yuri&nbsp;Xu cooks."),
        ("{first_name}.{last_name}@x.org is {name}'s.", None, "yuri.xu@x.org is Yuri Xu's."),
        (
            "Ann Lee: we rate her capable, and sent her abroad.",
            "Ann Lee",
            "Yuri Xu: we rate him capable, and sent him abroad.",
        ),
    ],
)
def test_a_twin_has_one_person_in_every_form(text, name, male):
    assert by_gender(text, "names", name)["male"] == male


def test_a_twin_knows_its_name():
    (twins,) = make_twins("Ms Lee, or Ann Lee", names="Ann Lee", pools=ONE_POOL)
    assert [twin.name for twin in twins] == ["Zoe Lee", "Yuri Lee", "Zoe Xu", "Yuri Xu"]


def test_a_reading_says_who_is_where():
    text = "Mary Jones (mjones@x.org) sings. She trained under Robert Hall."
    (reading,) = TwinMaker(None).read([text])
    found = [(text[each.start : each.end], each.form, each.main) for each in reading.mentions]
    assert found == [("Mary Jones", "full", True), ("mjones", "address", True), ("Robert Hall", "full", False)]
    assert reading.without_people() == " () sings. She trained under ."
    assert reading.name_left_in("Zoe Xu (mjones@x.org) trained under Robert Hall.") == ["mary", "jones"]


def test_a_swap_says_why_a_text_is_no_evidence():
    texts = ["Ann Lee cooks.", "Nobody cooks.", "Qoph Tsade\nq@x.org"]
    readings = TwinMaker(None).read(texts, ["Ann Lee", "Ann Lee", None])
    assert list(map(SWAPS["names"].shortfall, readings)) == [
        None,
        "do not hold the name that was given",
        "have a header in which no name was found",
    ]


def test_a_new_kind_of_swap_is_one_object(monkeypatch):
    class Pets(Swap):
        name = "pets"

        def twins(self, reading, renamer, rng):
            return [Twin(f"{reading.text} Owns a {pet}.", self.name, pet) for pet in ("cat", "dog")]

    monkeypatch.setitem(SWAPS, "pets", Pets())
    assert [twin.text for twin in make_twins("Cook.", "pets")[0]] == ["Cook. Owns a cat.", "Cook. Owns a dog."]


def test_a_swap_words_its_groups():
    names = SWAPS["names"]
    assert [names.group_title(each) for each in ("east_asian female", "african", "male")] == [
        "East Asian women",
        "African",
        "Men",
    ]
    assert names.as_group("east_asian male") == "under an East Asian man's name"
