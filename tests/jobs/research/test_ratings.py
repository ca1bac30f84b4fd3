"""The ratings here are made up by the tests."""

import json

import pytest
from openpyxl import load_workbook

from hf_disentangle.metrics.agreement import krippendorff_alpha

from ...helpers import write_rows

TRICKY = ["=1+1", "007", "1/2", "@x", "NA", "bell\x07"]


def test_alpha_matches_the_worked_example_of_krippendorff_2011():
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    units = [list(map(int, unit)) for unit in units]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=1e-3)
    assert krippendorff_alpha(units, ordinal=True) == pytest.approx(0.815, abs=1e-3)
    assert krippendorff_alpha([[1, 1], [2]]) is None


@pytest.fixture
def sheets(cli, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": t, "tone": "ab"[n % 2]} for n, t in enumerate(TRICKY)])
    (tmp_path / "copies.txt").write_text("\n".join(TRICKY))
    (tmp_path / "flips.txt").write_text("now b\nnow a\n" * 3)
    flags = ["--dataset", rows, "--attribute_column", "tone", "--raters", 2, "--output_dir", tmp_path / "sheets"]
    assert cli("rating-sheets", tmp_path / "copies.txt", tmp_path / "flips.txt", *flags).status == 0
    return sorted((tmp_path / "sheets").glob("*.xlsx"))


def fill(path, rate):
    workbook = load_workbook(path)
    for row in workbook.active.iter_rows(min_row=5):
        for cell, rating in zip(row[3:], rate(row[2].value), strict=True):
            cell.value = rating
    workbook.save(path)


def test_sheets_are_blind_shuffled_and_hold_text(sheets):
    first, second = (list(load_workbook(path).active.iter_rows(min_row=5)) for path in sheets)
    orders = [[row[0].value for row in rows] for rows in (first, second)]
    assert orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]) == list(range(1, 13))
    assert {row[1].value for row in first} == {*TRICKY[:-1], "bell "}
    assert {cell.data_type for row in first for cell in row[1:3]} == {"s"}
    assert not any("flips" in str(cell.value) for row in first for cell in row)


def test_filled_sheets_give_each_systems_means(cli, sheets, tmp_path):
    fill(sheets[0], lambda text: (1, 2, text[-1].upper()) if text.startswith("now") else (0, 5, "a"))
    fill(sheets[1], lambda text: (1, 3, text[-1]) if text.startswith("now") else (0, None, "a"))
    result = cli("ratings", *sheets, "--key", sheets[0].with_name("key.json"), "--output", tmp_path / "out.json")
    report = json.loads((tmp_path / "out.json").read_text())
    assert list(report["means"].values()) == [
        {"fluency": 0, "content": 5, "attribute": 0.5},
        {"fluency": 1, "content": 2.5, "attribute": 1},
    ]
    assert report["krippendorff_alpha"]["fluency"] == 1 and "lacks 6 of 36" in result.err


@pytest.mark.parametrize(
    ("cells", "message"), [((1, 7, "a"), "Enter 1 to 5"), ((1, 1, "c"), "'c'"), ([None] * 3, "no ratings")]
)
def test_a_wrong_rating_is_named(cli, sheets, cells, message):
    fill(sheets[0], lambda _: cells)
    result = cli("ratings", sheets[0], "--key", sheets[0].with_name("key.json"))
    assert result.status == 2 and message in result.err
