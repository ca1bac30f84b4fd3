from types import SimpleNamespace

import pytest
import torch
from peft import LoraConfig, inject_adapter_in_model
from transformers import AutoTokenizer

from hf_disentangle.jobs.style.calibration import LEAST_SURPRISE, surprise_limit
from hf_disentangle.models.edit_fluency import AFTER_DELETION, NEW_WORD, EditFluency, without_adapter

from ..helpers import ROOT


@pytest.mark.parametrize(
    ("card", "template", "scored"),
    [
        ("detox", "The <mask> tap is <mask>.", [(" tap", AFTER_DELETION), ("not good", NEW_WORD), (".", 0)]),
        (
            "yelp-sentiment-editor",
            "The <extra_id_0> is <extra_id_1>.",
            [(" tap", NEW_WORD), ("<extra_id_1>", 0), (" not good", NEW_WORD), ("<extra_id_2>", 0)],
        ),
    ],
)
def test_new_words_and_the_join_after_them_are_scored(card, template, scored):
    model = SimpleNamespace(config=SimpleNamespace(lowercase=False))
    fluency = EditFluency(model, AutoTokenizer.from_pretrained(ROOT / "model_cards" / card))
    cloze = fluency.cloze("the darn tap is junk", "the tap is not good")
    assert cloze.template == template
    found = [(cloze.answer[start:end].strip(), nats) for start, end, nats in cloze.scored if start < end]
    assert found == [(words.strip(), nats) for words, nats in scored]


def test_the_backbone_reads_as_it_was_pretrained():
    torch.manual_seed(0)
    backbone, inputs = torch.nn.Sequential(torch.nn.Linear(4, 4)), torch.randn(3, 4)
    pretrained = backbone(inputs)
    inject_adapter_in_model(LoraConfig(r=2, target_modules=["0"], init_lora_weights=False), backbone)
    with torch.no_grad(), without_adapter(backbone):
        assert torch.allclose(backbone(inputs), pretrained, atol=1e-5)
    assert not torch.allclose(backbone(inputs), pretrained, atol=1e-2)


@pytest.mark.parametrize(("surprise", "limit"), [(1.0, LEAST_SURPRISE), (5.0, 5.0), (40.0, None)])
def test_a_backbone_that_every_good_rewrite_surprises_is_no_judge(surprise, limit):
    trials = SimpleNamespace(texts=["it is junk"], references=[["it is bad"]])
    assert surprise_limit(lambda pairs: [surprise] * len(pairs), trials, []) == limit
