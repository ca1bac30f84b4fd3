import json
from collections import Counter
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler

import datasets
import numpy as np
import pytest

from hf_disentangle import UsageError
from hf_disentangle.data import by_name, downloads, our_splits
from hf_disentangle.data.corpus import load_corpus
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.tokenizer import train_tokenizer

from ..helpers import serving


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"text": text, "kind": kind}) + "\n" for text, kind in rows))
    return path


def everything(source, columns=("text", "kind")):
    return {name: list(read(columns)) for name, read in open_dataset(source).items()}


def test_one_file_is_split_by_stratum_and_seed(tmp_path, caplog):
    rows = [(f"text {row}", "rare" if row % 10 == 0 else "common") for row in range(1000)]
    splits = open_dataset(write_rows(tmp_path / "a.jsonl", [*rows, ("", "rare"), ("no label", None)]))
    first, again, other = (load_corpus(splits, "text", "kind", seed) for seed in (0, 0, 1))
    assert Counter(first.validation["attribute"]) == Counter(first.test["attribute"]) == {0: 135, 1: 15}
    assert sorted([*first.train["text"], *first.validation["text"], *first.test["text"]]) == sorted(dict(rows))
    assert first.test["text"][:] == again.test["text"][:] != other.test["text"][:]
    assert "Left out 2 rows" in caplog.text

    streamed = load_corpus(splits, "text", "kind", 0, streaming=True)
    assert sorted(row["text"] for row in streamed.stream) == sorted(first.train["text"])


def test_a_folder_of_splits_with_shards_and_a_dev_split(tmp_path):
    for name in ("train-00000-of-00002", "train-00001-of-00002", "dev", "test/part"):
        write_rows(tmp_path / f"{name}.jsonl", [(name, "x")])
    assert {split: len(rows) for split, rows in everything(tmp_path).items()} == {
        "train": 2,
        "validation": 1,
        "test": 1,
    }
    write_rows(tmp_path / "train_old.jsonl", [("a", "x")])
    with pytest.raises(UsageError, match="several train sets"):
        open_dataset(tmp_path)


def test_a_folder_per_label(tmp_path):
    for label in ("neg", "pos"):
        (tmp_path / "train" / label).mkdir(parents=True)
        (tmp_path / "train" / label / "1.txt").write_text(f"a {label}\ntext\n")
    assert everything(tmp_path) == {"train": [("a neg\ntext", "neg"), ("a pos\ntext", "pos")]}


def test_a_hub_id_gives_its_class_names(monkeypatch, tmp_path):
    features = datasets.Features(text=datasets.Value("string"), kind=datasets.ClassLabel(names=["no", "yes"]))
    hosted = datasets.DatasetDict(dev=datasets.Dataset.from_dict({"text": ["a", "b"], "kind": [1, -1]}, features))
    asked = []
    monkeypatch.setattr(datasets, "load_dataset", lambda *names, streaming: asked.append(names) or hosted)
    hosted.save_to_disk(tmp_path)
    assert everything("someone/corpus:en") == everything(tmp_path) == {"validation": [("a", "yes"), ("b", None)]}
    assert asked == [("someone/corpus", "en")]


def test_the_dial_layout(tmp_path):
    (tmp_path / "vocab").write_text("hello\nthere")
    for name in by_name.DIAL_FILES:
        (tmp_path / name).write_text("1 0\n" if name == "pos_neg" else "")
    assert everything(tmp_path, ["text", "label", "race"]) == {"train": [("there hello", "pos", "neg")]}


def test_a_named_corpus_is_checked_by_hash_and_cached(tmp_path, monkeypatch):
    pins = json.loads(downloads.PINS.read_text())
    for pin in pins.values():  # as `git hash-object` gives it for "hello\n"
        pin["files"] = dict.fromkeys(pin["files"], "ce013625030ba8dba906f756967f9e9ca394464a")
    (tmp_path / "pins.json").write_text(json.dumps(pins))
    monkeypatch.setattr(downloads, "PINS", tmp_path / "pins.json")
    monkeypatch.setattr(downloads, "cached_assets_path", lambda *_: tmp_path)
    answers, waits = [(404, b""), (200, b"tampered\n"), (429, b""), (200, b"hello\n")], []
    monkeypatch.setattr("time.sleep", waits.append)

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            status, content = answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(content)

    read = partial(everything, "yelp", ["text", "sentiment"])
    with serving(Mirror) as url:
        monkeypatch.setenv(downloads.GITHUB_MIRROR_VARIABLE, url)
        with pytest.raises(UsageError, match="offline mode"):
            read()
        assert len(answers) == 4
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        with pytest.raises(UsageError, match=r"Cannot download .*404"):
            read()
        with pytest.raises(UsageError, match="pinned hash"):
            read()
        assert read()["validation"] == [("hello", "negative"), ("hello", "positive")] and len(waits) == 1
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert set(read()) == {"train", "validation", "test"}


def test_the_tokenizer_spells_any_text_and_orders_tokens_by_frequency():
    corpus = ["The cat sat, didn't it?", "The dog ran.", "The end"] * 20
    tokenizer = train_tokenizer(corpus, 300, 64)
    text = "Zażółć 猫 😀 <pad> </s>"
    assert tokenizer.unk_token is None
    assert tokenizer.decode(tokenizer(text)["input_ids"], skip_special_tokens=True).strip() == text
    assert tokenizer("The")["input_ids"][1:] == [tokenizer.eos_token_id]
    counts = np.bincount([token for row in tokenizer(corpus)["input_ids"] for token in row])[3:].tolist()
    assert counts == sorted(counts, reverse=True)
    assert train_tokenizer(corpus, 300, 64).get_vocab() == tokenizer.get_vocab()


def test_a_token_takes_three_distinct_rows():
    corpus = [f"Quimby has {count} zebras" for count in range(3)] + [f"Vlx saw {count}" for count in range(2)]
    corpus += ["Jkw, Jkw, Jkws and Jkwy", *["Pfg wrote twice"] * 9]
    tokenizer = train_tokenizer(corpus, 500, 64)
    assert {"ĠQuimby", "Ġzebras"} <= tokenizer.get_vocab().keys()
    assert [len(tokenizer.tokenize(name)) for name in ("Vlx", "Jkw", "Pfg")] == [4, 4, 4]
    saved = tokenizer.backend_tokenizer.to_str()
    assert not any(piece in saved for piece in ("Vl", "lx", "Jk", "kw", "Pf", "fg"))


def test_the_tokenizer_follows_a_pretokenised_corpus():
    tokenizer = train_tokenizer(["it was n't good , sadly ."] * 5, 300, 64)
    assert tokenizer("It wasn't good, sadly.") == tokenizer("it was n't good , sadly .")


def test_our_splits_are_cut_from_their_pinned_source(tmp_path, monkeypatch, cli):
    """The committed row numbers, over a stand-in for the source whose every row spells its own number."""
    repository, name = "s-nlp/paradetox", "paradetox/paradetox.tsv"
    content = "toxic\ta\tb\tc\n" + "".join(f"text {row}\tfirst {row}\t\tlast {row}\n" for row in range(12_000))
    (source := tmp_path / "host" / repository / "abc" / name).parent.mkdir(parents=True)
    source.write_text(content)
    pins = {repository: {"commit": "abc", "files": {name: downloads.git_blob_id(content.encode())}}}
    (tmp_path / "pins.json").write_text(json.dumps(pins))
    monkeypatch.setattr(downloads, "PINS", tmp_path / "pins.json")
    monkeypatch.setattr(downloads, "cached_assets_path", lambda *_: tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(our_splits, "all_rows", our_splits.all_rows.__wrapped__)
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path / "host")) as url:
        monkeypatch.setenv(downloads.GITHUB_MIRROR_VARIABLE, url)
        splits = everything("paradetox", ["text", "references"])
    assert {split: len(rows) for split, rows in splits.items()} == {"train": 10_926, "validation": 400, "test": 600}
    assert len({text for rows in splits.values() for text, _ in rows}) == 11_926
    assert all(
        references == [text.replace("text", word) for word in ("first", "last")] for text, references in splits["test"]
    )

    assert cli("download", "paradetox", "--output_dir", tmp_path / "saved").status == 0
    assert everything(tmp_path / "saved", ["text", "references"]) == splits
    assert "is not empty" in cli("download", "paradetox", "--output_dir", tmp_path / "saved").err


def test_a_split_may_keep_a_part_of_its_row(tmp_path, monkeypatch):
    np.savez(tmp_path / "imdb_flips.npz", train=[[1, 5, 4, 5, 5]])
    rows = [{}, {"text": "One. Two. End.", "references": ["One. Four. End."]}]
    monkeypatch.setattr(our_splits, "PINS", tmp_path / "pins.json")
    monkeypatch.setattr(our_splits, "all_rows", lambda _: rows)
    assert everything("imdb_flips", ["text", "references"]) == {"train": [("Two.", ["Four."])]}
