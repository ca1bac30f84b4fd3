import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from hf_disentangle.models.editor_ranking import Candidate, TokenLosses, candidate_of, overlap_lost
from hf_disentangle.models.editor_spans import Peaks, SpanFinder, phrases_of
from hf_disentangle.models.rewrite_status import log_odds
from hf_disentangle.models.sentences import Sentence, words_of

NEGATIVE, POSITIVE = 0, 1


@pytest.fixture
def finder(t5_folder):
    leaning = {"awful": -4.0, "poor": -3.0, "bad": -2.0, "great": 4.0}
    hashes, weights = zip(*sorted((next(phrases_of([word]))[2], value) for word, value in leaning.items()), strict=True)
    phrases = SimpleNamespace(hashes=torch.tensor(hashes), weights=torch.tensor([[-w / 2, w / 2] for w in weights]))
    return SpanFinder(phrases, AutoTokenizer.from_pretrained(t5_folder))


def test_peaks_mask_one_word_of_each_clause(finder):
    sentence = Sentence.of("the soup was poor awful , the bed was bad")
    peaks, all_telling = finder.proposals(sentence, NEGATIVE, POSITIVE, [Peaks(0.3), (0.3, 0, 0)])
    assert (peaks, all_telling) == (((4, 5), (9, 10)), ((3, 5), (9, 10)))


def test_a_half_flipped_sentence_ranks_below_a_whole_one(finder):
    old = words_of("the soup was awful and the bed was bad")
    half, whole = (
        candidate_of(old, f"the soup was great and the bed was {word}", (NEGATIVE, POSITIVE), finder, lambda *_: 0.0)
        for word in ("bad", "great")
    )
    assert (half.clause_log_odds, whole.clause_log_odds) == ([4, -2], [4, 4])
    assert half.leftover > whole.leftover == 0
    assert whole.score(1) > half.score(1) and whole.score(0) < half.score(0)


def test_one_wrong_clause_costs_though_the_sentence_as_a_whole_passes():
    whole = Candidate("", log_odds=5, clause_log_odds=[5, 5])
    assert replace(whole, clause_log_odds=[9, -2]).score(1) < whole.score(1) - 1


def test_overlap_counts_words_replaced():
    assert overlap_lost(list("abcdefg"), list("abcXefg")) == 1
    assert overlap_lost(list("abcdefg"), list("abcdefg")) == 0


def test_fluency_does_not_favour_the_shorter_and_jarring_reads_the_kept_words():
    source = TokenLosses([1, 2, 3, 4], np.array([2.0, 2.0, 2.0, 2.0]))
    assert TokenLosses([1, 4], np.array([2.0, 2.0])).fluency_over(source) == 0
    edited = TokenLosses([1, 9, 3, 4], np.array([2.0, 7.0, 5.0, 1.0]))
    assert (edited.fluency_over(source), edited.jarring_against(source)) == (-7, 3)


def test_log_odds_are_against_all_other_styles():
    assert log_odds(torch.tensor([0.2, 0.5, 0.3]).log(), 0) == pytest.approx(math.log(0.2 / 0.8))
