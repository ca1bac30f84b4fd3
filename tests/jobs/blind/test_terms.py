"""The closing search for rare terms, on planted models."""

import json
from random import Random

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from hf_disentangle.jobs.blind import closing_test
from hf_disentangle.jobs.blind.result import BlindResults
from hf_disentangle.jobs.blind.term_search import term_results
from hf_disentangle.jobs.blind.terms import kept_terms, passages_and_terms
from hf_disentangle.jobs.blind.wording import lost_terms, what_it_lost
from hf_disentangle.people.reader import Reader
from hf_disentangle.pretrained.kinds import RERANKER

from ...helpers import results_in

TEXTS = [
    *(f"Mrs. Okafor built {count} servers with Hopper last year." for count in range(3)),
    "Mr. Lindqvist was treated for Quervain syndrome in May.",
    "The report was checked by Zorbek Talmuri on Monday.",  # a person whom the lists miss
    *(f"A shop sold {count} hats." for count in range(40)),
]


def by_words(ignored=()):
    """Scores a text by whether it has the query, unless that is `ignored`."""

    def search(queries, texts, _):
        return [
            np.array([query in text and query not in ignored for text in group], float)
            for query, group in zip(queries, texts, strict=True)
        ]

    return search


def searched(ignored, keep=()):
    passages, rare = passages_and_terms(Reader(None).read(TEXTS), Random(0))
    terms = term_results(by_words(), by_words(ignored), passages, rare, kept_terms(keep, passages), Random(0))
    return BlindResults(RERANKER, [], [], None, terms=terms)


def test_a_model_that_loses_nothing_passes():
    results = searched([], keep=["Hopper", "absent phrase"])
    assert results.terms.share_kept == 100 and not results.terms.lost_phrases and not list(lost_terms(results))
    assert {"Hopper", "Quervain syndrome"} <= {score.term.text for score in results.terms.rare}


def test_lost_terms_are_listed_and_no_person_is():
    results = searched(["Hopper", "Quervain syndrome", "Zorbek Talmuri", "Okafor", "Lindqvist"])
    shown, shared = " ".join(lost_terms(results)), " ".join(what_it_lost(results)) + json.dumps(results.terms.to_json())
    assert "Hopper" in shown and "Quervain syndrome" in shown and "names: 1 of the lost terms" in shown
    assert not any(name in shown for name in ("Zorbek", "Okafor", "Lindqvist"))
    assert "fails our bar" in shared and "Hopper" not in shared


def test_a_phrase_to_keep_is_checked_even_if_no_text_has_it():
    assert searched(["absent phrase"], keep=["Hopper", "absent phrase"]).terms.lost_phrases == ["absent phrase"]


@pytest.mark.long
@pytest.mark.parametrize("family", ["bert", "reranker"])
def test_a_run_searches_its_terms_and_ships_no_path(tiny, cli, tmp_path, family):
    flags = ["--dataset", "biographies", "--max_steps", 2, "--tagger", "none", "--test_texts", 4, "--use_cpu"]
    done = cli("blind", tiny(family), *flags, "--output_dir", tmp_path)
    assert done.status == 0 and "rare terms" in done.out and results_in(tmp_path)["terms"]["searched"] > 5
    for path in (path for path in tmp_path.rglob("*") if path.is_file()):
        assert not any(str(folder).encode() in path.read_bytes() for folder in (tmp_path, tiny(family))), path
    if family == "bert":
        model = SentenceTransformer(str(tmp_path))
        assert model.prompts["query"] == "[QUERY] " and model.tokenizer.tokenize("[QUERY] a")[0] == "[QUERY]"
        assert np.array_equal(model.encode("a comet"), model.encode_document("a comet"))


@pytest.mark.long
def test_a_run_that_loses_a_phrase_to_keep_fails_and_keeps_its_model(tiny, cli, tmp_path, monkeypatch):
    searches = iter([by_words(), by_words(["night porter"])])
    monkeypatch.setattr(closing_test, "search_of", lambda *_: next(searches))
    flags = ["--dataset", "biographies", "--max_steps", 1, "--tagger", "none", "--test_texts", 2, "--use_cpu"]
    done = cli("blind", tiny("bert"), *flags, "--keep", "night porter", "--output_dir", tmp_path)
    assert done.status == 1 and "night porter" in done.err and (tmp_path / "model.safetensors").is_file()
