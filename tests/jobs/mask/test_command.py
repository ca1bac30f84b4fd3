import pandas as pd
import pytest

from ...helpers import python, save_frame

TABLE = pd.DataFrame(
    {
        "id": [3, 1, 2, 4],
        "name": ["Qoph Tsade", "Tsade, Resh", None, "Ann Lee"],
        "text": ["Qoph Tsade\nqtsade@x.org\nShe welds.", "Mr Tsade, of Acme", "Mary Jones sings.", "Nobody here."],
    }
)
MASKED = ["someone\nsomeone@example.com\nThey welds.", "Mx someone, of Acme", "someone sings.", "Nobody here."]
READERS = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".jsonl": lambda path: pd.read_json(path, lines=True)}


@pytest.mark.parametrize("source, target", [(".csv", ".jsonl"), (".parquet", ".parquet"), (".jsonl", ".csv")])
def test_rows_order_and_other_columns_stay_and_the_name_goes(cli, tmp_path, source, target):
    save_frame(TABLE, tmp_path / f"in{source}")
    output = tmp_path / f"out{target}"
    result = cli("mask", tmp_path / f"in{source}", "--output", output, "--name_column", "name", "--tagger", "none")
    assert READERS[target](output).to_dict("list") == {"id": [3, 1, 2, 4], "text": MASKED}
    for sentence in ("Wrote 4 rows", "1 row had no person", "In 1 row, the text does not", "not anonymisation"):
        assert sentence in result.out


def test_a_name_may_be_in_two_columns_and_needs_no_model(tmp_path):
    (tmp_path / "in.csv").write_text("first,last,text\nQoph,Tsade,Tsade met Qoph at Tsade Foods.\n")
    flags = ["mask", str(tmp_path / "in.csv"), "--output", str(tmp_path / "out.txt"), "--name_column", "first", "last"]
    flags += ["--keep", "Tsade Foods"]
    code = f"import sys; from hf_disentangle.cli import main; assert not main({flags}) and 'torch' not in sys.modules"
    python("-c", code, fresh=True)
    assert (tmp_path / "out.txt").read_text() == "someone met someone at Tsade Foods.\n"


@pytest.mark.parametrize(
    "flags, message",
    [(["--name_column", "nme"], "nme"), (["--name_column", "text"], "column of the texts"), (["--hide", "age"], "age")],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, tmp_path, flags, message):
    save_frame(TABLE, tmp_path / "in.csv")
    result = cli("mask", tmp_path / "in.csv", "--output", tmp_path / "out.csv", *flags)
    assert result.status == 2 and message in result.err and not (tmp_path / "out.csv").exists()
