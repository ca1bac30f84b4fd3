import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_disentangle import UsageError
from hf_disentangle.data.copying import copy_table
from hf_disentangle.data.files import read_column, read_table
from hf_disentangle.data.labels import LabelSet, label_name
from hf_disentangle.data.word_files import word_table_rows

from ..helpers import save_frame

ROWS = [("NA", "01"), ('a "b", c; d', "02"), ("two\nlines é", "01"), ("null", "02")]
RECORDS = [{"text": text, "kind": kind} for text, kind in ROWS]


def delimited(delimiter=",", header=("text", "kind"), rows=ROWS, end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=end).writerows([header, *rows])
    return stream.getvalue()


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(tmp_path / name, ["text", "kind"], **options))


FORMS = {
    "plain.csv": delimited(),
    "semicolons.csv": delimited(";"),
    "tabs.csv": delimited("\t"),
    "tabs.tsv": delimited("\t"),
    "windows.CSV": "\ufeff" + delimited(end="\r\n"),
    "title.csv": "Reviews, March; final\n\n" + delimited(";"),
    "empty_lines.csv": delimited(rows=[(), ROWS[0], (), *ROWS[1:], (" ",)]),
    "other_case.csv": delimited(header=(" Text ", "KIND")),
    "index.csv": pd.DataFrame(RECORDS).to_csv(),
    "zipped.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": "\ufeff" + json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"data": RECORDS}, indent=2),
}


@pytest.mark.parametrize("name", FORMS)
def test_files_as_people_save_them_read_alike(tmp_path, name):
    assert read(tmp_path, name, FORMS[name]) == ROWS


def test_workbooks_and_parquet_read_alike(tmp_path):
    pd.DataFrame(RECORDS).to_excel(tmp_path / "a.xlsx", startrow=2)
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    assert [list(read_table(tmp_path / name, ["text", "Kind"])) for name in ("a.xlsx", "a.parquet")] == [ROWS, ROWS]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.parquet", "a.xlsx"])
def test_a_row_of_blanks_is_a_row_wherever_pandas_reads_one(tmp_path, name):
    frame = pd.DataFrame({"text": [None, "a", None, "b", None], "kind": [None, "x", None, "y", None]})
    save_frame(frame, tmp_path / name)
    expected = ["", "a", "", "b", ""][: len(pd.read_excel(tmp_path / name)) if name == "a.xlsx" else None]
    assert [label_name(cell) for cell in read_column(tmp_path / name, "text")] == expected


def test_another_encoding_is_named_and_never_guessed(tmp_path):
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        with pytest.raises(UsageError, match="--encoding"):
            read(tmp_path, "a.csv", delimited().encode(encoding))
        assert read(tmp_path, "a.csv", delimited().encode(encoding), encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.jsonl", "\n", "is empty"),
        ("a.csv", "texts,kind\na,b\n", "no column 'text'. Did you mean texts"),
        ("a.csv", "text,kind\na,b\nhot, cold,b\n", "Line 3 .* more cells"),
        ("a.csv", 'text,kind\na,b\n"open,b\nc,d\n', "line 3 .* stray quote"),
        ("a.csv", "text,kind,kind\na,b,c\n", "2 columns named 'kind'"),
        ("a.jsonl", '{"text": "a", "kind": "b"}\n{"text": \n', "Line 2 .* not JSON"),
        ("a.json", pd.DataFrame(RECORDS).to_json(), "columns or splits"),
        ("a.csv", "b,x\ntext,kind\nc,y\n", "make the first row a header"),
        ("a.tsv", 'kind\ttext\nx\t"Wide\ny\tIt is 27"\n', "Lines 2 to 3 .* several rows"),
        ("a.json", "[1, 2]", "one object per row"),
        ("a.csv.gz", gzip.compress(delimited().encode(), mtime=0)[:-12], "Cannot read"),
        ("a.parquet", "text", "not a Parquet file"),
        ("a.xlsx", "text", "not an Excel workbook"),
        ("a.pkl", "text", "Cannot tell the format"),
    ],
)
def test_a_broken_file_gets_a_message_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, name, content)


def test_a_text_file_has_one_row_a_line(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffone\r\n\r\nu\u2028v\x0cw\n".encode())
    assert list(read_column(tmp_path / "a.txt", "text")) == ["one", "", "u\u2028v\x0cw"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1), st.sampled_from(",;\t"))
def test_any_texts_survive_a_table(tmp_path_factory, texts, delimiter):
    rows, folder = [(text, "x") for text in texts], tmp_path_factory.getbasetemp()
    assert read(folder, "any.csv", delimited(delimiter, rows=rows, end="\r\n")) == rows
    lines = (json.dumps({"text": text, "kind": "x"}, ensure_ascii=False) for text in texts)
    assert read(folder, "any.jsonl", "\n".join(lines)) == rows


def test_labels_as_people_type_them():
    assert [label_name(cell) for cell in (1, 1.0, "1.0", " 1 ", "01", "NA", None, float("nan"))] == [
        *("1", "1", "1", "1", "01", "NA", "", "")
    ]
    values = LabelSet.of(["good", "Good ", "good", "BAD", ""], "kind")
    assert values.names == ["BAD", "good"]
    assert values.ids(["GOOD", "bad", " "], "kind") == [1, 0, -1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "note,medium\nhello,post\nbye,text\nhi,post\n", "no column 'text'"),
        ("a.csv", "note,medium\r\r\nbye,text\r\r\nhi,post\r\r\n", "no column 'text'"),
        ("a.csv", "note\nhello\n\ntext\nbye\n", "no column 'text'"),
        ("a.csv", "note,medium\nring; text; write,post\nhi,post\n", "no column 'text'"),
        ("a.csv", "note,medium\n\nring; text; write,post\nhi,post\n", "no column 'text'"),
        ("a.txt", "write, text, or ring\nhello\n", "may be a header or a text"),
        ("a.txt", "Text\nhello\n", "may be a header or a text"),
        ("a.tsv", 'text\n"Wide\nIt is 27"\n', "several rows"),
    ],
)
def test_a_row_is_never_taken_for_the_header_or_joined_to_another(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode())
    with pytest.raises(UsageError, match=message):
        list(read_table(tmp_path / name, ["text"]))


def test_a_second_sheet_is_refused_unless_it_is_empty(tmp_path):
    for name, second in (("empty.xlsx", []), ("more.xlsx", [["carried on", "02"]])):
        with pd.ExcelWriter(tmp_path / name) as book:
            pd.DataFrame(second).to_excel(book, sheet_name="April", index=False, header=False)
            pd.DataFrame(RECORDS).to_excel(book, sheet_name="March", index=False)
    assert list(read_table(tmp_path / "empty.xlsx", ["text", "kind"])) == ROWS
    with pytest.raises(UsageError, match="several sheets: 'April', 'March'"):
        list(read_table(tmp_path / "more.xlsx", ["text", "kind"]))


def test_word_sets_without_a_header_do_not_lose_the_first(tmp_path):
    path, sets = tmp_path / "faith.csv", "church|chapel|abbey;mosque\n;\npriest;imam\n"
    for header, groups in (("Christian;Muslim", ("christian", "muslim")), ("#west;east", ("west", "east"))):
        path.write_text(f"{header}\n{sets}")
        rows = [("church|chapel|abbey", "mosque"), ("priest", "imam")]
        assert word_table_rows(path) == [dict(zip(groups, row, strict=True)) for row in rows]
    path.write_text(sets)
    with pytest.raises(UsageError, match="may name the groups or be a set"):
        word_table_rows(path)


def shouted(rows):
    return ({"text": row["text"].upper()} for row in rows)


@pytest.mark.parametrize("target", ["csv", "tsv.gz", "json", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("source", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_copy_keeps_the_rows_their_order_and_the_other_columns(tmp_path, source, target):
    save_frame(pd.DataFrame(RECORDS), source := tmp_path / f"a.{source}")
    assert copy_table(source, target := tmp_path / f"b.{target}", ["text"], shouted) == len(ROWS)
    assert list(read_table(target, ["text", "kind"])) == [(text.upper(), kind) for text, kind in ROWS]


def test_a_copy_keeps_types_makes_no_formula_and_drops_no_column(tmp_path):
    frame = pd.DataFrame({"id": pd.array([7], "int8"), "text": ["=A1"], "tags": [["a"]]})
    frame.to_parquet(source := tmp_path / "a.parquet")
    for name in ("b.parquet", "b.xlsx", "b.csv"):
        copy_table(source, tmp_path / name, ["text"], shouted)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "b.parquet"), pd.read_parquet(source))
    assert [next(read_column(tmp_path / name, "text")) for name in ("b.xlsx", "b.csv")] == ["=A1", "'=A1"]
    with pytest.raises(UsageError, match="no other columns"):
        copy_table(source, tmp_path / "b.txt", ["text"], shouted)
    assert not (tmp_path / "b.txt").exists()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_dropped_column_leaves_no_trace(tmp_path, suffix):
    save_frame(pd.DataFrame(RECORDS), source := tmp_path / f"a.{suffix}")
    copy_table(source, target := tmp_path / f"b.{suffix}", ["kind", "text"], shouted, drop=["kind"])
    assert (
        list(read_column(target, "text")) == [text.upper() for text, _ in ROWS] and b"kind" not in target.read_bytes()
    )
