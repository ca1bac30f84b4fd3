"""What the direct rewriter learns from: sentences with their rewrites, and which of their words differ."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..data.pairs import PairedRow
from ..errors import UsageError
from ..models.configuration_base import IGNORED_LABEL
from ..models.direct_text import ReadSentence, SentenceReader
from ..models.sentences import sentences_of, words_of_tokens

logger = logging.getLogger(__name__)

CLOSING_MARKS = ".!?"


@dataclass
class PairEncoder:
    reader: SentenceReader
    styles: int
    max_length: int
    max_change: float
    deletion_share: float = 1.0

    def rows(self, pairs: Sequence[PairedRow], split: str, both_ways: bool = False) -> Dataset:
        """A row for each sentence that a rewrite changed."""
        found = [(*texts, row.source, row.target) for row in pairs for texts in sentence_pairs(row)]
        found += [(new, old, target, source) for old, new, source, target in found if both_ways]
        rows = [row for pair in dict.fromkeys(found) if (row := self.encode(*pair))]
        if not rows:
            raise UsageError(
                f"No pair of the {split} split is left to learn from: each rewrite is the same as its text, longer "
                "than --max_length, or changed by more than --max_change. Check the columns, or raise those."
            )
        if left_out := len(set(found)) - len(rows):
            logger.warning(
                f"Left out {left_out:,} of the {split} split's {len(set(found)):,} pairs: they are unchanged, or "
                "beyond --max_length, --max_change or --deletion_share."
            )
        return Dataset.from_list(rows)

    def encode(self, text: str, rewritten: str, source: int, target: int) -> dict[str, Any] | None:
        old, new = self.reader(text), self.reader(closed_like(text, rewritten))
        changes = old.changes_to(new)
        removed, added = ({place for change in changes for place in change[side]} for side in (0, 1))
        if not (changes and old.seen and new.seen):
            return None
        only_deletes = not any(new.seen[place].is_word for place in added) and bool(removed)
        if only_deletes and crc32(rewritten.encode()) >= self.deletion_share * 2**32:
            return None
        if len(removed) + len(added) > self.max_change * (len(old.seen) + len(new.seen)):
            return None
        inputs, input_styles = self.tokens(old, removed, source)
        labels, label_styles = self.tokens(new, added, target)
        if max(len(inputs), len(labels)) > self.max_length:
            return None
        return {
            **{"input_ids": inputs, "input_styles": input_styles, "source_style_ids": source},
            **{"labels": labels, "label_styles": label_styles, "style_ids": target},
            "length": max(len(inputs), len(labels)),
        }

    def tokens(self, sentence: ReadSentence, changed: set[int], style: int) -> tuple[list[int], list[int]]:
        """A word that only one side has is taken to carry that side's style."""
        text, ends = sentence.reading()
        encoded = self.reader.tokenizer(text, return_offsets_mapping=True, verbose=False)
        owners = words_of_tokens(ends, encoded["offset_mapping"])
        return encoded["input_ids"], [
            IGNORED_LABEL if owner < 0 else style if owner in changed else self.styles for owner in owners
        ]


def sentence_pairs(row: PairedRow) -> Iterator[tuple[str, str]]:
    """It rewrites a sentence at a time, so it learns so too, wherever both sides have as many."""
    old = [part.strip() for part in sentences_of(row.text)]
    for rewritten in row.rewrites:
        new = [part.strip() for part in sentences_of(rewritten.strip())]
        yield from zip(old, new, strict=True) if len(old) == len(new) else [(row.text, rewritten.strip())]


def closed_like(text: str, rewritten: str) -> str:
    """People add or drop the last full stop at whim, which a model would copy."""
    body, closing = text.rstrip(CLOSING_MARKS + " "), rewritten[len(rewritten.rstrip(CLOSING_MARKS + " ")) :]
    if not closing or (closing.strip() == "." and body == text):
        return rewritten.removesuffix(closing) + text[len(body) :]
    return rewritten


@dataclass
class PairCollator:
    pad_token_id: int

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        def padded(column: str, filler: int = IGNORED_LABEL) -> Tensor:
            return pad_sequence([torch.tensor(row[column]) for row in rows], batch_first=True, padding_value=filler)

        def inputs(column: str) -> dict[str, Tensor]:
            return {"input_ids": padded(column, self.pad_token_id), "attention_mask": (padded(column) >= 0).long()}

        sources, targets = (torch.tensor([row[name] for row in rows]) for name in ("source_style_ids", "style_ids"))
        return {
            **inputs("input_ids"),
            "labels": padded("labels"),
            "style_ids": targets,
            "original": {"style_ids": sources, "token_styles": padded("input_styles")},
            "rewritten": {**inputs("labels"), "style_ids": targets, "token_styles": padded("label_styles")},
        }
