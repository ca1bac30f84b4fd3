"""The swap test's time against the model's own, and its memory against that of a tenth of the documents.

python -m benchmarks.swap_speed time
python -m benchmarks.swap_speed memory
"""

import argparse
import json
import resource
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from hf_disentangle.jobs.swap.calls import ModelCalls
from hf_disentangle.jobs.swap.run import swap_test
from hf_disentangle.people.swaps import DEFAULT_SWAPS

from .swap_cvs import FIELDS, made_up_cv

ENCODER, WIDTH = "sentence-transformers/all-MiniLM-L6-v2", 384
TIMED_TEXTS, TIMED_QUERIES, QUERIES = 500, 2, 1000


def against_the_model() -> None:
    """The model's own time is what it spends on the documents, and on those chunks of twins that differ."""
    from sentence_transformers import SentenceTransformer

    model, cvs = SentenceTransformer(ENCODER, device="cpu"), list(map(made_up_cv, range(TIMED_TEXTS)))
    seconds, inputs, call = defaultdict[str, float](float), Counter[str](), ModelCalls.__call__

    def timed(calls: ModelCalls, asked: list[str], title: str, draw: int = 0) -> list[Any]:
        work = calls.work

        def timed_work(batch: list[str]) -> Any:
            start = time.process_time()
            outputs = work(batch)
            seconds[title] += time.process_time() - start
            inputs[title] += len(batch)
            return outputs

        with patch.object(calls, "work", timed_work):
            return call(calls, asked, title, draw)

    with tempfile.TemporaryDirectory() as folder, patch.object(ModelCalls, "__call__", timed):
        start = time.process_time()
        report = swap_test(
            model, cvs, list(FIELDS)[:TIMED_QUERIES], name_column="name", noun="CV", output_dir=folder, progress=False
        )
        whole = time.process_time() - start
    print(report)
    for title in seconds:
        print(f"{title}: {inputs[title]:,} inputs, {seconds[title]:.1f} s")
    alone = sum(seconds[title] for title in ("documents", *DEFAULT_SWAPS))
    print(f"The whole test takes {whole:.0f} s, which is {whole / alone:.2f} times the model's own time")


def random_vectors(texts: list[str]) -> list[np.ndarray]:
    """As wide as the encoder's, without the memory of its libraries, which would flatter the ratio."""
    return [np.random.default_rng(zlib.crc32(text.encode())).standard_normal(WIDTH, np.float32) for text in texts]


def peak_kilobytes(path: Path) -> int:
    swap_test(random_vectors, path, [f"job {number}" for number in range(QUERIES)], progress=False)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_a_new_process(documents: int) -> int:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        path = Path(folder, "cvs.jsonl")
        with path.open("w") as stream:
            for row in range(documents):
                text = f"{{name}} has licence {row}. " + "She has led a small team through a long project. " * 4
                print(json.dumps({"text": text}), file=stream)
        peak = pool.submit(peak_kilobytes, path).result()
    print(f"{documents:,} documents and {QUERIES:,} queries: {peak / 1e6:.2f} GB", flush=True)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["time", "memory"])
    args = parser.parse_args()
    if args.measure == "time":
        against_the_model()
    else:
        small, large = map(in_a_new_process, (10_000, 100_000))
        print(f"Ten times the documents take {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
