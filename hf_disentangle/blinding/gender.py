"""Hides gender, and users' own sets of words, with no data."""

from collections.abc import Iterable, Sequence

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..people.english import WORDS_TOO
from ..people.hidden_words import hidden_sets
from ..people.words import WordSet
from .tying import hide_words, neutralize_first_names


def hide_gender(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    word_sets: Sequence[WordSet] = (),
    keep: Iterable[str] = (),
) -> PreTrainedTokenizerBase:
    """Changes the model's embedding rows and the tokenizer in place, and returns the tokenizer. Freeze those rows."""
    kept = {word.lower() for word in keep}
    sets = hidden_sets(True, word_sets, kept)
    neutralize_first_names(model, tokenizer, kept | WORDS_TOO | {word for each in sets for word in each.words})
    return hide_words(model, tokenizer, sets)
