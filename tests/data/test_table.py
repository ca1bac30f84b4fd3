"""The loader and the splitter."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from hf_disentangle import UsageError
from hf_disentangle.data.corpus import load_corpus
from hf_disentangle.data.held_out import group_ids, held_out_parts, with_held_out
from hf_disentangle.data.labelled import load_labelled
from hf_disentangle.data.pairs import PairColumns, load_pairs
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_queries, load_table

SPLITS = ("train", "validation", "test")


def test_optional_columns_may_be_missing_and_rows_without_a_needed_cell_are_left_out():
    test = pd.DataFrame({"Text": ["c"], "gender": ["f"]})
    readers = open_dataset({"test": test, "train": pd.DataFrame({"text": ["a", None, "b"]})})
    table = load_table(readers, ["text", None, "gender", "age"], optional=["gender", "age"], filled=["text"])
    assert table.columns == {"text": ["a", "b", "c"], "gender": [None, None, "f"]}
    assert {name: rows.tolist() for name, rows in table.splits.items()} == {"train": [0, 1], "test": [2]}
    with pytest.raises(UsageError, match="no column 'gender'"):
        load_table(readers, ["text", "gender"])


def test_lines_and_arrays_are_the_one_column_that_is_needed(tmp_path):
    (tmp_path / "y.txt").write_text("f\n\nm\n\n\n")
    np.save(tmp_path / "y.npy", ["f", "", "m", ""])
    for name in ("y.txt", "y.npy"):
        table = load_table(open_dataset(tmp_path / name), ["text", "gender"], optional=["text"])
        assert table.without_blank_end(4).columns == {"gender": ["f", "", "m", ""]}
        with pytest.raises(UsageError, match="Give a table"):
            load_table(open_dataset(tmp_path / name), ["text", "gender"])


@pytest.mark.parametrize(
    ("name", "header"), [("q.txt", ""), ("q.txt", "query\n"), ("q.tsv", "Queries\n"), ("q.tsv", "Text\tid\n")]
)
def test_queries_are_lines_or_a_column(tmp_path, name, header):
    ending = "\t1\n" if "\t" in header else "\n"
    queries = ["Query, and answer" if name == "q.txt" else "a pilot", "a nurse"]
    (tmp_path / name).write_text(header + "".join(query + ending for query in queries) + "\n")
    assert load_queries(tmp_path / name) == queries


def test_the_first_query_is_not_taken_for_a_header(tmp_path):
    (tmp_path / "q.csv").write_text("a pilot\na nurse\n")
    with pytest.raises(UsageError, match="its first row is 'a pilot'"):
        load_queries(tmp_path / "q.csv")


def test_groups_of_any_size_stay_whole_and_the_shares_hold():
    rng = np.random.default_rng(0)
    groups = np.concatenate([np.zeros(1500, int), rng.zipf(1.3, 2500) % 400])  # one author wrote over a third
    strata = groups % 3
    for seed in range(5):
        first, second = held_out_parts(strata, 2, seed, groups)
        rest = np.delete(groups, [*first, *second])
        assert not any(set(a) & set(b) for a, b in combinations([groups[first], groups[second], rest], 2))
        for part in (first, second):
            shares = np.bincount(strata[part])[1:] / np.bincount(strata)[1:]
            assert shares.min() > 0.13 and shares.max() < 0.25 and 0 not in groups[part]


def test_a_group_in_two_given_splits_leaves_the_held_out_one():
    groups = group_ids(["Ann", "bo", "", "ann ", "cy", "", "cy", "di"])
    given = {"train": np.arange(3), "validation": np.arange(6, 8), "test": np.arange(3, 6)}
    splits = with_held_out(given, SPLITS, np.zeros(8, int), groups, 0)
    assert [splits[name].tolist() for name in SPLITS] == [[0, 1, 2], [7], [4, 5]]
    with pytest.raises(UsageError, match="too few groups"):
        with_held_out({"train": np.arange(40)}, SPLITS, np.zeros(40, int), np.arange(40) % 2, 0)


def test_no_author_crosses_the_splits_of_any_training_run(monkeypatch):
    rows = [{"text": f"{n % 50} {n}", "other": "x", "a": n % 2, "b": n // 2 % 2, "by": n % 50} for n in range(600)]
    readers = open_dataset(pd.DataFrame(rows))

    def crossing(column):
        fair = load_labelled(readers, "text", "a", ["b"], 0, 0, column)
        pairs = load_pairs(readers, PairColumns("text", "other", None, None, ("x", "y")), 0, column).pairs
        style, streamed = (load_corpus(readers, "text", "a", 0, stream, column) for stream in (False, True))
        for parts in (
            [[fair.texts[row] for row in fair.splits[name]] for name in SPLITS],
            [[row.text for row in pairs[name]] for name in SPLITS],
            [getattr(style, name)["text"] for name in SPLITS],
            [[row["text"] for row in streamed.stream], streamed.validation["text"], streamed.test["text"]],
        ):
            authors = [{text.split()[0] for text in part} for part in parts]
            assert all(authors)
            yield any(a & b for a, b in combinations(authors, 2))

    monkeypatch.setattr("hf_disentangle.data.corpus.STREAM_HEAD_ROWS", 300)
    assert all(crossing(None)) and not any(crossing("by"))
