"""The user's texts: those to tune on, and others to test on."""

from collections.abc import Sequence
from random import Random

import numpy as np

from ...data.held_out import group_ids, with_held_out
from ...data.sources import open_dataset
from ...data.table import load_table, training_splits
from .arguments import BlindArguments

LONGEST_TEXT = 6000  # characters. One long text must not crowd out the others


def split_texts(args: BlindArguments) -> tuple[list[str], list[str]]:
    if not args.tunes and not args.final_scores:
        return [], []
    readers, column = open_dataset(args.dataset, args.encoding), args.text_column
    wanted = training_splits(readers) if args.tunes else [split for split in readers if split == args.eval_split]
    table = load_table(readers, [column, args.group_column], filled=[column], splits=wanted)
    texts = table.texts(column)
    if not args.tunes:
        return [], texts
    if not args.final_scores:
        return [texts[row] for row in table.splits["train"]], []
    groups = group_ids(texts, *filter(None, [table.get(args.group_column)]))
    held_out = args.eval_split if args.eval_split in table.splits or "validation" not in table.splits else "validation"
    splits = with_held_out(table.splits, [held_out], np.zeros(len(texts), int), groups, args.seed, args.held_out_share)
    return [texts[row] for row in splits["train"]], [texts[row] for row in splits[held_out]]


def sample_of(texts: Sequence[str], most_words: int, seed: int) -> list[str]:
    """Distinct texts in a random order, so that finding their people takes a bounded time."""
    distinct, sample, words = list(dict.fromkeys(texts)), [], 0
    for text in Random(seed).sample(distinct, len(distinct)):
        if words >= most_words:
            break
        sample.append(text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT].rpartition(" ")[0] or text)
        words += len(sample[-1].split())
    return sample
