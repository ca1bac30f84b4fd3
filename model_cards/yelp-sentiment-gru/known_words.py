"""What a tokenizer's vocabulary tells of the words that a model cannot read as they were typed."""

import re
from functools import lru_cache

from transformers import PreTrainedTokenizerBase

from .sentences import BLOB, LONGEST_SPELLED
from .swearing import RUDE_WORDS

GLUED = re.compile(rf"(?<!\w)[@#]\w+|{BLOB}|\w[\w'’-]{{{LONGEST_SPELLED},}}")
LONGEST_KNOWN = 16  # letters
SHORT_WORD_COST, LOOSE_LETTER_COST = 1.5, 3.0  # where a word costs 1
FEWEST_LETTERS_PER_WORD = 2.5  # a key or a hash falls into shorter pieces


@lru_cache(4)
def whole_words(tokenizer: PreTrainedTokenizerBase) -> frozenset[str]:
    """In lower case. They are the tokens that begin with a space."""
    tokens = [token for token in tokenizer.get_vocab() if token[0] in "Ġ▁"]
    spelled = (token[1:] if token[1:].isascii() else tokenizer.convert_tokens_to_string([token]) for token in tokens)
    return frozenset(word.strip().lower() for word in spelled) | RUDE_WORDS


def unglued(text: str, known: frozenset[str]) -> str:
    """The words in a hashtag, a handle or an overlong string, or nothing if it is not made of words."""
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    words = [word for part in parts for word in cheapest_split(re.sub(r"(.)\1{2,}", r"\1", part), known)]
    return " ".join(words) if sum(map(len, words)) >= FEWEST_LETTERS_PER_WORD * len(words) else ""


def cheapest_split(letters: str, known: frozenset[str]) -> list[str]:
    def cost(word: str) -> float:
        if word in known and (len(word) > 1 or word in "aiu"):
            return 1.0 if len(word) > 2 else SHORT_WORD_COST
        return LOOSE_LETTER_COST if len(word) == 1 else float("inf")

    best = [(0.0, 0)]  # for each end: the cost up to it, and where its last word starts
    for end in range(1, len(letters) + 1):
        starts = range(max(0, end - LONGEST_KNOWN), end)
        best.append(min((best[start][0] + cost(letters[start:end]), start) for start in starts))
    words, end = [], len(letters)
    while end:
        words.append(letters[best[end][1] : end])
        end = best[end][1]
    return words[::-1]
