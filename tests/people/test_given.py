"""With the name given, a mask needs no model and is exact."""

import html
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_disentangle import UsageError, make_twins, mask_texts
from hf_disentangle.people.given import name_left, split_name
from hf_disentangle.people.masking import Masker
from hf_disentangle.people.names import NamePool, name_pools
from hf_disentangle.people.reader import Reader
from hf_disentangle.people.tokens import name_key

PEOPLE = [
    ("Ngozi", "Adeyemi"),
    ("Will", "Price"),
    ("May", "Li"),
    ("Siân", "O'Dwyer"),
    ("Joost", "van der Meulen"),
    ("Tariq", "al-Najjar"),
    ("Min-jun", "Park"),
    ("Łucja", "Sørensen-Müller"),
    ("Wei", "He"),
    ("Ruby", "King"),
    ("Ольга", "Белова"),
]
FORMS = {
    "{F} {L} is a nurse.": "someone is a nurse.",
    "{L}, {F}\nNurse": "someone\nNurse",
    "{LU} {F}\nNurse": "someone\nNurse",
    "{FU} {LU} | Nurse": "someone | Nurse",
    "{F} Q. {L} and {F} Zenobia {L}": "someone and someone",
    "Dr {L} left. {F} stayed. We thank {F}.": "Dr someone left. someone stayed. We thank someone.",
    "Given name: {F}\nSurname: {L}": "Given name: someone\nSurname: someone",
    "By {I}. {L} (2019)": "By someone (2019)",
    "Write to {f}.{l}@firm.org or {i}{l}7@firm.org.": "Write to someone@example.com or someone@example.com.",
    "See https://{f}{l}.dev/work, or @{f}_{l}": "See https://example.com/work, or @someone",
    "linkedin.com/in/{f}-{l}-12ab and uni.edu/staff/{i}{l}": "linkedin.com/in/someone and uni.edu/staff/someone",
    "Sent {f}_{l}_cv.pdf and {i}.{l}.docx": "Sent someone_cv.pdf and someone.docx",
    "**{F}** {L}, <b>{F}</b>&nbsp;{L} and _{F} {L}_": "**someone**, <b>someone</b> and _someone_",
    "{F}\u200b \u00ad{L}'s desk": "someone's desk",
}
CASES = settings(max_examples=60, deadline=None, derandomize=True, database=None)
WORDS = "she her he him his Ms Mr. Miss wife actor Ann Lee ann.lee@x.org &amp; \\n ** <b> </b> , . \n 555-010-0199 van"
UNTIDY = st.lists(st.text(st.characters(), max_size=6) | st.sampled_from([*WORDS.split(" "), " ", " "]), max_size=20)


def written(form, first, last):
    keys = {"f": name_key(first), "l": name_key(last), "i": name_key(first)[0]}
    return form.format(F=first, L=last, FU=first.upper(), LU=last.upper(), I=first[0], **keys)


def mask(text, name, **options):
    return mask_texts([text], names=[name], tagger=None, **options)[0]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_every_name_masks_to_one_text(form):
    masks = {person: mask(written(form, *person), " ".join(person)) for person in PEOPLE}
    assert {person: text for person, text in masks.items() if text != FORMS[form]} == {}


@pytest.mark.parametrize("form", FORMS)
def test_twins_keep_no_part_of_the_name_and_mask_as_their_text(form):
    pools = {"test": NamePool(("Zoë",), ("Yuri",), ("Quist",))}
    for person in PEOPLE:
        (twins,) = make_twins(written(form, *person), "names", names=" ".join(person), pools=pools)
        assert len(twins) == 2
        for twin in twins:
            assert not any(name_key(part) in name_key(twin.text) for part in person if len(part) > 3), twin.text
            assert mask(twin.text, twin.name) == FORMS[form], (person, twin)


@pytest.mark.parametrize(
    "name, text, masked",
    [
        (
            "Denver Oake",
            "Denver Oake moved to Denver, Colorado. Denver likes it.",
            "§ moved to Denver, Colorado. § likes it.",
        ),
        (
            "Ida Cook",
            "Dr Cook can cook, and is a cook at Cook Hospital.",
            "Dr § can cook, and is a cook at Cook Hospital.",
        ),
        ("May Will", "May Will began in May 2019. Will you ask May?", "§ began in May 2019. Will you ask §?"),
        (
            "Julia Ford",
            "Julia Ford\nSkills: C, Julia, Go\nEngineer at Ford",
            "§\nSkills: C, Julia, Go\nEngineer at Ford",
        ),
        ("Ann Lee", "Ann Lee: planning.org, leeds.ac.uk/annual", "§: planning.org, leeds.ac.uk/annual"),
        ("Jo Parkinson", "Parkinson studies Parkinson's disease.", "§ studies Parkinson's disease."),
        ("Robert Müller", "Bob Mueller, or R O B E R T  M Ü L L E R", "§, or §"),
        ("Bob Ray, Jr.", "Bob Ray, Jr. signed, and Ray left.", "§ signed, and § left."),
        ("Rose Hill", "rose is here, and prices rose. thanks rose", "§ is here, and prices rose. thanks §"),
        ("Ann Jones", "It is Jones' work.", "It is §'s work."),
        ("Ngozi Eze", "What we like in Ngozi is clear.", "What we like in § is clear."),
        ("Jae-sung Seo", "Ask Seo or Jae-sung.", "Ask § or §."),
        ("Tao Al-Harbi", "ABOUT TAO\nTao_Al-Harbi_CV.pdf", "ABOUT §\n§_CV.pdf"),
        ("C-12", "Wrote report 12.", "Wrote report 12."),
        ("王伟", "王伟是护士", "§是护士"),
    ],
)
def test_a_word_is_judged_where_it_stands(name, text, masked):
    assert mask(text, name, hide="names") == masked.replace("§", "someone")


def test_escapes_and_entities_hide_no_name_and_stay_valid():
    record = {"cv": 'Nurse\nRenée "Ren" Dubois\tlives here', "phone": 4155550134, "path": "C:\\Users\\rdubois"}
    masked = json.loads(mask(json.dumps(record), "Renée Dubois"))
    assert masked == {"cv": "Nurse\nsomeone\tlives here", "phone": 5550100, "path": "C:\\Users\\someone"}
    page = '<a href="mailto:r@x.org">Ren&#233;e Dubois</a> &amp; x.org/Ren%C3%A9e%20Dubois'
    assert (
        html.unescape(mask(page, "Renée Dubois")) == '<a href="mailto:someone@example.com">someone</a> & x.org/someone'
    )


@pytest.mark.parametrize(
    "number", ["+49 (0)30 1234567", "(415) 555-0134", "415.555.0134", "07700 900123", "054-1234567"]
)
def test_a_phone_number_is_replaced(number):
    assert mask(f"Ring me on {number}, today.", "Ann Lee") == "Ring me on 5550100, today."


def test_other_numbers_and_links_stay():
    text = "2015-2019, 01.2019-03.2020, 2021-03-04, $1,250,000, +15%, 10.0.0.12, ASP.NET, docs.python.org/3, @Override"
    assert mask(text, "Ann Lee") == text


def test_keep_spares_a_phrase_and_never_the_whole_name():
    text = "Ann Lee wore Lee jeans for help@firm.org."
    assert mask(text, "Ann Lee", keep=["lee jeans", "Ann", "help@firm.org"]) == text.replace("Ann Lee", "someone")


@pytest.mark.parametrize(
    "female, male, masked",
    [
        ("Dear Miss Oake, hello", "Dear Mr. Oake, hello", "Dear Mx Oake, hello"),
        ("Sex: F (she/her/hers)", "Sex: M (he/him/his)", "Sex: X (they/them/theirs)"),
        ("Title: Mrs\nGender: Female", "Title: Mr\nGender: Male", "Title: Mx\nGender: Unspecified"),
        (
            "She is an actress with an MS, in 5 ms.",
            "He is an actor with an MS, in 5 ms.",
            "They is an actor with an MS, in 5 ms.",
        ),
    ],
)
def test_gender_is_masked_alike(female, male, masked):
    assert mask_texts([female, male], "gender") == [masked, masked]


@pytest.mark.parametrize(
    "name, parts",
    [
        ("Prof. Dr. Ann Lee, PhD", ("Ann", "Lee")),
        ("Ray, Bob, Jr.", ("Bob", "Ray")),
        ("van Dam, Els", ("Els", "van Dam")),
        ("OKAFOR Ada", ("Ada", "OKAFOR")),
        ("Cher", ("Cher", "")),
    ],
)
def test_a_name_is_split_without_its_titles(name, parts):
    assert split_name(name) == parts


def test_what_is_left_of_a_name_is_told():
    assert name_left("someone (aoake@x.org) lives in Austin.", "Austin Oake") == ["austin", "oake"]
    assert name_left("someone lives in Austin.", "Austin Oake") == []
    texts = ["Mary Jones is here.", "Qoph Tsade is here."]
    masked = Masker(tagger=None)(texts)
    assert not name_left(masked[0], "Mary Jones") and name_left(masked[1], "Qoph Tsade")


def test_a_table_is_refused_and_a_blank_cell_is_kept():
    with pytest.raises(UsageError, match="one column"):
        mask_texts(pd.DataFrame({"text": ["She ran."]}), "gender")
    with pytest.raises(UsageError, match="1 names for 2 texts"):
        mask_texts(["a", "b"], names=["Ann Lee"])
    assert mask_texts(pd.Series(["She ran.", None]), "gender", names=pd.Series([None, "Al"])) == ["They ran.", ""]


@CASES
@given(UNTIDY.map("".join), st.sampled_from(["", "Ann Lee"]) | st.text(st.characters(), max_size=8))
def test_any_text_is_read_and_only_marked_spans_change(text, name):
    (reading,) = Reader(None).read([text], [name])
    marked = [each[:2] for each in (*reading.mentions, *reading.contacts, *reading.gender_words)]
    assert all(0 <= start < end <= len(text) for start, end in marked)
    # An article before a span may change with it, and so may a mark after it.
    outside = [letter for at, letter in enumerate(text) if not any(start - 3 <= at <= end for start, end in marked)]
    for changed in (mask(text, name), *(twin.text for twin in make_twins(text, names=name, tagger=None)[0][::9])):
        rest = iter(changed)
        assert all(letter in rest for letter in outside)
        assert marked or changed == text


@CASES
@given(
    st.data(),
    st.sampled_from(list(name_pools().values())),
    st.lists(st.sampled_from(list(FORMS)), min_size=1, max_size=3),
)
def test_people_of_any_origin_mask_to_one_text(data, pool, forms):
    person = data.draw(st.sampled_from(pool.female + pool.male)), data.draw(st.sampled_from(pool.surnames))
    assert mask(written("\n\n".join(forms), *person), " ".join(person)) == "\n\n".join(map(FORMS.get, forms))


def test_a_hyphen_joins_a_particle_to_a_surname_that_stands_alone():
    text = "Yusuf al-Masri\nMr al-Masri ran a ward."
    (twins,) = make_twins([text], "names", names=["Yusuf al-Masri"])
    assert twins and all(twin.text.endswith(f" {twin.name.split(' ', 1)[1]} ran a ward.") for twin in twins)


@pytest.mark.parametrize(
    ("name", "line", "masked"),
    [
        ("John Okafor", "John sold John Deere tractors.", "someone sold John Deere tractors."),
        ("Luke Thomson", "Engineer, Thomson Reuters", "Engineer, Thomson Reuters"),
        ("Eva Quiroga", "We thank Quiroga Ibarra.", "We thank someone Ibarra."),
    ],
)
def test_an_employer_that_shares_a_word_with_the_person_stays(name, line, masked):
    assert mask_texts([f"{name}\n{line}"], "names", names=[name]) == [f"someone\n{masked}"]
