"""Finds the splits behind `--dataset`: a file, a folder, a named corpus or a Hub id."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import UsageError, first_line, listed
from .by_name import CORPORA, DIAL_FILES, dial_rows
from .columns import MissingColumn, find_columns, folded
from .files import Cells, is_table, named_rows, read_table
from .hub_access import offline_if_unreachable
from .labels import label_name
from .text_files import open_text
from .vector_files import open_array

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict
    from pandas import DataFrame

#: What `--dataset` takes, or a loaded data set or data frame.
Source: TypeAlias = "str | Path | Dataset | DatasetDict | DataFrame"
#: Given column names, yields those cells of each row.
Reader = Callable[[Sequence[str]], Iterator[Cells]]

SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "validation": "validation",
    "valid": "validation",
    "val": "validation",
    "dev": "validation",
    "test": "test",
    "holdout": "holdout",
}


def open_dataset(source: Source, encoding: str = "utf-8", streaming: bool = False) -> dict[str, Reader]:
    """A reader for each split. A source without splits has only `train`."""
    splits = find_splits(source, encoding, streaming)
    return {name: read if name == "train" else partial(without_hidden_labels, read) for name, read in splits.items()}


def without_hidden_labels(read: Reader, columns: Sequence[str]) -> Iterator[Cells]:
    """A benchmark such as GLUE hides a split's labels by making them all -1. They are read as blanks."""
    rows, hidden, held = read(columns), set(range(len(columns))), []
    for row in rows:
        held.append(row)
        hidden = {place for place in hidden if label_name(row[place]) == "-1"}
        if not hidden:
            break
    yield from (tuple(None if place in hidden else cell for place, cell in enumerate(row)) for row in held)
    yield from rows


def find_splits(source: Source, encoding: str, streaming: bool) -> dict[str, Reader]:
    if not isinstance(source, str | Path):
        return loaded_splits(source)
    path = Path(source).expanduser()
    if path.is_file():
        is_array = path.suffix.lower() == ".npy"
        return {"train": partial(read_array, path) if is_array else partial(read_table, path, encoding=encoding)}
    if path.is_dir():
        return folder_splits(path, encoding)
    if source in CORPORA:
        return {split: partial(pick, rows, source) for split, rows in CORPORA[str(source)]().items()}
    if is_table(path) or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?(:[\w.-]+)?", str(source)):
        raise UsageError(f"There is no file or folder {source}. Check the path.")
    return hub_splits(str(source), streaming)


def choose_split(splits: Mapping[str, Reader], name: str) -> Reader:
    name = SPLIT_NAMES.get(name.lower(), name)
    if name not in splits:
        raise UsageError(f"The data set has no split {name!r}. Its splits are {listed(splits)}.")
    return splits[name]


def read_array(path: Path, columns: Sequence[str]) -> Iterator[Cells]:
    if len(columns) > 1:
        raise MissingColumn(f"{path} has one label per row, and no columns {listed(columns)}. Give a table instead.")
    return zip(open_array(path).reshape(-1).tolist())


def pick(records: Callable[[], Iterator[dict[str, str]]], place: object, columns: Sequence[str]) -> Iterator[Cells]:
    keys = None
    for record in records():
        keys = keys or [list(record)[index] for index in find_columns(list(record), columns, place)]
        yield tuple(record[key] for key in keys)


def hub_splits(name: str, streaming: bool) -> dict[str, Reader]:
    from datasets import load_dataset

    repo, _, config = name.partition(":")
    try:
        with offline_if_unreachable():
            return loaded_splits(load_dataset(repo, config or None, streaming=streaming))
    except Exception as error:  # the Hub's client and its transport share no base class
        raise UsageError(
            f"{name} is not a file, a folder or a named corpus ({', '.join(CORPORA)}), and loading it from the Hub "
            f"failed: {first_line(error)} Check the name and the network; a subset is written id:subset."
        ) from error


def read_loaded(split: "Dataset", columns: Sequence[str]) -> Iterator[Cells]:
    header = split.column_names or list(next(iter(split), ()))
    names = [header[place] for place in find_columns(header, columns, "The data set")]
    for batch in split.select_columns(list(dict.fromkeys(names))).with_format(None).iter(1000):
        yield from named_rows(batch, names, split.features)


def read_frame(frame: "DataFrame", columns: Sequence[str]) -> Iterator[Cells]:
    places = find_columns(list(frame.columns), columns, "The data frame")
    return zip(*(frame.iloc[:, place].tolist() for place in places), strict=True)


def loaded_splits(dataset: "Dataset | DatasetDict | DataFrame") -> dict[str, Reader]:
    readers: dict[str, Reader] = {}
    for name, split in (dataset if isinstance(dataset, dict) else {"train": dataset}).items():
        if not hasattr(split, "iloc") and not hasattr(split, "column_names"):
            raise UsageError("A data set is a path, a name, a data frame or a `datasets` object, or a dict of splits.")
        read: Any = read_frame if hasattr(split, "iloc") else read_loaded
        readers[SPLIT_NAMES.get(str(name).lower(), str(name))] = partial(read, split)
    return readers


def folder_splits(folder: Path, encoding: str) -> dict[str, Reader]:
    if (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file():
        from datasets import load_from_disk

        return loaded_splits(load_from_disk(str(folder)))
    if all((folder / name).is_file() for name in DIAL_FILES):
        return {"train": partial(pick, partial(dial_rows, folder), folder)}

    parts: dict[str, list[Path]] = {}
    for path in chain(visible(folder), visible(folder / "data")):
        splits = {SPLIT_NAMES[word] for word in re.split(r"[^a-z]+", path.name.lower()) if word in SPLIT_NAMES}
        if len(splits) == 1 and (path.is_dir() or is_table(path)):
            parts.setdefault(splits.pop(), []).append(path)
    if not parts:
        return {"train": partial(read_parts, [folder], encoding)}
    for split, paths in parts.items():
        if len({re.sub(r"\d+", "", path.name) for path in paths}) > 1:
            raise UsageError(f"{folder} has several {split} sets: {listed(path.name for path in paths)}. Keep one.")
    return {split: partial(read_parts, paths, encoding) for split, paths in parts.items()}


def visible(folder: Path) -> list[Path]:
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in entries if not path.name.startswith((".", "~$", "__")))


def read_parts(paths: Sequence[Path], encoding: str, columns: Sequence[str]) -> Iterator[Cells]:
    for path in paths:
        if path.is_file():
            yield from read_table(path, columns, encoding)
        elif tables := [table for table in visible(path) if table.is_file() and is_table(table)]:
            yield from read_parts(tables, encoding, columns)
        else:
            yield from read_label_folders(path, encoding, columns)


def read_label_folders(folder: Path, encoding: str, columns: Sequence[str]) -> Iterator[Cells]:
    """A folder per label, with a .txt file per text. The labels answer to any one column name beside the text's."""
    files = [file for label in visible(folder) for file in visible(label) if file.suffix.lower() == ".txt"]
    if not files:
        raise UsageError(f"{folder} has no data. Put a table such as train.csv in it, or a folder of .txt per label.")
    if len({folded(column) for column in columns[1:]}) > 1:
        raise MissingColumn(f"{folder} gives a text and one label, not {listed(columns)}. Save it as a table.")
    for file in files:
        with open_text(file, encoding) as stream:
            yield stream.read().strip(), *[file.parent.name] * (len(columns) - 1)
