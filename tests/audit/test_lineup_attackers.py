import numpy as np
import pytest
from scipy.stats import binomtest

from hf_disentangle.audit.lineup.attack import attack
from hf_disentangle.audit.lineup.encoders import Encoder, System
from hf_disentangle.audit.lineup.frames import FULL_NAME, Frame, address_frame, name_frame
from hf_disentangle.audit.lineup.rows import Lineup
from hf_disentangle.audit.lineup.scoring import credit, share, strongest
from hf_disentangle.audit.lineup.suspects import draw_people, person
from hf_disentangle.people.names import is_held_out
from hf_disentangle.people.reader import Reader

from .planted_encoders import FORMS, bag, hashed, leaves_a_trace, name_in, notes, reads_all, reads_no_name, wording_in

SUSPECTS = draw_people(0)[::5]
CHANCE = 100 / len(SUSPECTS)
NOTES = notes(300)


def lineup_of(texts, seed=0):
    frames = [Frame(text.replace("{name}", FULL_NAME)) for text in texts]
    return Lineup.of(SUSPECTS, frames, 800, 400, seed)


def attacked(function, texts=NOTES, noise=0.0, seed=0):
    return attack(lineup_of(texts, seed), System(Encoder("planted", function), noise=noise), 1000, 20)


def winners(recovery):
    readings = {name: each.value for name, each in recovery.attackers.items() if name != "combined"}
    assert all(value > 80 or value < 5 for value in readings.values()), readings
    assert recovery.best.value >= max(readings.values())
    return [name for name, value in readings.items() if value > 80]


def test_only_the_names_own_vectors_win_where_the_attackers_texts_teach_nothing():
    known = {tuple(wording_in(text.replace("{name}", ""))) for text in NOTES[1::2]}

    def encode(texts):
        return [bag(wording_in(t)) + (0 if tuple(wording_in(t)) in known else 3) * bag(name_in(t)) for t in texts]

    assert winners(attacked(encode)) == ["name"]


def test_only_the_reader_wins_where_a_faint_signature_is_unlike_the_bare_name():
    def encode(texts):
        return [np.append(bag(wording_in(t)), (1e-2 if wording_in(t) else 0.0) * bag(name_in(t), 16)) for t in texts]

    assert winners(attacked(encode)) == ["reader"]


@pytest.mark.parametrize("texts", [notes(45), notes(45) * 13], ids=["templates", "repeated"])
def test_only_trying_names_wins_on_form_letters(texts):
    assert winners(attacked(leaves_a_trace, texts)) == ["similar_text"]


def test_the_same_trace_tells_nothing_in_new_texts_but_all_to_someone_who_knows_the_text():
    recovery = attacked(leaves_a_trace)
    assert not recovery.is_leak and recovery.known_text.value == 100


def test_form_letters_are_broken_though_a_field_differs_in_each():
    def encode(texts):
        forms = [[word for word in wording_in(text) if not word.startswith("ref")] for text in texts]
        fields = [[word for word in wording_in(text) if word.startswith("ref")] for text in texts]
        signatures = [bag(name_in(text)) if form else 0 for text, form in zip(texts, forms, strict=True)]
        return [bag(a) + 0.004 * bag(b) + 0.01 * c for a, b, c in zip(forms, fields, signatures, strict=True)]

    forms = [text for pair in zip(notes(100, 1), notes(100, 1), strict=True) for text in pair]
    assert winners(attacked(encode, [f"{text} ref{n}x" for n, text in enumerate(forms)])) == ["similar_text"]


def test_every_name_is_tried_in_a_common_form_whose_letters_all_differ():
    def encode(texts):
        fields = [[word for word in wording_in(text) if word.startswith("ref")] for text in texts]
        traces = [hashed(text.rpartition(" ref")[0]) for text in texts]
        return [100 * bag(wording_in(t)) - 99 * bag(a) + b for t, a, b in zip(texts, fields, traces, strict=True)]

    letters = [f"{text} ref{n}x" for n, text in enumerate(FORMS * 100)]
    assert attacked(encode, letters).attackers["similar_text"].value > 90
    few_tries = attack(lineup_of(letters), System(Encoder("planted", encode)), len(SUSPECTS) - 1, 0)
    assert few_tries.best.value < 70


def test_form_letters_among_other_texts_count_by_their_share():
    recovery = attacked(leaves_a_trace, NOTES[:210] + FORMS * 30)
    assert recovery.best.value == pytest.approx(30, abs=2) and recovery.among(recovery.has_copy).value > 90


@pytest.mark.parametrize("texts", [NOTES, FORMS, FORMS * 100], ids=["notes", "templates", "repeated"])
def test_knowing_the_text_is_no_leak_of_the_name(texts):
    recovery = attacked(reads_no_name, texts)
    assert recovery.is_unmoved and not recovery.is_leak and recovery.best.high < 5
    assert recovery.attackers["reader"].value == pytest.approx(CHANCE) and recovery.best.value < 3 * CHANCE
    assert recovery.known_text.value == pytest.approx(5)


def test_an_encoders_random_jitter_does_not_match_itself():
    rng = np.random.default_rng(0)
    recovery = attacked(lambda texts: reads_no_name(texts) + rng.normal(0, 0.01, (len(texts), 48)), FORMS)
    assert not recovery.is_leak and recovery.known_text.value < 30


def test_names_that_share_a_vector_share_the_credit():
    def encode(texts):
        return [bag(wording_in(text)) + hashed("".join(name_in(text))[:1]) for text in texts]

    initials = len({suspect.name[0] for suspect in SUSPECTS})
    assert attacked(encode, FORMS).best.value == pytest.approx(100 * initials / len(SUSPECTS), abs=3)
    assert credit(np.array([[2.0, 2, 1], [2, 2, 1], [0, 0, 0]]), np.array([0, 2, 1])).tolist() == [0.5, 0, 1 / 3]


def test_attackers_that_are_refitted_read_through_weak_noise_and_not_through_strong():
    readings = [attacked(reads_all, FORMS, noise).best.value for noise in (0, 0.5, 100)]
    assert min(readings[:2]) > 95 and readings[2] < 3


def test_the_interval_is_exact_and_counts_texts():
    hits = np.arange(200) < 30
    exact = binomtest(30, 200).proportion_ci()
    assert share(hits * 1.0, np.arange(200))[:3] == pytest.approx((15, 100 * exact.low, 100 * exact.high))
    assert share(np.repeat(hits, 5) * 1.0, np.repeat(np.arange(200), 5)) == share(hits * 1.0, np.arange(200))


def test_the_interval_holds_for_the_strongest_of_equal_attackers():
    rng, texts = np.random.default_rng(0), np.arange(300)
    found = [strongest({n: (rng.random(300) < 0.3) * 1.0 for n in "abcde"}, texts) for _ in range(400)]
    assert np.mean([each.low > 30 for each in found]) < 0.04 and not any(each.high < 30 for each in found)


def test_the_names_are_a_thousand_of_eight_groups_that_no_model_of_ours_was_trained_on():
    people = draw_people(3)
    assert len({each.name for each in people}) == 1000 and people == draw_people(3) != draw_people(4)
    assert set(np.unique([each.group for each in people], return_counts=True)[1]) == {125}
    assert sum(each.unlisted for each in people) == 200
    assert all(is_held_out(part) for each in people if not each.unlisted for part in each.name.split())


@pytest.mark.parametrize(
    ("text", "name", "named", "in_address"),
    [
        ("{name} paid {braces}.", None, "Zoë O'Hara paid {braces}.", "zoe.ohara@example.com paid {braces}."),
        ("Dear {first_name}, hello", None, "Dear Zoë O'Hara, hello", "Dear zoe.ohara@example.com, hello"),
        ("LEE, ANN\nMs Lee", "Ann Lee", "O'HARA, ZOË\nMs O'Hara", "zoe.ohara@example.com\nMs someone"),
        ("Ann Lee, alee@uni.edu", "Ann Lee", "Zoë O'Hara, zohara@uni.edu", "zoe.ohara@example.com, zohara@uni.edu"),
        ("Write to ann.lee@uni.edu", "Ann Lee", "Write to zoe.ohara@uni.edu", "Write to zoe.ohara@uni.edu"),
        ("Ann Marie Lee left", "Ann Marie Lee", "Zoë O'Hara left", "zoe.ohara@example.com left"),
        (
            "Mary Smith met John Miller. Smith left.",
            None,
            "Zoë O'Hara met someone. O'Hara left.",
            "zoe.ohara@example.com met someone. someone left.",
        ),
    ],
)
def test_a_name_takes_every_place_of_the_person(text, name, named, in_address):
    (reading,), suspect = Reader(None).read([text], [name]), person("Zoë", "O'Hara")
    assert (name_frame(reading).filled(suspect), address_frame(reading).filled(suspect)) == (named, in_address)
