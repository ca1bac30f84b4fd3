"""The swap test's time against the model's own on the twins, and its memory against that of a tenth of the documents.

python -m benchmarks.swap_speed time DATASET   # each text is given a name slot
python -m benchmarks.swap_speed memory
"""

import argparse
import json
import resource
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.jobs.swap.run import swap_test
from hf_disentangle.people.twins import make_twins

ENCODER, WIDTH = "sentence-transformers/all-MiniLM-L6-v2", 384
TIMED_TEXTS, TIMED_QUERIES, QUERIES = 100, 10, 1000


def against_the_model(source: str) -> None:
    from sentence_transformers import SentenceTransformer

    written = load_table(open_dataset(source), ["text"])["text"][:TIMED_TEXTS]
    texts = [text if "{name}" in text else f"{{name}}. {text}" for text in written]
    queries = [" ".join(text.split()[1:7]) for text in written[:TIMED_QUERIES]]
    model, read = SentenceTransformer(ENCODER, device="cpu"), set[str]()

    def recorder(batch: list[str]) -> np.ndarray:
        read.update(batch)
        return model.encode(batch, batch_size=len(batch))

    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        swap_test(recorder, texts, queries, output_dir=folder, progress=False)
    whole = time.process_time() - start
    twins = sorted(read.intersection(twin.text for own in make_twins(texts) for twin in own))
    start = time.process_time()
    model.encode(twins, batch_size=64)
    alone = time.process_time() - start
    print(f"{len(twins):,} twins take the model {alone:.0f} s. The whole test takes {whole / alone:.2f} times that")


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
    parser.add_argument("dataset", nargs="?", default="people")
    args = parser.parse_args()
    if args.measure == "time":
        against_the_model(args.dataset)
    else:
        small, large = map(in_a_new_process, (10_000, 100_000))
        print(f"Ten times the documents take {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
