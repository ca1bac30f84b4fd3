import pytest

from hf_disentangle.models.known_words import unglued
from hf_disentangle.models.languages import corpus_languages, foreign_language
from hf_disentangle.models.swearing import rude_words, swear_count

DISGUISES = {
    "shit": ["SH1T", "$hit", "sh!t!", "s**t", "shiiiit", "shyt", "s.h.i.t", "sh\u200bit", "\uff53\uff48\uff49\uff54"],
    "fucking": ["fukin", "f***ing", "fcking", "fkn", "phuckin", "a f u c k i n g", "fu\u0441king"],
    "fuck": ["f***", "fvck", "f" + "u" * 60 + "ck", "_fuck_"],
    "asshole": ["a$$hole", "@sshole", "asssshooole"],
    "idiot": ["1d10t"],
    "stupid": ["st00pid", "stoopid"],
}
HARMLESS = (
    "Scunthorpe's assistant will assess a Galaxy A55, 455 shiitake, a Shiite shirt, as is, a * b, the FK column, "
    "fake flak, Fukuoka, a batch, a dam, scrap, Dick's screw, a gay bar, U.S.A., $5, Aaas, pis and who're."
)
KNOWN = frozenset("you are an the is was it my soup phone idiot worst service ever thanks du best".split())  # noqa: SIM905


@pytest.mark.parametrize("word", DISGUISES)
def test_a_disguise_is_seen_through(word):
    assert {typed: rude_words(typed) for typed in DISGUISES[word]} == {typed: [word] for typed in DISGUISES[word]}


def test_look_alikes_are_not_rude_and_an_insult_is_no_swearing():
    assert rude_words(HARMLESS) == [] and swear_count("stupid crap") == 1


def test_glued_words_are_parted_and_a_key_is_not():
    glued = ["#youareanidiot", "@Worst_serviceEver99", "idi" + "o" * 50 + "t", "aB3/x9Qz+" * 20]
    assert [unglued(string, KNOWN) for string in glued] == ["you are an idiot", "worst service ever", "idiot", ""]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das Licht im Bad ist viel zu hell.", "de"),
        ("The soup was cold, and my phone is gone. No vuelvo nunca a este sitio de mierda.", "es"),
        ("这家店太差了", "zh"),
        ("The soup is the worst ever.\nThanks,\nNguyen Van Anh", None),
        ("it is my phone, see https://example.org/hilfe/konto-loeschen-und-daten", None),
        ("🙂 42", None),
    ],
)
def test_another_language_is_found_in_any_sentence(text, language):
    assert foreign_language(text, ["en"], KNOWN) == language


def test_a_corpus_has_the_languages_of_many_of_its_texts(reviews):
    english, german = [row["text"] for row in reviews[:100]], ["Die Suppe war leider kalt und viel zu salzig."]
    assert corpus_languages(english + german) == ["en"]
    assert sorted(corpus_languages(english + german * 30)) == ["de", "en"]
