"""Hides words with no training: each set's rows of the embedding matrix become one."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..errors import UsageError
from ..people.hidden_words import Alike, spellings
from ..people.names import known_first_names
from ..people.words import FEMALE, MALE
from .vocabulary import give_spare_tokens, with_rules, word_rows

FEWEST_NAMES = 5  # of each gender, for a direction between them


@torch.no_grad()
def hide_words(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, sets: Sequence[Alike]
) -> PreTrainedTokenizerBase:
    """Changes the model in place, and returns the tokenizer to use with it. The rows stay tied while frozen."""
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise UsageError(
            "This model's tokenizer has no tokenizer.json, so its words cannot be hidden. Convert it first."
        )
    rows = model.get_input_embeddings().weight
    meanings = [[shared_row(rows, tokenizer, each, case) for case in range(3)] for each in sets]
    unserved = give_spare_tokens(tokenizer, sets)
    for each, by_case in zip(sets, meanings, strict=True):
        for case in (2, 1, 0):  # without case in the vocabulary, these are the same rows
            forms = [spellings(word)[case] for word in each.words]
            # In lower case and with no space before it, a byte-level token is mostly the end of another word.
            for after_space in (True, False) if case else (True,):
                rows[list(word_rows(tokenizer, forms, after_space).values())] = by_case[case]
    return with_rules(tokenizer, unserved)


def shared_row(rows: Tensor, tokenizer: PreTrainedTokenizerBase, each: Alike, case: int) -> Tensor:
    """The mean of the words that the vocabulary has whole, or of the nearest that it has."""
    choices = [(each.everyday, case), (each.words, case), (each.words, 0), ([each.neutral] if each.neutral else [], 0)]
    for words, own_case in choices:
        if ids := list(word_rows(tokenizer, [spellings(word)[own_case] for word in words]).values()):
            break
    else:
        ids = tokenizer.encode(" " + " ".join(each.words), add_special_tokens=False)
    own = rows[ids].float()
    return (normalize(own.mean(0), dim=0) * own.norm(dim=1).mean()).to(rows.dtype)


@torch.no_grad()
def neutralize_first_names(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, spared: set[str]) -> int:
    """Puts each first name that is one token midway between women's and men's, and returns how many it moved.

    Only that one direction changes, so the names stay distinct.
    """
    rows = model.get_input_embeddings().weight
    names = {name.title(): gender for name, gender in known_first_names().items() if name not in spared}
    genders = {
        row: names[name]
        for after_space in (True, False)
        # Where accents are stripped, "José" and "Jose" are one row, and the plain spelling says whose it is.
        for name, row in word_rows(tokenizer, sorted(names, key=str.isascii), after_space).items()
    }
    women, men = (rows[[row for row in genders if genders[row] == gender]].float() for gender in (FEMALE, MALE))
    if min(len(women), len(men)) < FEWEST_NAMES:
        return 0
    direction, middle = normalize(women.mean(0) - men.mean(0), dim=0), (women.mean(0) + men.mean(0)) / 2
    ids = list(genders)
    rows[ids] -= torch.outer((rows[ids].float() - middle) @ direction, direction).to(rows.dtype)
    return len(ids)
