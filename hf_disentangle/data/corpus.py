"""Turns a source's splits into the `datasets` that a run trains and is scored on."""

import atexit
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset, Features, IterableDataset, Value
from datasets.exceptions import DatasetGenerationError

from ..columns.labels import LabelSet, label_name, next_style, text_of
from ..errors import UsageError
from .sources import Reader, choose_split, labelled_splits

logger = logging.getLogger(__name__)

HELD_OUT_SHARE, MOST_HELD_OUT_ROWS = 0.1, 5000
STREAM_HEAD_ROWS = 100_000
MOST_COUNTED_ROWS = 100_000  # for a tokenizer or a table of words
FEWEST_ROWS = 10


class RewriteTasks(NamedTuple):
    """Held-out texts to rewrite, with the ids of their own and their target styles."""

    texts: list[str]
    sources: list[int]
    targets: list[int]
    references: list[list[str]] | None = None


@dataclass(eq=False)
class Corpus:
    """Splits with the columns `text` and `attribute`, an id into `values`. They stay on disk.

    When streaming, `train` is only the stream's first rows, and `stream` is what to train on.
    """

    values: LabelSet
    train: Dataset
    validation: Dataset
    test: Dataset | None
    stream: IterableDataset | None = None

    @property
    def training_rows(self) -> Dataset | IterableDataset:
        return self.train if self.stream is None else self.stream

    def trials(self, split: str, most: int, seed: int) -> RewriteTasks:
        texts, ids = sample_of(getattr(self, split), most, seed)
        return RewriteTasks(texts, ids.tolist(), [next_style(own, len(self.values)) for own in ids])


def load_corpus(
    splits: dict[str, Reader], text_column: str, attribute_column: str, seed: int, streaming: bool = False
) -> Corpus:
    """Without a validation split, one is cut from `train`, stratified; so is a test split if that is missing too."""
    if text_column == attribute_column:
        raise UsageError(f"{text_column!r} is the text. Name another column with --attribute_column.")
    splits = labelled_splits(splits, text_column, attribute_column)
    rows_of = partial(rows_of_split, splits, [text_column, attribute_column])
    train = on_disk(lambda: islice(rows_of("train"), STREAM_HEAD_ROWS if streaming else None))
    counts: Counter[str] = Counter()
    for batch in train.select_columns("attribute").iter(10_000):
        counts.update(batch["attribute"])
    values = LabelSet.of_counts(counts, attribute_column)
    if len(train) < FEWEST_ROWS:
        raise UsageError(f"The training set has only {len(train)} rows. Give at least {FEWEST_ROWS}; thousands help.")

    def with_ids(rows: Dataset, split: str) -> Dataset:
        place = f"the column {attribute_column!r} of the {split} split"
        encode = partial(encode_attributes, values=values, place=place)
        return rows.map(encode, batched=True, features=Features(text=Value("string"), attribute=Value("int64")))

    train = with_ids(train, "train")
    held_out: dict[str, Dataset] = {
        name: with_ids(on_disk(partial(rows_of, name)), name) for name in ("validation", "test") if name in splits
    }
    taken = np.zeros(0, dtype=int)
    if "validation" not in held_out:
        missing = [name for name in ("validation", "test") if name not in held_out]
        parts = stratified_parts(train.data["attribute"].to_numpy(), len(missing), seed)
        held_out |= {name: train.select(part) for name, part in zip(missing, parts, strict=True)}
        taken = np.concatenate(parts)
        train = train.select(np.delete(np.arange(len(train)), taken))
        logger.warning(f"Set aside {len(parts[0]):,} rows for {' and as many for '.join(missing)}, stratified.")

    stream = None
    if streaming:
        # Without closures, since a data loader's workers get it pickled on Windows and macOS.
        rest = IterableDataset.from_generator(partial(rows_left, partial(rows_of, "train"), set(taken.tolist())))
        stream = with_ids(rest, "train").shuffle(seed=seed, buffer_size=20_000)
    return Corpus(values, train, held_out["validation"], held_out.get("test"), stream)


def rows_of_split(splits: dict[str, Reader], columns: list[str], split: str) -> Iterator[dict[str, str]]:
    return labelled_rows(choose_split(splits, split)(columns), split)


def rows_left(rows: Callable[[], Iterator[dict[str, str]]], taken: set[int]) -> Iterator[dict[str, str]]:
    return (row for number, row in enumerate(rows()) if number not in taken)


def encode_attributes(batch: dict[str, list[str]], values: LabelSet, place: str) -> dict[str, list[int]]:
    return {"attribute": values.ids(batch["attribute"], place)}


def labelled_rows(rows: Iterable[tuple[Any, ...]], split: str) -> Iterator[dict[str, str]]:
    blank = kept = 0
    for text, attribute in rows:
        row = {"text": text_of(text), "attribute": label_name(attribute)}
        if row["text"].strip() and row["attribute"]:
            kept += 1
            yield row
        else:
            blank += 1
    if not kept:
        raise UsageError(f"The {split} split has no row with both a text and an attribute. Check the file and columns.")
    if blank:
        logger.warning(f"Left out {blank:,} rows of the {split} split whose text or attribute is blank.")


def on_disk(rows: Callable[[], Iterator[dict[str, str]]]) -> Dataset:
    # A shared cache could serve an edited file's old rows, and would keep the user's text after the run.
    folder = tempfile.mkdtemp(prefix="hf_disentangle_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    features = Features(text=Value("string"), attribute=Value("string"))
    try:
        return Dataset.from_generator(rows, features, cache_dir=folder, fingerprint="rows")
    except DatasetGenerationError as error:
        raise (error.__cause__ or error) from None


def stratified_parts(ids: np.ndarray, parts: int, seed: int, share: float = HELD_OUT_SHARE) -> list[np.ndarray]:
    """Disjoint sets of rows with each value's share. A rare value keeps at least one row for training."""
    rng, share = np.random.default_rng(seed), min(share, MOST_HELD_OUT_ROWS / len(ids))
    chosen = []
    for value in np.unique(ids):
        rows = np.flatnonzero(ids == value)
        each = min(max(1, round(share * len(rows))), (len(rows) - 1) // parts)
        chosen.append(rng.choice(rows, (parts, each), replace=False))
    return list(np.sort(np.concatenate(chosen, axis=1)))


def sample_of(rows: Dataset, most: int, seed: int) -> tuple[list[str], np.ndarray]:
    """The texts and attribute ids of at most `most` random rows, in their order."""
    if len(rows) > most:
        rows = rows.select(np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False)))
    columns = rows.to_dict()
    return columns["text"], np.array(columns["attribute"])
