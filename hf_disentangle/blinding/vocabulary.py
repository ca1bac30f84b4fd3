"""Makes a tokenizer spell the words of a set alike where one row of the embedding matrix cannot stand for each."""

import json
import re
from collections.abc import Iterable, Sequence

from tokenizers import Regex, Tokenizer, models, normalizers
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..people.hidden_words import Alike, spellings

SPARE_TOKEN = re.compile(r"\[unused\d+\]")
OPEN_SENTENCES = {"he", "his", "mr"}  # their sets keep a capital, at the cost of a second rule


def word_rows(tokenizer: PreTrainedTokenizerBase, words: Sequence[str], after_space: bool = True) -> dict[str, int]:
    """The row in the embedding matrix of each word that is one known token."""
    if not words:
        return {}
    before = len(tokenizer.encode("a", add_special_tokens=False)) * after_space
    encoded = tokenizer(["a " * after_space + word for word in words], add_special_tokens=False)["input_ids"]
    single = {word: ids[-1] for word, ids in zip(words, encoded, strict=True) if len(ids) == before + 1}
    return {word: row for word, row in single.items() if row != tokenizer.unk_token_id}


def give_spare_tokens(tokenizer: PreTrainedTokenizerBase, sets: Sequence[Alike]) -> list[Alike]:
    """Makes each word one token, in place, from WordPiece's unused ones. Returns the sets that it could not serve.

    Unlike a rule, this survives every class of tokenizer, and `vocab.txt`.
    """
    backend = tokenizer.backend_tokenizer
    if not isinstance(backend.model, models.WordPiece) or backend.pre_tokenizer is None:
        return list(sets)
    stored = json.loads(backend.to_str())["model"]
    vocabulary, in_use = stored["vocab"], tokenizer.get_added_vocab()
    # From the end, since people who give unused tokens a meaning start with the first.
    spare = sorted(
        (name for name in vocabulary if SPARE_TOKEN.fullmatch(name) and name not in in_use), key=vocabulary.get
    )
    normalize = backend.normalizer.normalize_str if backend.normalizer else str
    unserved = []
    for each in sets:
        forms = dict.fromkeys(normalize(form) for word in each.words for form in spellings(word))
        new = [form for form in forms if form not in vocabulary]
        is_whole = all(len(backend.pre_tokenizer.pre_tokenize_str(form)) == 1 and form.isalpha() for form in forms)
        if is_whole and len(new) <= len(spare):
            vocabulary.update({form: vocabulary.pop(spare.pop()) for form in new})
        else:
            unserved.append(each)
    settings = ("unk_token", "continuing_subword_prefix", "max_input_chars_per_word")
    backend.model = models.WordPiece(vocabulary, **{name: stored[name] for name in settings})
    return unserved


def with_rules(tokenizer: PreTrainedTokenizerBase, sets: Sequence[Alike]) -> PreTrainedTokenizerBase:
    """One that first rewrites each set's words into one of them.

    It is of the generic class, since a model's own class builds its normalizer afresh, and drops the rules in silence.
    """
    if not sets:
        return tokenizer
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    rules = [rule for each in sets for rule in rules_for(tokenizer, each)]
    backend.normalizer = normalizers.Sequence([*rules, *filter(None, [backend.normalizer])])
    kept = ("model_max_length", "model_input_names", "padding_side", "truncation_side", "chat_template")
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, **{name: getattr(tokenizer, name) for name in kept}, **tokenizer.special_tokens_map
    )


def rules_for(tokenizer: PreTrainedTokenizerBase, each: Alike) -> list[normalizers.Replace]:
    def rule(forms: Iterable[str], replacement: str, flags: str = "") -> normalizers.Replace:
        ordered = sorted(forms, key=lambda form: (-len(form), form))
        escaped = "|".join("".join(c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in form) for form in ordered)
        return normalizers.Replace(
            Regex(rf"(?<![\p{{L}}\p{{N}}])(?{flags}:{escaped})(?![\p{{L}}\p{{N}}])"), replacement
        )

    # A whole token's row has been made neutral. A word of several tokens has not, so a neutral word goes first.
    word = [*word_rows(tokenizer, each.words), *filter(None, [each.neutral]), *each.words][0]
    if not OPEN_SENTENCES & set(each.words):
        return [rule(each.words, word, "i")]
    lower, title, upper = zip(*map(spellings, each.words), strict=True)
    return [rule([*lower, *upper], word), rule(title, word.title())]
