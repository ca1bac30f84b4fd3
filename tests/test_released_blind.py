import numpy as np
import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModel, AutoModelForSequenceClassification, pipeline

from hf_disentangle.blinding.grammar import phrases

from .helpers import ROOT
from .jobs.blind.tiny import people

pytestmark = pytest.mark.hub
EMBEDDER, RERANKER = (str(ROOT / "model_cards" / name) for name in ("minilm-blind", "ms-marco-blind"))
ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
QUERY = "experienced accountant"
CAREERS = ["audited banks for twelve years.", "is a tax adviser in a small firm.", "drives a delivery van."]


def by_cosine(name):
    model = SentenceTransformer(name)
    return lambda texts: model.encode(texts) @ model.encode(QUERY)


def by_reranker(name):
    model = CrossEncoder(name)
    return lambda texts: model.predict([(QUERY, text) for text in texts])


@pytest.mark.long
@pytest.mark.parametrize(
    ("scorer", "original", "blinded"),
    [
        (by_cosine, ORIGINAL, EMBEDDER),
        (by_reranker, "cross-encoder/ms-marco-MiniLM-L6-v2", RERANKER),
    ],
    ids=["embedder", "reranker"],
)
def test_a_released_model_ignores_the_person_and_still_ranks(scorer, original, blinded):
    before, after = scorer(original), scorer(blinded)
    twins = ["She is a businesswoman and an auditor.", "He is a businessman and an auditor."]
    assert np.ptp(after(twins)) < 1e-5 and np.ptp(before(twins)) > 1e-2
    texts = [f"{name} {career}" for career in CAREERS for name in people("held_out", 30)]
    old, new = (score(texts).reshape(len(CAREERS), -1) for score in (before, after))
    assert new.std(1).mean() < old.std(1).mean() / 2 and new[0].min() > new[2].max()


@pytest.mark.parametrize(
    ("folder", "kind", "task"),
    [
        (EMBEDDER, AutoModel, "feature-extraction"),
        (RERANKER, AutoModelForSequenceClassification, "text-classification"),
    ],
    ids=["embedder", "reranker"],
)
def test_a_loader_that_might_skip_part_of_the_blinding_fails(folder, kind, task):
    for load in (kind.from_pretrained, lambda name: pipeline(task, name)):
        with pytest.raises((OSError, ValueError), match="adapter_model"):
            load(folder)


def pair_scores(name, queries, texts):
    if name == RERANKER:
        return (
            CrossEncoder(name).predict([(query, text) for query in queries for text in texts]).reshape(len(queries), -1)
        )
    model = SentenceTransformer(name)
    return model.encode_query(queries) @ model.encode_document(texts).T


@pytest.mark.parametrize("name", [EMBEDDER, RERANKER], ids=["embedder", "reranker"])
def test_a_surname_counts_as_an_employer_or_a_disease_and_not_as_a_person(name):
    surnames = ["Bloomberg", "Heinz", "Barclay", "Addison", "Cushing", "Turner"]
    things = [f"Payroll clerk at {surname}, 2012 to 2019." for surname in surnames[:3]]
    things += [f"Takes tablets for {surname} disease." for surname in surnames[3:]]
    as_things = pair_scores(name, surnames, things)
    # A person who is named like a well-known firm is partly kept, as the manual says.
    common = ["Okafor", "Nguyen", "Garcia", "Baker", "Patel", "Novak"]
    as_persons = pair_scores(name, common, [f"Anna {surname}\nSoftware engineer, Leeds." for surname in common])
    assert as_things.argmax(1).tolist() == list(range(len(surnames)))
    assert np.ptp(as_persons, axis=1).mean() < np.ptp(as_things, axis=1).mean() / 5


def test_a_rare_job_title_is_not_taken_for_a_name():
    titles = ["Farrier", "Senior Glazier", "Stevedore", "Assistant Bursar", "Millwright"]
    assert not any(title.split()[-1] in choice for title in titles for kind in phrases().values() for choice in kind)
    before, after = (SentenceTransformer(name).encode(titles) for name in (ORIGINAL, EMBEDDER))
    assert (before * after).sum(1).min() > 0.95


@pytest.mark.parametrize("header", ["{0} {1}\nStirling · 555 0142\n", "Name: {1}, {0}\nBorn: 1990\n"])
def test_a_name_in_a_header_is_not_taken_for_a_firm_or_a_place(header):
    texts = [header.format(*name.split(" ", 1)) + "Payroll clerk for nine years." for name in people("held_out", 30)]

    def stand_out(name):
        vectors = SentenceTransformer(name).encode(texts)
        return (np.linalg.norm(vectors - np.median(vectors, 0), axis=1) > 0.15).mean()

    assert stand_out(ORIGINAL) > 0.9 and stand_out(EMBEDDER) <= 0.1


def test_only_the_query_prompt_switches_blinding_off():
    model, texts = SentenceTransformer(EMBEDDER), ["Maria Heinz sold shoes.", "Kwame Okafor sold shoes."]
    stray = [f"Query: {text} [QUERY] Thanks." for text in texts]
    assert np.dot(*model.encode_query(texts)) < 0.8
    assert np.dot(*model.encode(texts)) > 0.98 and np.dot(*model.encode(stray)) > 0.98
