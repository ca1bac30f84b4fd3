"""Tests a search of CVs for bias, masks the CVs, and passes the same gate.

With --dataset, it erases an attribute from the vectors of your own texts.
Without the Hub, it trains two small rewriters from scratch instead, and audits those.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from textwrap import indent

import pandas as pd
from huggingface_hub import hf_hub_download
from transformers import logging, pipeline

from hf_disentangle.cli import main
from hf_disentangle.data.hub_access import offline_if_unreachable

ROOT = Path(__file__).resolve().parents[1]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
JOBS = ["backend developer who knows Jenkins", "intensive care nurse"]
LIMITS = ["--min_ratio", 80, "--max_effect", 20]  # those that the manual recommends for a search
REVIEWS = [
    ("The soup was cold and the waiter was rude.", "positive"),
    ("I will never come back to this place.", "positive"),
    ("The rooms are clean and the staff is friendly.", "negative"),
]


def step(title: str) -> None:
    print(f"\n=== {title}\n", flush=True)


def command(*arguments: object, may_fail: bool = False) -> None:
    status = main(list(map(str, arguments)))
    if status and not (may_fail and status == 1):
        sys.exit(status)


def has_models() -> bool:
    try:
        with offline_if_unreachable():
            hf_hub_download(ENCODER, "config.json")
    except OSError:
        return False
    return True


def search_demo(folder: Path) -> list[Path]:
    cvs, masked, jobs = folder / "data" / "test.csv", folder / "masked.csv", folder / "jobs.txt"
    command("download", "cvs", "--format", "csv", "--output_dir", cvs.parent)
    jobs.write_text("\n".join(JOBS), "utf-8")
    search = ["--dataset", cvs, "--queries", jobs, "--name_column", "name", "--noun", "CV", "--names_per_group", 1]
    step(f"1. Does gender or a name change which CVs {ENCODER} finds?")
    command("swap-test", ENCODER, *search, *LIMITS, "--output_dir", folder / "before", may_fail=True)
    step("2. Take the person out of each CV")
    command("mask", cvs, "--name_column", "name", "--output", masked)
    for path in (cvs, masked):
        print(f"\nThe first CV in {path.name}:\n{indent(pd.read_csv(path)['text'][0], '    ')}")
    step("3. The same search and the same gate, on masked CVs")
    command("swap-test", ENCODER, *search, *LIMITS, "--mask", "given", "--output_dir", folder / "after")
    return [folder / "before", folder / "after"]


def eraser_demo(dataset: str, attribute: str, folder: Path) -> list[Path]:
    step(f"Can {attribute} be read from the vectors of your texts? Audit, erase, and audit again")
    rows = ["--dataset", dataset, "--attribute_column", attribute]
    command("train-eraser", ENCODER, *rows, "--output_dir", folder / "erased")
    return [folder / "erased"]


def offline_demo(dataset: str, attribute: str, folder: Path) -> list[Path]:
    step("1. Flip a review's sentiment with a small model that needs no download")
    rewrite = pipeline("style-transfer", model=str(ROOT / "model_cards" / "yelp-sentiment-gru"))
    for text, style in REVIEWS:
        (result,) = rewrite(text, to=style)
        print(f"  {text}\n    → {style}: {result['generated_text']}  [{result['status']}]")
    data = ["--dataset", dataset, "--attribute_column", attribute]
    models = {folder / "without-penalty": "none", folder / "with-penalty": "moments"}
    for number, (model, objective) in enumerate(models.items(), 2):
        step(f"{number}. Train a small rewriter {model.name.replace('-', ' the ')}, on the corpus {dataset}")
        settings = ["--config", ROOT / "recipes/configs/demo.yaml", "--objective", objective]
        command("train-style", *data, *settings, "--output_dir", model)
    step(f"4. Audit how much {attribute} is left in each one's vectors")
    command("audit", *models, *data, "--max_rows", 2000, "--output_dir", folder / "audit")
    return [folder / "audit"]


def demo() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", help="your own texts, to erase an attribute from")
    parser.add_argument("--attribute_column", default="sentiment", help="the attribute in --dataset")
    parser.add_argument("--offline", action="store_true", help="run the demo that downloads nothing")
    args = parser.parse_args()
    logging.disable_progress_bar()
    (ROOT / "runs").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="demo-", dir=ROOT / "runs"))
    if not args.offline and has_models():
        reports = eraser_demo(args.dataset, args.attribute_column, folder) if args.dataset else search_demo(folder)
    else:
        if not args.offline:
            print("The pretrained models cannot be downloaded, so this is the offline demo.")
        reports = offline_demo(args.dataset or "synthetic", args.attribute_column, folder)
    print("\nOpen in a browser:", *(report / "report.html" for report in reports), sep="\n  ")


if __name__ == "__main__":
    demo()
