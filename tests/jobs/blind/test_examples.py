"""What tuning is shown, and how its loss reads that."""

import re
from collections import defaultdict
from random import Random

import pytest
import torch
from transformers import AutoTokenizer

from hf_disentangle import BlindArguments
from hf_disentangle.blinding.batches import GUIDE, IGNORED, BatchMaker
from hf_disentangle.blinding.examples import Example, ExampleMaker, Prompts
from hf_disentangle.blinding.grammar import KIND, Grammar, phrases
from hf_disentangle.blinding.name_supply import NameSupply
from hf_disentangle.blinding.optimizer import orthogonalised
from hf_disentangle.blinding.passages import passages_of
from hf_disentangle.blinding.rare_words import TERMS, RareWords
from hf_disentangle.blinding.templates import FULL_NAME, HANDLE, LAST_NAME, SLOT, MarkedText
from hf_disentangle.jobs.blind.arguments import LORA_RATE, RATE
from hf_disentangle.jobs.blind.closing_test import made_up_queries
from hf_disentangle.jobs.blind.prompts import chosen_prompts
from hf_disentangle.people.names import NamePool, name_pools
from hf_disentangle.people.reader import Reader
from hf_disentangle.pretrained.prompts import chosen_prompt

from .tiny import biographies


def examples(count, **settings):
    maker = ExampleMaker(passages_of(Reader(None).read(biographies()[:50])), {"fleming": 0.9, "roof": 0.0}, **settings)
    rng = Random(0)
    return [maker.example(rng) for _ in range(count)]


def without_ignored(version):
    text = version.text
    for start, end in reversed(version.ignored):
        text = text[:start] + text[end:]
    return text


def test_a_passage_loses_its_people_and_keeps_its_things():
    text = f"Ann Fleming (ann.fleming@uni.edu) left the Curie Institute. Dr. Fleming wrote {{x}}{FULL_NAME}."
    passages = passages_of(Reader(None).read([text], ["Ann Fleming"]))
    (template,) = passages.templates
    assert re.sub(f"{HANDLE}[.{HANDLE}]*", HANDLE, template) == (
        f"{FULL_NAME} ({HANDLE}@uni.edu) left the Curie Institute. Dr. {LAST_NAME} wrote {{x}} ."
    )
    assert (passages.first_names, passages.surnames, passages.proper_nouns) == (
        ["Ann"],
        ["Fleming"],
        ["Curie Institute"],
    )


def test_a_version_differs_from_its_target_only_by_what_is_ignored():
    made = examples(600, prompts=Prompts(["passage: "], [""], "[QUERY] "))
    for example in made:
        for version in example.versions:
            assert "".join(without_ignored(version).split()) == "".join(example.target.split())
            assert not SLOT.search(version.text)
    texts = [example.versions[0] for example in made]
    assert any(text.text[end : end + 1] == "@" for text in texts for _, end in text.ignored)
    assert any(len(text.text.split()) > 80 and text.ignored for text in texts)
    queries = [text for text in texts if text.text.startswith("[QUERY] ")]
    assert queries and all(query.ignored == ((0, len("[QUERY]")),) for query in queries)


def test_the_same_surname_is_a_person_and_a_thing():
    roles = defaultdict(set)
    for example in examples(3000):
        (version, *_) = example.versions
        for word in re.finditer(r"Fleming( disease| University)?", version.text):
            roles[word[1]].add(any(start <= word.start() < end for start, end in version.ignored))
    assert roles[None] == {True, False} and roles[" disease"] == roles[" University"] == {False}


def test_the_users_rare_words_are_shown_as_things_and_their_addresses_are_not():
    passages = passages_of(Reader(None).read(["We mended the roof with zinquell, see www.annlee.org or Quorvax."]))
    found = ExampleMaker(passages, {"mended": 0.0, "roof": 0.0, "with": 0.0}).rare_words.found
    assert set(found) - set(TERMS) == {"zinquell"}


def test_a_phrase_to_keep_is_shown_and_is_never_a_person():
    versions = [example.versions[0] for example in examples(800, keep=["Fleming", "Quorvax Blue"])]
    assert sum("Quorvax Blue" in without_ignored(version) for version in versions) > 20
    assert not any("Fleming" in each.text[start:end].split() for each in versions for start, end in each.ignored)


def test_a_reranker_is_asked_for_the_person_of_one_twin():
    twins = [example for example in examples(300, pairs=True) if len(example.versions) == 2]
    asked = [
        any(word in example.query.split() for span in first.ignored for word in first.text[slice(*span)].split())
        for example in twins
        for first in example.versions[:1]
    ]
    assert 0.2 < sum(asked) / len(asked) < 0.5


def test_every_phrase_of_the_grammar_can_be_filled():
    grammar, rng = Grammar(NameSupply({}), RareWords()), Random(0)
    kinds = {kind for choices in phrases().values() for choice in choices for kind in KIND.findall(choice)}
    assert not any("{" in grammar.template(kind, rng) for kind in sorted(kinds | phrases().keys()))


def test_tuning_never_gets_a_name_that_the_swap_test_holds_out():
    held_out = {name.lower() for pool in name_pools("held_out").values() for name in (*pool.male, *pool.surnames)}
    found = (*sorted(held_out), "Kept")
    supply, rng = NameSupply(dict.fromkeys(held_out, 0.9), NamePool(found, (), found)), Random(0)
    names = [supply.person(rng)[FULL_NAME].split() for _ in range(3000)]
    assert held_out.isdisjoint(word.lower() for name in names for word in (name[0], name[-1]))


@pytest.mark.parametrize("query", [None, "a comet"])
def test_tokens_are_lined_up_with_the_target(tiny, query):
    tokenizer = AutoTokenizer.from_pretrained(tiny("bert"))
    twins = (
        MarkedText("Ann Lee sold two shops", ((0, 7),)),
        MarkedText("Bartholomew Okonkwo sold two shops", ((0, 19),)),
    )
    batch = BatchMaker(tokenizer, None, 0, 64, 0).batch([Example("sold two shops", twins, query)])
    (target,) = batch[GUIDE]["targets"]["input_ids"]
    for tokens, places, twin in zip(batch["input_ids"], batch[GUIDE]["places"], twins, strict=True):
        assert torch.equal(tokens[places >= 0], target) and places[places >= 0].tolist() == list(range(len(target)))
        assert tokenizer.decode(tokens[places == IGNORED]) == twin.text[: twin.ignored[0][1]].lower()


def test_the_teacher_reads_a_tied_word_in_its_other_sense(tiny):
    tokenizer = AutoTokenizer.from_pretrained(tiny("bert"))
    tokenizer.add_tokens(["ms"])
    maker = BatchMaker(tokenizer, None, 0, 64, 0, {tokenizer.convert_tokens_to_ids("ms"): 9999})
    batch = maker.batch([Example(text, (MarkedText(text),)) for text in ("MS Excel", "Ms. Lee")])
    assert (batch[GUIDE]["targets"]["input_ids"] == 9999).any(1).tolist() == [True, False]
    assert 9999 not in batch["input_ids"]


@pytest.mark.parametrize(
    ("stored", "default", "given", "queries", "has_marker"),
    [
        ({}, None, [], [""], True),
        ({"query": "q: ", "document": "d: "}, None, [], ["q: "], False),
        ({"query": "q: "}, "query", [], ["q: "], True),  # plain `encode` must stay blind
        ({"query": "text: ", "document": "text: "}, None, [], ["text: "], True),
        ({}, None, ["query: ", "passage: "], ["query: "], False),
        ({}, None, ["query: "], ["", "query: "], True),
    ],
)
def test_a_prompt_that_documents_get_never_switches_blinding_off(stored, default, given, queries, has_marker):
    prompts = chosen_prompts(stored, default, given)
    assert (list(prompts.queries), bool(prompts.marker)) == (queries, has_marker) and "" in prompts.documents


def test_the_prompt_that_switches_blinding_off_is_never_advised_for_every_text(caplog):
    assert chosen_prompt("blinded", None, {"query": "[QUERY] "}, None) == "" and not caplog.text
    assert chosen_prompt("plain", None, {"query": "query: "}, None) == "" and "--prompt query" in caplog.text


def test_made_up_queries_have_words_that_several_texts_share():
    texts = [f"Her career: {job}, with {hobby}." for job in ("nursing", "welding") for hobby in ("chess", "rowing")]
    texts += ["He collects stamps and feathers while nursing, a career.", "A career in which nothing happened."]
    queries = made_up_queries(Reader(None).read(texts))
    assert queries[0] == "nursing chess career" and queries[4] == "nursing collects stamps"


def test_an_update_keeps_its_directions_and_evens_their_sizes():
    torch.manual_seed(0)
    left, right = torch.linalg.qr(torch.randn(20, 4)).Q, torch.linalg.qr(torch.randn(4, 4)).Q
    (update,) = orthogonalised((left * torch.tensor([5, 1, 0.3, 0.1]) @ right)[None])
    sizes = left.T @ update @ right.T
    assert torch.allclose(sizes, sizes.diag().diag(), atol=1e-4) and ((sizes.diag() - 1).abs() < 0.35).all()


def test_any_rank_gets_the_rate_of_an_adapter(tmp_path):
    rates = [BlindArguments(model="m", output_dir=str(tmp_path), lora_rank=rank).learning_rate for rank in (0, 1)]
    assert rates == [RATE, LORA_RATE]
