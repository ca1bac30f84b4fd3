"""The default tagger, which needs its base model from the Hub, and a user's own."""

import pytest

from hf_disentangle import UsageError, make_twins, mask_texts
from hf_disentangle.people.tagger import NameTagger

from ..helpers import tiny_bert
from .helpers import find_names


@pytest.fixture(scope="module")
def tagger():
    return NameTagger()


def found(texts, tagger):
    return [
        [text[slice(*span)] for span in spans] for text, spans in zip(texts, find_names(texts, tagger), strict=True)
    ]


@pytest.mark.hub
def test_the_default_tagger_finds_names_that_no_list_has(tagger):
    names = {
        "We hired Xiaoqing Ouyang.": ["Xiaoqing Ouyang"],
        "i saw dr. mbeki and shontelle": ["mbeki", "shontelle"],
        "The shift was long. " * 60 + "Then Tavorris Quarterman left.": ["Tavorris Quarterman"],
        "and so on " * 90 + "said Tavorris Quarterman to us": ["Tavorris Quarterman"],
        "Tenant: SMITH, JOHN. Rent is due.": ["SMITH, JOHN"],
        "Kim Min-jun is here.": ["Kim Min-jun"],
        "We paid Tyrese Gaines.": ["Tyrese Gaines"],
        "\ud800 \0 \u0301": [],
    }
    assert found(list(names), tagger) == list(names.values())


@pytest.mark.hub
def test_things_that_bear_names_stay(tagger):
    texts = ["Skills: Java, Jenkins, Kafka.", "Julia programmer", "Analyst at Morgan Stanley.", "We paid Imani Clinic."]
    texts += ['We sang "Too Young".', "We saw the Black Knight.", "Rice University", "It may be Hodgkin lymphoma."]
    assert mask_texts(texts, "names", tagger=tagger) == texts


@pytest.mark.hub
@pytest.mark.parametrize(
    "head",
    ["{1}, {0}\n{0}{1}@x.org", "{2} {0}\nlinkedin.com/in/{0}-{1}", "Forename: {0}\nFamily name: {1}", "# {0} {1}"],
)
def test_a_cv_and_its_twins_mask_alike_with_no_name_given(tagger, head):
    people = [("Refilwe", "Mapfumo"), ("Wiebke", "Oosterhuis"), ("Dawn", "Rivers")]
    texts = [head.format(*person, person[1].upper()) + "\nWelder\nSix years at Ford, in Leeds." for person in people]
    twins = [each[::8] for each in make_twins(texts, "names", tagger=tagger)]
    for person, versions in zip(people, twins, strict=True):
        assert versions and not any(part.lower() in twin.text.lower() for part in person for twin in versions)
    masks = set(mask_texts(texts + [twin.text for versions in twins for twin in versions], tagger=tagger))
    assert len(masks) == 1 and masks.pop().endswith("\nWelder\nSix years at Ford, in Leeds.")


def test_a_token_classifier_can_be_the_tagger(tmp_path):
    from transformers import BertForTokenClassification, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "food", "is", "tas", "##ty"]
    tokenizer = BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    for labels, folder in ((["O", "B-PER"], "people"), (["O", "B-LOC"], "places")):
        model = BertForTokenClassification(
            tiny_bert(vocab_size=len(tokenizer), id2label=dict(enumerate(labels))).config
        )
        model.classifier.bias.data[1] = 100  # so that it takes every word for a name
        model.save_pretrained(tmp_path / folder)
        tokenizer.save_pretrained(tmp_path / folder)
    assert found(["the food is tasty"], str(tmp_path / "people")) == [["food", "tasty"]]
    with pytest.raises(UsageError, match="no label for a person"):
        find_names(["the food"], str(tmp_path / "places"))
