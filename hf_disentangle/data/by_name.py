"""The corpora that `--dataset` knows by name, and the papers' own file layouts."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..errors import UsageError
from .biographies import biography_splits
from .downloads import fetch
from .files import read_lines
from .our_splits import PUBLIC_ROWS, our_splits
from .synthetic import synthetic_splits

Records = Callable[[], Iterator[dict[str, str]]]

MIRROR_VARIABLE = "HF_DISENTANGLE_YELP_URL"
YELP_URL = (
    "https://raw.githubusercontent.com/shentianxiao/language-style-transfer/"
    "f078a9d342705ea62b04dd3ac5926d3467c2ac63/data/yelp"
)
YELP_BLOB_IDS = {
    "sentiment.train.0": "036fc63dbd061c90f6ee7239153a091e65efebaf",
    "sentiment.train.1": "bacfff7637e2e98b9c37590c29e81f0ec99bf7ab",
    "sentiment.dev.0": "1d011d817f637bece07533d8ef8e70227298f980",
    "sentiment.dev.1": "f36e27ed83f3581ed17470ed4add7a2e56845df5",
    "sentiment.test.0": "897fb6c896404c65f6dc062a9827f2d6b586ad59",
    "sentiment.test.1": "219a8fb4b7c10520f21422e273dc38c72c0100c9",
}
DIAL_FILES = ("pos_pos", "pos_neg", "neg_pos", "neg_neg")


def yelp_rows(split: str) -> Iterator[dict[str, str]]:
    for index, sentiment in enumerate(("negative", "positive")):
        name = f"sentiment.{split}.{index}"
        url = f"{os.environ.get(MIRROR_VARIABLE, YELP_URL)}/{name}"
        for line in read_lines(fetch(url, YELP_BLOB_IDS[name], MIRROR_VARIABLE)):
            yield {"text": line.strip(), "sentiment": sentiment}


def yelp_splits() -> dict[str, Records]:
    """The Yelp sentences of Shen et al. (2017)."""
    return {split: partial(yelp_rows, split.replace("validation", "dev")) for split in ("train", "validation", "test")}


def dial_rows(folder: Path) -> Iterator[dict[str, str]]:
    """One task of DIAL as prepared by Elazar and Goldberg (2018), where a tweet is a line of ids into `vocab`."""
    vocabulary = list(read_lines(folder / "vocab" if (folder / "vocab").is_file() else folder.parent / "vocab"))
    for name in DIAL_FILES:
        label, race = name.split("_")
        for number, line in enumerate(read_lines(folder / name), 1):
            if not all(word.isdecimal() and int(word) < len(vocabulary) for word in line.split()):
                raise UsageError(f"Line {number} of {folder / name} is not ids into `vocab`. Use that task's vocab.")
            yield {"text": " ".join(vocabulary[int(word)] for word in line.split()), "label": label, "race": race}


CORPORA: dict[str, Callable[[], dict[str, Records]]] = {
    **{name: partial(our_splits, name) for name in PUBLIC_ROWS},
    "yelp": yelp_splits,
    "synthetic": synthetic_splits,
    "biographies": biography_splits,
}
