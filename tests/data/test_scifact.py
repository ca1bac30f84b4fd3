"""SciFact's reader, over a stand-in in the layout of BEIR's archive."""

import hashlib
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest

from hf_disentangle import UsageError
from hf_disentangle.data import downloads, scifact
from hf_disentangle.data.sources import open_dataset

from ..helpers import serving

HEADER = "query-id\tcorpus-id\tscore\r\n"
ABSTRACTS = [{"_id": "7", "title": "Moss.", "text": "It grows at 4 °C."}, {"_id": "9", "title": "", "text": "Ferns."}]
CLAIMS = [{"_id": "0", "text": "Moss grows."}, {"_id": "1", "text": "Plants grow."}]


@pytest.fixture
def archive(tmp_path, monkeypatch):
    with ZipFile(path := tmp_path / "scifact.zip", "w") as stand_in:
        for name, rows in {"corpus": ABSTRACTS, "queries": CLAIMS}.items():
            stand_in.writestr(f"scifact/{name}.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
        stand_in.writestr("scifact/qrels/train.tsv", f"{HEADER}0\t7\t1\r\n")
        stand_in.writestr("scifact/qrels/test.tsv", f"{HEADER}1\t7\t1\r\n1\t9\t1\r\n")
    monkeypatch.setattr(downloads, "cached_assets_path", lambda *_: tmp_path)
    monkeypatch.setattr(scifact, "MD5", hashlib.md5(path.read_bytes()).hexdigest())
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        monkeypatch.setattr(scifact, "URL", f"{url}/scifact.zip")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        yield path


def read(name, *columns):
    return {split: list(rows(columns)) for split, rows in open_dataset(name).items()}


def test_claims_name_their_abstracts(archive):
    assert read("scifact", "id", "text") == {"test": [("7", "Moss. It grows at 4 °C."), ("9", "Ferns.")]}
    assert read("scifact_claims", "text", "relevant") == {
        "train": [("Moss grows.", ["7"])],
        "test": [("Plants grow.", ["7", "9"])],
    }


def test_a_changed_archive_is_refused_and_a_saved_copy_is_used(archive):
    content, copy = archive.read_bytes(), archive.with_name(scifact.MD5)
    archive.write_bytes(content + b"changed")
    with pytest.raises(UsageError, match="pinned hash") as refusal:
        read("scifact", "id")
    assert str(copy) in str(refusal.value)
    copy.write_bytes(content)
    assert read("scifact", "id") == {"test": [("7",), ("9",)]}
