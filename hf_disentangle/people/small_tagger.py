"""Our own tagger: all-MiniLM-L6-v2 with a small stored adapter, and with hints that its tokenizer would lose."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from .names import RESOURCES, listed_keys, ordinary_words
from .tokens import Tokens, name_key

BASE, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ADAPTER = RESOURCES / "tagger.safetensors"
WINDOW, OVERLAP, MOST_PIECES = 96, 6, 5  # pieces; words; pieces of one word

# A piece has three hints, rows of one table: its word's shape, what precedes it, and the lists that have its word.
OPENS_TEXT, CONTINUES_TEXT, NEWLINE, LOWER, TITLE, UPPER, MIXED, DIGITS, MARK = range(9)
IN_WORD, TOUCHING, SPACED, WIDELY_SPACED = range(9, 13)
UNLISTED, FIRST_NAME, SURNAME, ORDINARY = 13, 1, 2, 4  # the last three are added to the first
HINTS = 21


class Window(NamedTuple):
    """A row of `pieces` is an id and its three hints. `starts` has the first piece of each of the tokens `words`."""

    pieces: list[tuple[int, int, int, int]]
    words: range
    starts: list[int]


def shape_of(word: str) -> int:
    if word == "\n":
        return NEWLINE
    if not word[0].isalpha() or any(map(str.isdigit, word)):
        return DIGITS if any(map(str.isdigit, word)) else MARK
    return UPPER if word.isupper() else LOWER if word.islower() else TITLE if word[1:].islower() else MIXED


class SmallTagger(nn.Module):
    """Gives each piece the logits of a person's name, another name, and neither."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
        self.encoder = AutoModel.from_pretrained(BASE, revision=REVISION)
        self.encoder.pooler = None
        width = self.encoder.config.hidden_size
        self.hints = nn.Parameter(torch.zeros(HINTS, width))
        self.head = nn.Linear(width, 3)
        self.described = lru_cache(2**16)(self.describe)

    def adapted(self, path: Path = ADAPTER) -> "SmallTagger":
        """A matrix is stored as a change of low rank, and anything else as it is."""
        stored, weights = {name: each.float() for name, each in load_file(path).items()}, self.state_dict()
        for name in [name.removesuffix(".up") for name in stored if name.endswith(".up")]:
            stored[f"{name}.weight"] = weights[f"{name}.weight"] + stored.pop(f"{name}.up") @ stored.pop(f"{name}.down")
        self.load_state_dict(weights | stored)
        return self.eval()

    def describe(self, word: str) -> tuple[list[int], int, int]:
        spelt = "¶" if word == "\n" else word[:40].replace("’", "'").encode(errors="replace").decode()
        ids = self.tokenizer.backend_tokenizer.encode(spelt, add_special_tokens=False).ids
        key, (first_names, surnames) = name_key(word), listed_keys()
        hints = {FIRST_NAME: first_names, SURNAME: surnames, ORDINARY: ordinary_words()}
        lists = sum(hint for hint, keys in hints.items() if key in keys)
        ids = [each for each in ids if each != self.tokenizer.pad_token_id][:MOST_PIECES]
        return ids or [self.tokenizer.unk_token_id], shape_of(word), UNLISTED + lists

    def windows(self, text: Tokens, opens_text: bool = True) -> Iterator[Window]:
        """They end with a line or a sentence where one ends in their second half, and otherwise overlap."""
        described, start = list(map(self.described, text.words)), 0
        while start < len(text):
            stop, size, pause = start, 0, 0
            while stop < len(text) and (size := size + len(described[stop][0])) <= WINDOW:
                stop += 1
                if size > WINDOW // 2 and text.words[stop - 1] in "\n.!?" and text.ends_sentence(stop - 1):
                    pause = stop if text.words[stop - 1] == "\n" or not text.touches(stop - 1) else pause
            stop = pause if pause and stop < len(text) else stop
            opening = OPENS_TEXT if opens_text and not start else CONTINUES_TEXT
            window = Window([(self.tokenizer.cls_token_id, opening, IN_WORD, UNLISTED)], range(start, stop), [])
            for index in window.words:
                ids, shape, lists = described[index]
                gap = text.text[text.spans[index - 1][1] : text.spans[index][0]].strip("\r") if index else " "
                spacing = SPACED if gap == " " else WIDELY_SPACED if gap else TOUCHING
                window.starts.append(len(window.pieces))
                window.pieces.append((ids[0], shape, spacing, lists))
                window.pieces.extend((each, shape, IN_WORD, lists) for each in ids[1:])
            window.pieces.append((self.tokenizer.sep_token_id, MARK, IN_WORD, UNLISTED))
            yield window
            start = stop if stop in (pause, len(text)) else stop - OVERLAP

    def forward(self, windows: Sequence[Window]) -> Tensor:
        rows = [torch.tensor(window.pieces) for window in windows]
        pieces = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.hints.device)
        ids, hints = pieces[..., 0], nn.functional.embedding(pieces[..., 1:], self.hints).sum(-2)
        states = self.encoder(inputs_embeds=self.encoder.get_input_embeddings()(ids) + hints, attention_mask=ids != 0)
        return self.head(states.last_hidden_state)
