"""Tiny stock models, with each kind of vocabulary."""

from functools import cache
from random import Random

import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize

from hf_disentangle.blinding.rare_words import RareWords
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.people.names import name_pools

from ...helpers import tiny_tokenizer

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
#: The classes of the model and of its tokenizer, and the tokenizer's settings.
FAMILIES = {
    "bert": ("BertModel", "BertTokenizer", {}),
    "cased_bert": ("BertModel", "BertTokenizer", {"do_lower_case": False}),
    "mpnet": ("MPNetModel", "MPNetTokenizer", {}),
    "roberta": ("RobertaModel", "RobertaTokenizer", {}),
    "sentencepiece": ("XLMRobertaModel", "XLMRobertaTokenizer", {}),
    "decoder": ("GPT2Model", "GPT2Tokenizer", {}),
    "reranker": ("BertForSequenceClassification", "BertTokenizer", {}),
    "classifier": ("BertForSequenceClassification", "BertTokenizer", {}),
    "decoder_classifier": ("GPT2ForSequenceClassification", "GPT2Tokenizer", {}),
}


@cache
def biographies():
    return [text for (text,) in open_dataset("biographies")["train"](["text"])]


def people(part, count):
    rng, pools = Random(0), list(name_pools(part).values())
    return [rng.choice(pools).full_name(rng.choice(["female", "male"]), rng) for _ in range(count)]


@torch.no_grad()
def with_a_sense_of_names(network, tokenizer):
    """Pretraining gives the pieces of names a common direction, and positions less weight than words."""
    rng, rows = Random(0), network.get_input_embeddings().weight
    words = [RareWords().word(rng) for _ in range(3000)] + [text.split(" ", 2)[2] for text in biographies()[:400]]
    in_names, in_words = (
        torch.tensor(tokenizer.encode(" ".join(texts), verbose=False)).bincount(minlength=len(rows))
        for texts in (people("all", 3000), words)
    )
    rows[:, :4] += 0.6 * (in_names / (in_names + in_words + 1))[:, None]
    for name, weight in network.named_parameters():
        weight *= 0.1 if "position" in name or "wpe" in name else 1
    return network


def save_tiny(family, folder):
    network, kind, settings = FAMILIES[family]
    texts = [*biographies()[:400], "ABCDEFGHIJKLMNOPQRSTUVWXYZ é'\"().,", *people("all", 3000)]
    tokenizer = tiny_tokenizer(kind, texts, **settings)
    network = getattr(transformers, network)
    labels = {"num_labels": 1 if family == "reranker" else 2, "initializer_range": 0.1}
    torch.manual_seed(0)
    config = network.config_class(vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **SIZES, **labels)
    with_a_sense_of_names(network(config), tokenizer).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if family == "bert":
        plain = SentenceTransformer(str(folder), device="cpu")
        SentenceTransformer(modules=[*plain, Dense(32, 24), Normalize()], device="cpu").save(str(folder))
        (folder / "onnx").mkdir()
        (folder / "onnx" / "model.onnx").write_text("the old weights")
