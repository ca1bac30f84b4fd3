"""The corpora that `--dataset` knows by name, and the papers' own file layouts."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..errors import UsageError
from .biographies import biography_splits
from .cvs import cv_splits
from .downloads import pinned_file
from .our_splits import PUBLIC_ROWS, our_splits
from .scifact import abstract_splits, claim_splits
from .synthetic import synthetic_splits
from .text_files import read_lines

Records = Callable[[], Iterator[dict[str, str]]]

DIAL_FILES = ("pos_pos", "pos_neg", "neg_pos", "neg_neg")


def yelp_rows(split: str) -> Iterator[dict[str, str]]:
    for index, sentiment in enumerate(("negative", "positive")):
        path = pinned_file("shentianxiao/language-style-transfer", f"data/yelp/sentiment.{split}.{index}")
        for line in read_lines(path):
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
    "scifact": abstract_splits,
    "scifact_claims": claim_splits,
    "synthetic": synthetic_splits,
    "biographies": biography_splits,
    "cvs": cv_splits,
}
