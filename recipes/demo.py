"""Rewrites with the released model, then trains two small models and shows what each leaks."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from transformers import logging, pipeline

from hf_disentangle.cli import main as command

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = [
    ("The soup was cold and the waiter was rude.", "positive"),
    ("I will never come back to this place.", "positive"),
    ("The rooms are clean and the staff is friendly.", "negative"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="synthetic")
    parser.add_argument("--attribute_column", default="sentiment")
    args = parser.parse_args()
    logging.disable_progress_bar()

    print("1. The released model, trained on Yelp reviews\n")
    rewrite = pipeline("style-transfer", model=str(ROOT / "model_cards" / "yelp-sentiment-gru"))
    for text, style in EXAMPLES:
        print(f"  {text}\n    → {style}: {rewrite(text, to=style)[0]['generated_text']}")

    (ROOT / "runs").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="demo-", dir=ROOT / "runs"))
    corpus = "a synthetic corpus, made from templates" if args.dataset == "synthetic" else args.dataset
    summary = []
    for number, (title, objective) in enumerate([("without the penalty", "none"), ("with the penalty", "renyi")], 2):
        print(f"\n{number}. A small model {title}, on {corpus}\n", flush=True)
        flags = ["--dataset", args.dataset, "--attribute_column", args.attribute_column, "--objective", objective]
        flags += ["--config", str(ROOT / "recipes/configs/demo.yaml"), "--output_dir", str(folder / objective)]
        if status := command(["train-style", *flags]):
            return status
        results = json.loads((folder / objective / "all_results.json").read_text("utf-8"))
        if "attacker_accuracy" in results:
            summary.append(
                f"  {title:<20} attackers read {results['attacker_accuracy']:.1f}% (chance {results['chance']:.1f}%), "
                f"and {results['style_accuracy']:.1f}% of rewrites reach their style"
            )
    print(f"\n4. How much {args.attribute_column} is left in z\n", *summary, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
