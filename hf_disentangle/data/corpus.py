"""Turns a source's splits into the `datasets` that a run trains and is scored on."""

import atexit
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from datasets import Dataset, Features, IterableDataset, Value, concatenate_datasets

from .held_out import HELD_OUT_SHARE, group_ids, with_held_out
from .labels import LabelSet, label_name, next_style, text_of
from .sources import Reader, choose_split
from .table import filled_rows, require_distinct, require_training_rows, sampled_rows, training_splits

STREAM_HEAD_ROWS = 100_000
MOST_COUNTED_ROWS = 100_000  # for a tokenizer or a table of words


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

    def labelled_texts(self, most: int, seed: int) -> tuple[list[str], list[str]]:
        """Training texts with the names of their styles, for judges to learn from."""
        texts, ids = sample_of(self.train, most, seed)
        return texts, [self.values[index] for index in ids]

    def trials(self, split: str, most: int, seed: int) -> RewriteTasks:
        texts, ids = sample_of(getattr(self, split), most, seed)
        return RewriteTasks(texts, ids.tolist(), [next_style(style, len(self.values)) for style in ids])


def load_corpus(
    readers: dict[str, Reader],
    text_column: str,
    attribute_column: str,
    seed: int,
    streaming: bool = False,
    group_column: str | None = None,
    share: float = HELD_OUT_SHARE,
) -> Corpus:
    require_distinct(columns := [text_column, attribute_column], "The text and the attribute")
    rows_of = partial(styled_rows, readers, [*columns, *filter(None, [group_column])])
    parts = {
        name: on_disk(islice(rows_of(name), STREAM_HEAD_ROWS if streaming and name == "train" else None))
        for name in training_splits(readers)
    }
    require_training_rows(len(parts["train"]), columns)
    counts: Counter[str] = Counter()
    for batch in parts["train"].select_columns("attribute").iter(10_000):
        counts.update(batch["attribute"])
    values = LabelSet.of_counts(counts, attribute_column)
    encode = partial(encode_attributes, values=values, place=f"the column {attribute_column!r}")
    features = Features(text=Value("string"), attribute=Value("int64"))
    with_ids = {"batched": True, "remove_columns": ["group"], "features": features}

    rows, ends = concatenate_datasets(list(parts.values())), np.cumsum(list(map(len, parts.values())))
    numbered = zip(parts, np.split(np.arange(len(rows)), ends), strict=False)
    splits = {name: numbers for name, numbers in numbered if len(numbers)}
    groups = rows.data["group"].to_pylist() if group_column else []
    rows = rows.map(encode, **with_ids)
    strata = rows.data["attribute"].to_numpy()
    splits = with_held_out(splits, splits_to_cut(splits), strata, group_ids(groups) if groups else None, seed, share)

    stream = None
    if streaming:
        held = [row for name, numbers in splits.items() if name != "train" for row in numbers.tolist()]
        taken = {row for row in held if row < ends[0]} | {groups[row] for row in held if groups and groups[row]}
        # Without closures, since a data loader's workers get it pickled on Windows and macOS.
        rest = IterableDataset.from_generator(partial(rows_left, partial(rows_of, "train"), taken))
        stream = rest.map(encode, **with_ids).shuffle(seed=seed, buffer_size=20_000)
    sets = {name: rows.select(numbers) for name, numbers in splits.items()}
    return Corpus(values, sets["train"], sets["validation"], sets.get("test"), stream)


def splits_to_cut(given: Collection[str]) -> list[str]:
    """A rewriter can do without a test split, but one that lacks a validation split gets both."""
    return [] if "validation" in given else ["validation", "test"]


def styled_rows(readers: dict[str, Reader], columns: list[str], split: str) -> Iterator[dict[str, str]]:
    text, attribute, *group = columns
    rows = choose_split(readers, split)(columns)
    for row in filled_rows(rows, columns, columns[:2], split, {text: text_of, attribute: label_name}):
        name = label_name(row[group[0]]).casefold() if group else ""
        yield {"text": row[text], "attribute": row[attribute], "group": name}


def rows_left(rows: Callable[[], Iterator[dict[str, str]]], taken: set[int | str]) -> Iterator[dict[str, str]]:
    """`taken` has the numbers and the groups of the rows that were set aside."""
    return (row for number, row in enumerate(rows()) if number not in taken and row["group"] not in taken)


def encode_attributes(batch: dict[str, list[str]], values: LabelSet, place: str) -> dict[str, list[int]]:
    return {"attribute": values.ids(batch["attribute"], place)}


def on_disk(rows: Iterator[dict[str, str]]) -> Dataset:
    features = Features(dict.fromkeys(("text", "attribute", "group"), Value("string")))
    # A shared cache could serve an edited file's old rows, and would keep the user's text after the run.
    folder = tempfile.mkdtemp(prefix="hf_disentangle_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with pa.ipc.new_stream(path := f"{folder}/rows.arrow", features.arrow_schema) as writer:
        while batch := list(islice(rows, 1000)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, features.arrow_schema))
    return Dataset.from_file(path)


def sample_of(rows: Dataset, most: int, seed: int) -> tuple[list[str], np.ndarray]:
    """The texts and attribute ids of at most `most` random rows, in their order."""
    columns = rows.select(sampled_rows(len(rows), most, seed)).to_dict()
    return columns["text"], np.array(columns["attribute"])
