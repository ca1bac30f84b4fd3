"""The default `blind` against embedding 100,000 of its texts, and the blinded model's speed against the original's.

python -m benchmarks.blinding_speed OUTPUT [--model MODEL] [--dataset DATASET]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

from sentence_transformers import SentenceTransformer

from hf_disentangle import BlindArguments, blind
from hf_disentangle.data.sources import open_dataset

BASELINE_TEXTS, TIMED_TEXTS, CHUNK = 100_000, 1920, 64


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="an empty folder for the blinded model")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--dataset", default="people")
    args = parser.parse_args()
    settings = BlindArguments(model=args.model, dataset=args.dataset, output_dir=args.output, use_cpu=True)
    blinding = cpu_seconds(partial(blind, settings))

    # Sorted by length, as one call of `encode` would, and in turns, so that the machine's drift hits both alike.
    texts = sorted([text for (text,) in open_dataset(args.dataset)["train"](["text"])][:TIMED_TEXTS], key=len)
    models, seconds = [SentenceTransformer(name, device="cpu") for name in (args.model, args.output)], [0.0, 0.0]
    for turn, start in enumerate(range(0, len(texts), CHUNK)):
        for which in (turn % 2, 1 - turn % 2):
            seconds[which] += cpu_seconds(partial(models[which].encode, texts[start : start + CHUNK]))
    baseline = seconds[0] * BASELINE_TEXTS / len(texts)
    print(f"blind: {blinding:.0f} CPU seconds, {blinding / baseline:.2f} of embedding {BASELINE_TEXTS:,} texts")
    print(f"The blinded model takes {seconds[1] / seconds[0]:.3f} of the original's time")


if __name__ == "__main__":
    main()
