"""The original model, whose reading of a text without its people is what tuning aims at."""

from copy import deepcopy

import regex
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..people.hidden_words import spellings
from .readers import ModelReader
from .vocabulary import word_rows

#: Where a word that is tied to hide gender says nothing of it. The teacher reads it there as it did before tying.
OTHER_SENSE = regex.compile(
    r"\bM[SR]\b(?!\.)|(?<=\d )ms\b|\bDuke(?= University)|\b(?:King|Queen)(?=['’]s (?:College|University))"
)
TWO_SENSES = ("ms", "mr", "duke", "king", "queen")


def untied_rows(network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[int, Tensor]:
    """By token, the rows of the words that have another sense. Call it before they are tied."""
    rows = network.get_input_embeddings().weight.detach()
    tokens = word_rows(tokenizer, [form for word in TWO_SENSES for form in spellings(word)]).values()
    return {token: rows[token].clone() for token in tokens}


@torch.no_grad()
def teacher_of(reader: ModelReader, untied: dict[int, Tensor]) -> tuple[ModelReader, dict[int, int]]:
    """A frozen copy whose matrix of words ends in the `untied` rows, and the new token that stands for each."""
    teacher = deepcopy(reader).float().eval()
    words = teacher.encoder.get_input_embeddings()
    new_tokens = {token: len(words.weight) + number for number, token in enumerate(untied)}
    words.weight = nn.Parameter(torch.cat([words.weight, *(row.float()[None] for row in untied.values())]))
    return teacher.requires_grad_(False), new_tokens
