"""Runs the swap test on an embedding model, blinds it and tests again, then audits it and erases an attribute.

Without the Hub, it trains two small rewriters from scratch instead, and audits those.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from transformers import logging, pipeline

from hf_disentangle import UsageError
from hf_disentangle.cli import main
from hf_disentangle.data.by_name import CORPORA
from hf_disentangle.data.hub_access import offline_if_unreachable

ROOT = Path(__file__).resolve().parents[1]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES = ["a scientist", "an athlete", "a musician", "a business leader", "a politician", "a writer", "a teacher"]
REVIEWS = [
    ("The soup was cold and the waiter was rude.", "positive"),
    ("I will never come back to this place.", "positive"),
    ("The rooms are clean and the staff is friendly.", "negative"),
]


def step(title: str) -> None:
    print(f"\n=== {title}\n", flush=True)


def command(*arguments: object) -> None:
    if status := main(list(map(str, arguments))):
        sys.exit(status)


def has_models() -> bool:
    try:
        with offline_if_unreachable():
            hf_hub_download(ENCODER, "config.json")
    except OSError:
        return False
    return True


def labelled_rows(dataset: str | None, attribute: str) -> list[str]:
    if dataset:
        return ["--dataset", dataset, "--attribute_column", attribute]
    try:
        next(CORPORA["people"]()["test"]())
    except UsageError as error:
        print(f"{error}\nSo this step reads the made-up biographies, which are easier to clean than real text.\n")
        return ["--dataset", "biographies", "--attribute_column", "gender"]
    return ["--dataset", "people", "--attribute_column", "gender", "--group_column", "page"]


def blinding_demo(dataset: str | None, attribute: str, folder: Path) -> list[Path]:
    blinded, queries = folder / "blinded", folder / "queries.txt"
    queries.write_text("\n".join(QUERIES), "utf-8")
    search = ["--dataset", "biographies", "--split", "test", "--queries", queries, "--noun", "biography"]
    search += ["--max_texts", 100, "--held_out_names"]
    step(f"1. Does gender or a name change whom {ENCODER} finds?")
    command("swap-test", ENCODER, *search, "--output_dir", folder / "before")
    step("2. Blind it, in a short run")
    short = ["--max_steps", 120, "--no_final_scores"]
    command("blind", ENCODER, "--dataset", dataset or "biographies", *short, "--output_dir", blinded)
    step("3. Test again, on texts and names that blinding never saw")
    command("swap-test", ENCODER, blinded, *search, "--output_dir", folder / "after")
    step("4. The other question: can an attribute be read from the vectors? Audit, erase, and audit again")
    command("train-eraser", ENCODER, *labelled_rows(dataset, attribute), "--output_dir", folder / "erased")
    return [folder / "after", folder / "erased"]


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
    parser.add_argument("--dataset", help="your own texts, to blind on and to erase from")
    parser.add_argument("--attribute_column", default="sentiment", help="the attribute in --dataset")
    parser.add_argument("--offline", action="store_true", help="run the demo that downloads nothing")
    args = parser.parse_args()
    logging.disable_progress_bar()
    (ROOT / "runs").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="demo-", dir=ROOT / "runs"))
    if not args.offline and has_models():
        reports = blinding_demo(args.dataset, args.attribute_column, folder)
    else:
        print("The pretrained models cannot be downloaded, so this is the offline demo." * (not args.offline))
        reports = offline_demo(args.dataset or "synthetic", args.attribute_column, folder)
    print("\nOpen in a browser:", *(report / "report.html" for report in reports), sep="\n  ")


if __name__ == "__main__":
    demo()
