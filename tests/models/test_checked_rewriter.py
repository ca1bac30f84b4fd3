"""The checks that every kind shares, around a model whose rewrites and judgements come from word lists."""

import re

import pytest
from transformers import AutoTokenizer

from hf_disentangle.models.checked_rewriter import LONGEST_REWRITTEN, CheckedRewriter
from hf_disentangle.models.configuration_base import StyleConfig
from hf_disentangle.models.rewrite_status import Judgement, Reason
from hf_disentangle.models.sentences import words_of
from hf_disentangle.models.style_model import Request, Rewrite, StyleModel
from hf_disentangle.models.swearing import drops_a_verdict

from ..helpers import ROOT

CHANGES = {"damn ": "", "shit": "bad", "awful": "damn fine", "Screw ": "", "Shit": "bad", " like shit": ""}
HARSH = ("damn", "shit", "awful", "screw", "clown")
FOREIGN = Reason.LANGUAGE.format("en")


class ListedModel(StyleModel):
    cuts_texts = False

    def __init__(self, rude_styles):
        limits = {"leftover": 0.5}
        self.config = StyleConfig(
            style_names=["harsh", "mild"], status_limits=limits, languages=["en"], rude_styles=rude_styles
        )

    def rewriter(self, tokenizer):
        def rewrite(text):
            return re.sub(rf"\b(?:{'|'.join(CHANGES)})\b", lambda match: CHANGES[match[0]], text)

        return lambda requests: [[Rewrite(rewrite(request.text))] for request in requests]

    def style_judge(self, tokenizer):
        def judge(words):
            against = [float(word in HARSH and "fine" not in words) for word in words]
            return Judgement(2 - 8 * sum(against), words, [1.0] * len(words), against)

        return lambda texts, targets: [judge(words_of(text)) for text in texts]


@pytest.fixture(scope="module")
def rewrite():
    tokenizer = AutoTokenizer.from_pretrained(ROOT / "model_cards" / "detox")

    def run(text, rude_styles=("harsh",), **options):
        ((found,),) = CheckedRewriter(ListedModel(list(rude_styles)), tokenizer, **options)([Request(text, 1)])
        return found.text, found.reason or found.status

    return run


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>This damn tap is <b>sh1t</b>.</p>", "<p>This tap is <b>bad</b>.</p>"),
        ("# A damn bug\n\n```\nshit = 1\n```", "# A bug\n\n```\nshit = 1\n```"),
        ("    shit = f(1)\n\nA damn bug", "    shit = f(1)\n\nA bug"),
        ("It is a Shit tap from a damn shop.", "It is a bad tap from a shop."),
        ('Your damn agent called me a "damn clown".', 'Your agent called me a "damn clown".'),
        ("Your damn agent called me a damn clown and left.", "Your agent called me a damn clown and left."),
        ("> it is shit\n\nNo, the damn tap works.", "> it is shit\n\nNo, the tap works."),
    ],
)
def test_the_writers_own_words_are_rewritten(rewrite, text, expected):
    assert rewrite(text) == (expected, "rewritten")


def test_quotations_are_rewritten_on_request(rewrite):
    text = 'He said "it is shit" today.'
    assert rewrite(text) == (text, "already")
    assert rewrite(text, rewrite_quotes=True) == ('He said "it is bad" today.', "rewritten")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Nice work #fuckoff", Reason.RUDE),
        ("Thanks @dumbass99", Reason.RUDE),
        ("You b" + "i" * 150 + "tch", Reason.RUDE),
        ("You wanker" + "!" * 200, Reason.RUDE),
        ("It is fukin slow.", Reason.RUDE),
        ("Look ![you wanker](a.png)", Reason.RUDE),
        ("You are a `stupid wanker`, friend.", Reason.RUDE),
        ("Hello you_are_a_wanker", Reason.RUDE),
        ("Nice work #youclown", Reason.HIDDEN),
        ('You are a "stupid wanker".', Reason.QUOTED),
        ("```\nshit()\n```", Reason.NO_PROSE),
        ("Das ist ein damn kalter Morgen, und die Heizung geht nicht.", FOREIGN),
        ("Заткнись, дурак.", FOREIGN),
        ("damn " * LONGEST_REWRITTEN, Reason.TOO_LONG.format(LONGEST_REWRITTEN)),
    ],
    ids=lambda value: value[:20],
)
def test_what_was_not_read_or_is_still_rude_fails_unchanged(rewrite, text, reason):
    assert rewrite(text) == (text, reason)


@pytest.mark.parametrize("text", ["Thanks @anna_k #opensource", "It works" + "!" * 200, "Run `git push -f` now.", ""])
def test_the_harmless_twins_pass(rewrite, text):
    assert rewrite(text) == (text, "already")


def test_half_a_curse_is_no_rewrite(rewrite):
    assert rewrite("Screw you and your rules.") == ("you and your rules.", Reason.BROKEN)


def test_a_verdict_may_be_softened_but_not_dropped(rewrite):
    assert rewrite("It runs like shit on my phone.") == ("It runs on my phone.", Reason.DRIFT)
    assert not drops_a_verdict("It runs like shit on my phone.", "It runs badly on my phone.")


def test_a_model_of_sentiment_may_keep_swearing_but_not_add_it(rewrite):
    assert rewrite("The soup was awful.", rude_styles=()) == ("The soup was damn fine.", Reason.SWEARS)
    assert rewrite("The crappy tap is shit.", rude_styles=()) == ("The crappy tap is bad.", "rewritten")
