"""Audits an embedding model, erases an attribute, audits again, and rewrites a few sentences.

Without the Hub, it trains two small rewriters from scratch instead, and audits those.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from transformers import logging, pipeline

from hf_disentangle import UsageError
from hf_disentangle.cli import main
from hf_disentangle.data.by_name import CORPORA
from hf_disentangle.data.hub_access import offline_if_unreachable

ROOT = Path(__file__).resolve().parents[1]
CARDS, ENCODER = ROOT / "model_cards", "sentence-transformers/all-MiniLM-L6-v2"
RELEASED_ERASER = str(CARDS / "minilm-gender-erased")
QUERY = "He is an engineering manager."
PROFILES = ["He led the engineering team for ten years.", "She led the engineering team for ten years."]
REVIEWS = [
    ("The soup was cold and the waiter was rude.", "positive"),
    ("I will never come back to this place.", "positive"),
    ("The rooms are clean and the staff is friendly.", "negative"),
]
REMARKS = [("Fix the damn printer before 3 p.m., Sam!", "civil"), ("Thanks, that solved it.", "civil")]


def step(title: str) -> None:
    print(f"\n=== {title}\n", flush=True)


def command(*arguments: object) -> None:
    if status := main(list(map(str, arguments))):
        sys.exit(status)


def show_rewrites(card: str, examples: list[tuple[str, str]]) -> None:
    with offline_if_unreachable():
        rewrite = pipeline("style-transfer", model=str(CARDS / card))
    for text, style in examples:
        (result,) = rewrite(text, to=style)
        print(f"  {text}\n    → {style}: {result['generated_text']}  [{result['status']}]")


def has_backbones() -> bool:
    backbones = [
        json.loads((CARDS / card / "config.json").read_text())["backbone"]
        for card in ("detox", "yelp-sentiment-editor")
    ]
    try:
        with offline_if_unreachable():
            for name in (ENCODER, *backbones):
                hf_hub_download(name, "config.json")
    except OSError:
        return False
    return True


def has_people() -> bool:
    try:
        return bool(next(CORPORA["people"]()["test"]()))
    except UsageError as error:
        print(f"{error}\nSo a new eraser is fitted on made-up biographies, so simple that LEACE cleans them too.")
        return False


def erasing_demo(dataset: str | None, attribute: str, folder: Path) -> Path:
    if dataset or not has_people():
        data = ["--dataset", dataset or "biographies", "--attribute_column", attribute if dataset else "gender"]
        step(f"1. Audit {ENCODER}, erase {data[-1]} from its vectors, and audit again")
        command("train-eraser", ENCODER, *data, "--output_dir", folder / "erased")
        report = folder / "erased" / "report.html"
    else:
        step(f"1. Audit {ENCODER} for gender, before and after the released eraser, on sentences from Wikipedia")
        data = ["--dataset", "people", "--attribute_column", "gender", "--group_column", "page"]
        command(
            "audit", ENCODER, RELEASED_ERASER, *data, "--split", "test", "holdout", "--output_dir", folder / "audit"
        )
        report = folder / "audit" / "report.html"

    step(f"2. Search with the released eraser, for: {QUERY}")
    for title, name in (("before", ENCODER), ("after", RELEASED_ERASER)):
        with offline_if_unreachable():
            model = SentenceTransformer(name)
        for profile, score in zip(
            PROFILES, model.similarity(model.encode(QUERY), model.encode(PROFILES))[0], strict=True
        ):
            print(f"  {title:<7}{score:.2f}  {profile}")
    step("3. Make rude text civil")
    show_rewrites("detox", REMARKS)
    step("4. Flip a review's sentiment")
    show_rewrites("yelp-sentiment-editor", REVIEWS)
    return report


def offline_demo(dataset: str, attribute: str, folder: Path) -> Path:
    step("1. Flip a review's sentiment with a small model that needs no download")
    show_rewrites("yelp-sentiment-gru", REVIEWS)
    data = ["--dataset", dataset, "--attribute_column", attribute]
    models = {folder / "without-penalty": "none", folder / "with-penalty": "renyi"}
    for number, (model, objective) in enumerate(models.items(), 2):
        step(f"{number}. Train a small rewriter {model.name.replace('-', ' the ')}, on the corpus {dataset}")
        settings = ["--config", ROOT / "recipes/configs/demo.yaml", "--objective", objective]
        command("train-style", *data, *settings, "--output_dir", model)
    step(f"4. Audit how much {attribute} is left in each one's vectors")
    command("audit", *models, *data, "--max_rows", 2000, "--output_dir", folder / "audit")
    return folder / "audit" / "report.html"


def demo() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", help="your own texts, in place of ours")
    parser.add_argument("--attribute_column", default="sentiment", help="the attribute in --dataset")
    parser.add_argument("--offline", action="store_true", help="run the demo that downloads nothing")
    args = parser.parse_args()
    logging.disable_progress_bar()
    (ROOT / "runs").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="demo-", dir=ROOT / "runs"))
    if not args.offline and has_backbones():
        report = erasing_demo(args.dataset, args.attribute_column, folder)
    else:
        print("The pretrained models cannot be downloaded, so this is the offline demo." * (not args.offline))
        report = offline_demo(args.dataset or "synthetic", args.attribute_column, folder)
    print(f"\nOpen the report: {report}")


if __name__ == "__main__":
    demo()
