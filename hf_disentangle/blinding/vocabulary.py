"""Gives a word a token of its own, so that one row of the embedding matrix can stand for it.

A model's own tokenizer class builds its normalizer afresh, and drops any rule in silence. It keeps the vocabulary, the
merges and the added tokens, so only those are changed in a pretrained tokenizer.
"""

import json
import re
from collections.abc import Iterable, Sequence

import torch
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers
from transformers import PreTrainedModel, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..people.hidden_words import Alike, spellings

SPARE_TOKEN = re.compile(r"\[unused\d+\]")
SPACE_MARKS = "Ġ▁"  # byte-level and SentencePiece
OPEN_SENTENCES = {"he", "his", "mr"}  # their sets keep a capital, at the cost of a second rule


def word_rows(tokenizer: PreTrainedTokenizerBase, words: Sequence[str], after_space: bool = True) -> dict[str, int]:
    """The row in the embedding matrix of each word that is one known token."""
    if not words:
        return {}
    before = len(tokenizer.encode("a", add_special_tokens=False)) * after_space
    encoded = tokenizer(["a " * after_space + word for word in words], add_special_tokens=False)["input_ids"]
    single = {word: ids[-1] for word, ids in zip(words, encoded, strict=True) if len(ids) == before + 1}
    return {word: row for word, row in single.items() if row != tokenizer.unk_token_id}


def normalized(tokenizer: PreTrainedTokenizerBase, text: str) -> str:
    normalizer = tokenizer.backend_tokenizer.normalizer
    return normalizer.normalize_str(text) if normalizer else text


def ignores_case(tokenizer: PreTrainedTokenizerBase) -> bool:
    return normalized(tokenizer, "A") == normalized(tokenizer, "a")


class VocabularyEdit:
    """Gathers new entries for a tokenizer's vocabulary, and `apply` puts them in place. No old token changes its id."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer, self.backend = tokenizer, tokenizer.backend_tokenizer
        self.stored = json.loads(self.backend.to_str())
        self.model, self.ids, self.added = self.stored["model"], tokenizer.get_vocab(), tokenizer.get_added_vocab()
        # Taken from the end, since people who give unused tokens a meaning start with the first.
        unused = [token for token in self.ids if SPARE_TOKEN.fullmatch(token) and token not in self.added]
        self.spare = sorted(unused, key=self.ids.__getitem__) if self.model["type"] == "WordPiece" else []
        self.joined: dict[str, list[str]] = {}

    def make_whole(self, forms: Sequence[str]) -> bool:
        """Makes each form one token of the vocabulary, unless added tokens would do less harm to other words."""
        if not all(form.isalpha() and form not in self.added for form in forms):
            return False
        if self.model["type"] == "WordPiece":
            # A new entry also starts longer words, which in capitals are many: HE would start HEALTH.
            words = [normalized(self.tokenizer, form) for form in forms]
            return all(word.islower() or word in self.ids for word in words) and self.rename_spare(words)
        spelled: dict[str, list[str]] = {}
        for form in forms:
            pieces = self.tokenizer.tokenize(f"a {form}")[len(self.tokenizer.tokenize("a")) :]
            bare = "".join(pieces).lstrip(SPACE_MARKS)
            spelled |= {"".join(pieces): pieces, bare: [piece.value for piece in self.backend.model.tokenize(bare)]}
        new = {token: pieces for token, pieces in spelled.items() if len(pieces) > 1}
        # An added token takes over the row of a piece that is spelled like it, such as the end of "wor-king".
        endangers_a_piece = any(token in self.ids for token in spelled if token[:1] not in SPACE_MARKS)
        most_pieces = {"BPE": 2, "Unigram": max(map(len, spelled))}.get(self.model["type"], 0)
        can_join = all(len(pieces) <= most_pieces and "".join(pieces) == token for token, pieces in new.items())
        if new and not (endangers_a_piece and can_join):
            return False
        self.joined |= new
        return True

    def rename_spare(self, tokens: Sequence[str]) -> bool:
        """Gives each new token one of WordPiece's unused rows, if there are enough."""
        vocabulary = self.model["vocab"]
        new = [token for token in dict.fromkeys(tokens) if token not in vocabulary and token not in self.added]
        if len(new) > len(self.spare):
            return False
        for token in new:
            vocabulary[token] = vocabulary.pop(self.spare.pop())
        return True

    def apply(self) -> None:
        if self.joined:
            (self.append_merges if self.model["type"] == "BPE" else self.append_pieces)()
        self.backend.model = Tokenizer.from_str(json.dumps(self.stored)).model

    def append_merges(self) -> None:
        """They come last, so they join only what every other merge has left apart."""
        vocabulary = self.model["vocab"]
        vocabulary |= self.added  # or a loader would number the added tokens anew, after the new entries
        new = [token for token in self.joined if token not in vocabulary]
        vocabulary |= {token: row for row, token in enumerate(new, max(vocabulary.values()) + 1)}
        self.model["merges"] += self.joined.values()

    def append_pieces(self) -> None:
        """Each scores just above its parts, so it wins only where they would have stood in a row."""
        vocabulary = self.model["vocab"]
        scores = dict(vocabulary)
        lowest = min(scores.values())
        vocabulary += [[token, lowest] for token in sorted(self.added, key=self.added.get) if token not in scores]
        for token, pieces in self.joined.items():
            if token not in scores:
                vocabulary.append([token, sum(scores.get(piece, lowest) for piece in pieces) + 1e-3])


def add_word_tokens(tokenizer: PreTrainedTokenizerBase, forms: Iterable[str]) -> list[int]:
    """Added tokens that match a whole word or phrase, and take the space before it. Gives their rows."""
    uncased, sees_spaces = ignores_case(tokenizer), not isinstance(tokenizer.backend_tokenizer.model, models.WordPiece)
    words = list(dict.fromkeys(normalized(tokenizer, form.lower()).strip(" ▁") if uncased else form for form in forms))
    tokenizer.add_tokens([AddedToken(word, single_word=True, lstrip=sees_spaces, normalized=uncased) for word in words])
    return tokenizer.convert_tokens_to_ids(words)


@torch.no_grad()
def make_room(network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
    """Grows the embedding matrix to the tokenizer's size. The new rows start at the mean of the old."""
    rows, needed = network.get_input_embeddings().weight, max(tokenizer.get_vocab().values()) + 1
    if needed > (count := len(rows)):
        mean = rows.float().mean(0)
        with torch.random.fork_rng([]):
            network.resize_token_embeddings(needed, mean_resizing=False)
        network.get_input_embeddings().weight[count:] = mean


def add_marker_token(network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, token: str) -> int:
    """Makes `token` one special token, on an unused row or else a new one, and gives the row."""
    edit = VocabularyEdit(tokenizer)
    if edit.rename_spare([token]):
        edit.apply()
    tokenizer.add_tokens([AddedToken(token, special=True, normalized=False)])
    make_room(network, tokenizer)
    return int(tokenizer.convert_tokens_to_ids(token))


def with_rules(tokenizer: PreTrainedTokenizerBase, sets: Sequence[Alike]) -> PreTrainedTokenizerBase:
    """One that first rewrites each set's words into one of them. For a tokenizer of ours, which has no own class."""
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
