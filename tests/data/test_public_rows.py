"""The readers of the benchmarks' corpora, over stand-ins in their sources' formats."""

import json
import pickle
from collections import OrderedDict

import numpy as np
import pytest

from hf_disentangle.data import public_rows
from hf_disentangle.data.downloads import PINS


@pytest.fixture
def source(tmp_path, monkeypatch):
    """One file that stands in for every pinned one."""
    path, pins = tmp_path / "source", json.loads(PINS.read_text())

    def pinned_file(repository, name):
        assert name in pins[repository]["files"]
        return path

    monkeypatch.setattr(public_rows, "pinned_file", pinned_file)
    return path


def test_biographies_are_cut_to_thirty_words(source):
    columns = {"class_names": ["surgeon", "nurse"]}
    for split in ("train", "validate", "test"):
        columns |= {f"text_{split}": [f" {split}\n" + " word" * 40], f"y_{split}": [1], f"gender_{split}": ["M"]}
    source.write_bytes(pickle.dumps(columns))
    assert list(public_rows.bias_in_bios()) == [
        {"text": split + " word" * 29, "profession": "nurse", "gender": "male"}
        for split in ("train", "validate", "test")
    ]


def test_a_pickle_that_names_a_class_is_not_loaded(source):
    source.write_bytes(pickle.dumps(OrderedDict()))
    with pytest.raises(pickle.UnpicklingError, match="more than plain data"):
        list(public_rows.bias_in_bios())


def test_similarity_pairs_have_no_header(source):
    source.write_text('"Rain, at last.",It rains.,4.2\n')
    assert next(public_rows.sts_benchmark()) == {"first": "Rain, at last.", "second": "It rains.", "similarity": 4.2}


def test_tags_become_spans_of_the_joined_sentence(source):
    words = ["Ada B-writer", "Quill I-writer", "'s O", "book O", "( O", "Salt B-book", ") O", "won O", ". O"]
    source.write_text("".join(word.replace(" ", "\t") + "\n" for word in words) + "\nNo\tO\n\n")
    first, second, *_ = public_rows.crossner()
    assert first == {"text": "Ada Quill's book (Salt) won.", "people": [[0, 9]], "things": [[18, 22]], "domain": "ai"}
    assert second["text"] == "No"


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("bias_in_bios", {"train": 1500, "validation": 600, "test": 1278, "holdout": 3006}),
        ("sts_benchmark", {"validation": 1500, "test": 1379}),
        ("crossner", {"train": 2255, "validation": 500, "test": 2484}),
    ],
)
def test_no_source_row_is_in_two_splits(name, sizes):
    with np.load(PINS.with_name(f"{name}.npz")) as tables:
        assert {split: len(table) for split, table in tables.items()} == sizes
        assert len(np.unique(np.concatenate(list(tables.values())))) == sum(sizes.values())
