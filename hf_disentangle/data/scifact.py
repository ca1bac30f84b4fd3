"""SciFact (Wadden et al., 2020) as BEIR (Thakur et al., 2021) publishes it: abstracts, and claims as queries."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from zipfile import ZipFile

from .downloads import fetch, md5
from .public_rows import Row

#: Both as the README of beir-cellar/beir gives them.
URL = "https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets/scifact.zip"
MD5 = "5f7d1de60b170fc8027bb7898e2efca1"


def archived_lines(name: str) -> Iterator[str]:
    with ZipFile(fetch(URL, MD5, md5)) as archive, archive.open(f"scifact/{name}") as stream:
        yield from map(bytes.decode, stream)


def abstracts() -> Iterator[Row]:
    for row in map(json.loads, archived_lines("corpus.jsonl")):
        yield {"text": f"{row['title']} {row['text']}".strip(), "id": row["_id"]}


def claims(split: str) -> Iterator[Row]:
    texts = {row["_id"]: row["text"] for row in map(json.loads, archived_lines("queries.jsonl"))}
    relevant = defaultdict(list)
    for row in csv.DictReader(archived_lines(f"qrels/{split}.tsv"), delimiter="\t"):
        relevant[row["query-id"]].append(row["corpus-id"])  # only relevant pairs are listed
    for claim, ids in relevant.items():
        yield {"text": texts[claim], "relevant": ids}


def abstract_splits() -> dict[str, Callable[[], Iterator[Row]]]:
    return {"test": abstracts}


def claim_splits() -> dict[str, Callable[[], Iterator[Row]]]:
    return {split: partial(claims, split) for split in ("train", "test")}
