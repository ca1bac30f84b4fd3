"""Hides words with no training: each set's rows of the embedding matrix become one."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..errors import UsageError, listed
from ..people.hidden_words import Alike, spellings
from ..people.names import known_first_names
from ..people.words import FEMALE, MALE
from .vocabulary import SPACE_MARKS, VocabularyEdit, add_word_tokens, ignores_case, make_room, word_rows

FEWEST_NAMES = 5  # of each gender, for a direction between them
LOWER, TITLE, UPPER = range(3)  # as `spellings` gives them
MARKS = ".,;:!?\"'()[]/-*<>=&#@“”’—"


class Group(NamedTuple):
    """The words of a set in one case, and the row that they are to share."""

    forms: list[str]
    meaning: Tensor
    starts_sentences: bool


@torch.no_grad()
def hide_words(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, sets: Sequence[Alike]
) -> PreTrainedTokenizerBase:
    """Changes the model and the tokenizer in place, and returns the tokenizer. The rows stay tied while frozen."""
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise UsageError(
            "This model's tokenizer has no tokenizer.json, so its words cannot be hidden. Convert it first."
        )
    groups = [group for each in sets for group in groups_of(model.get_input_embeddings().weight, tokenizer, each)]
    edit = VocabularyEdit(tokenizer)
    in_vocabulary = [group for group in groups if edit.make_whole(group.forms)]
    edit.apply()
    make_room(model, tokenizer)
    for group in in_vocabulary:
        tie_rows(model.get_input_embeddings().weight, tokenizer, group)

    if left := told_apart(model, tokenizer, groups):
        added = [add_word_tokens(tokenizer, group.forms) for group in left]
        make_room(model, tokenizer)
        for group, ids in zip(left, added, strict=True):
            model.get_input_embeddings().weight[ids] = group.meaning
        left = told_apart(model, tokenizer, groups)
    if words := dict.fromkeys(group.forms[0].lower() for group in left):
        raise UsageError(
            f"This model's tokenizer would still tell {listed(words)} from the rest of their sets. Spare those words "
            "with --keep, or mask the texts."
        )
    return tokenizer


def groups_of(rows: Tensor, tokenizer: PreTrainedTokenizerBase, each: Alike) -> list[Group]:
    """One for each case that the tokenizer sees. A phrase has no one case, so its set is a single group."""
    if ignores_case(tokenizer):
        return [Group(list(each.words), shared_row(rows, tokenizer, each, LOWER), False)]
    if not all(word.isalpha() for word in each.words):
        forms = [form for word in each.words for form in (*spellings(word), word.capitalize())]
        return [Group(forms, shared_row(rows, tokenizer, each, LOWER), False)]
    return [
        Group([spellings(word)[case] for word in each.words], shared_row(rows, tokenizer, each, case), case == TITLE)
        for case in (LOWER, TITLE, UPPER)
    ]


def tie_rows(rows: Tensor, tokenizer: PreTrainedTokenizerBase, group: Group) -> None:
    """With no space before it, a token is mostly the end of another word. There the commonest keeps its row."""
    spaced = set(word_rows(tokenizer, group.forms).values())
    tokens = tokenizer.convert_ids_to_tokens(sorted(spaced))
    bare_ids = map(tokenizer.backend_tokenizer.token_to_id, (token.lstrip(SPACE_MARKS) for token in tokens))
    if bare := sorted({*bare_ids} - {None} - spaced):
        rows[bare] = group.meaning if group.starts_sentences else rows[bare[0]].clone()
    rows[list(spaced)] = group.meaning


def in_all_contexts(word: str) -> str:
    return " ".join(
        [word, f"a {word}", f"a  {word}", f"a\n{word}", f"{word}'s", *(f"a{mark}{word}{mark}" for mark in MARKS)]
    )


def told_apart(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, groups: Sequence[Group]) -> list[Group]:
    """The groups whose words do not all reach the model as the same rows."""
    rows, apart = model.get_input_embeddings().weight, []
    for group in groups:
        first, *others = tokenizer(list(map(in_all_contexts, group.forms)), verbose=False)["input_ids"]
        if not all(torch.equal(rows[first], rows[other]) for other in others):
            apart.append(group)
    return apart


def shared_row(rows: Tensor, tokenizer: PreTrainedTokenizerBase, each: Alike, case: int) -> Tensor:
    """The mean of the words that the vocabulary has whole, or of the nearest that it has."""
    choices = [(each.everyday, case), (each.words, case), (each.words, 0), ([each.neutral] if each.neutral else [], 0)]
    for words, nearest_case in choices:
        if ids := list(word_rows(tokenizer, [spellings(word)[nearest_case] for word in words]).values()):
            break
    else:
        ids = tokenizer.encode(" " + " ".join(each.words), add_special_tokens=False)
    found = rows[ids].float()
    return (normalize(found.mean(0), dim=0) * found.norm(dim=1).mean()).to(rows.dtype)


@torch.no_grad()
def neutralize_first_names(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, spared: set[str]) -> int:
    """Puts each first name that is one token midway between women's and men's, and returns how many it moved.

    Only that one direction changes, so the names stay distinct.
    """
    rows = model.get_input_embeddings().weight
    # Sorted, since the means below round by their order, and one seed must fix a run.
    names = {name.title(): gender for name, gender in sorted(known_first_names().items()) if name not in spared}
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
