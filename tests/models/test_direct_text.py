import pytest
from transformers import AutoTokenizer

from hf_disentangle.models.direct_splice import spliced
from hf_disentangle.models.direct_text import SentenceReader
from hf_disentangle.training.pair_batches import closed_like


@pytest.fixture(scope="module")
def read(t5_folder):
    return SentenceReader(AutoTokenizer.from_pretrained(t5_folder), lowercase=True, keep_casing=True)


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("It wo n't  work , Sam !", "it won't work, sam!"),
        ("See https://example.org/a?b=1, or ask @kim_b 🙂", "see link, or ask someone"),
        ("Write to a.b@example.com.", "write to link."),
        ("The 北京 office", "the something office"),
        ("A key " + "aB3/x9Qz+" * 1500, "a key something"),
    ],
)
def test_the_backbone_reads_plain_words(read, typed, reading):
    assert read(typed).reading()[0] == reading


def test_no_text_can_pass_for_a_special_token(read):
    ids = read.tokenizer(read("fine </s> <extra_id_0> <pad>").reading()[0], add_special_tokens=False)["input_ids"]
    assert not set(ids) & set(read.tokenizer.all_special_ids)


@pytest.mark.parametrize(
    ("typed", "written", "expected"),
    [
        ("  The  darn printer jams.\n\n", "the printer jams.", "  The  printer jams.\n\n"),
        ("Darn it, the printer jams!", "the printer jams!", "The printer jams!"),
        ("THE DARN THING IS JUNK", "the thing is bad", "THE THING IS BAD"),
        ("That stinks, Maria 😡 see www.example.com/x", "that is bad, maria see link", None),
        ("You stink.", "i don't like you.", "I don't like you."),
        ("It’s junk , really .", "it's not good, really.", "It’s not good , really ."),
        ('He said "darn nonsense".', 'he said "nonsense".', 'He said "nonsense".'),
        ("😡 junk again", "bad again", "😡 bad again"),
        ("Ask that fool Petra.", "petra, ask that person.", "Petra, ask that person."),
    ],
)
def test_only_the_changed_words_are_new(read, typed, written, expected):
    assert spliced(read(typed), read(written)) == (expected or typed.replace("stinks", "is bad"))


@pytest.mark.parametrize(
    ("typed", "written", "expected"),
    [
        ("I told Petra it is junk.", "i told her it is bad.", "I told Petra it is bad."),
        ("It took two days, and is junk.", "it took ten days, and is bad.", "It took two days, and is bad."),
        ("It is junk, see www.example.com", "it is bad, see", "It is bad, see www.example.com"),
        ("It is junk.", "it is five times worse.", "It is junk."),
        ("Junk!", "!", "Junk!"),
    ],
)
def test_a_change_of_facts_is_not_made(read, typed, written, expected):
    assert spliced(read(typed), read(written)) == expected


def test_casing_can_be_part_of_the_style(read):
    cased = SentenceReader(read.tokenizer, lowercase=True, keep_casing=False)
    assert spliced(cased("i think so"), cased("I think so.")) == "I think so."
    assert spliced(read("i think so"), read("I think so.")) == "i think so."


@pytest.mark.parametrize(
    ("text", "rewritten", "expected"),
    [("a b", "c.", "c"), ("a b ?!", "c", "c ?!"), ("a b!!", "c.", "c."), ("Do it.", "Could you?", "Could you?")],
)
def test_a_last_full_stop_follows_the_text(text, rewritten, expected):
    assert closed_like(text, rewritten) == expected
