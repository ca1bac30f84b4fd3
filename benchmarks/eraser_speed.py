"""The eraser's time against an encoder's, and its memory against that of a tenth of the rows.

python -m benchmarks.eraser_speed time TABLE COLUMN
python -m benchmarks.eraser_speed memory|wide
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from hf_disentangle import Eraser
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.data.table import load_table
from hf_disentangle.files.row_writer import write_vectors

ENCODER, ROWS = "sentence-transformers/all-MiniLM-L6-v2", 10_000


def against_the_encoder(source: str, column: str) -> None:
    from sentence_transformers import SentenceTransformer

    table = load_table(open_dataset(source), ["text", column])
    texts, cells = (list(islice(cycle(values), ROWS)) for values in (table.texts("text"), table[column]))
    encoder, times = SentenceTransformer(ENCODER, device="cpu"), [time.perf_counter()]
    z = encoder.encode(texts)
    times.append(time.perf_counter())
    eraser = Eraser().fit(z, cells)
    times.append(time.perf_counter())
    eraser.transform(z)
    embedding, fitting, transforming = np.diff([*times, time.perf_counter()])
    print(f"Embedding {ROWS:,} texts: {embedding:.0f} s")
    print(f"Fitting takes {fitting / embedding:.2f} of that, and transforming {transforming / embedding:.2%}")


def synthetic_file(path: Path, rows: int, width: int) -> None:
    """Variances fall as an encoder's do, and odd rows are shifted."""
    rng, scales = np.random.default_rng(0), np.arange(1, width + 1) ** -0.5
    write_vectors((scales * (rng.standard_normal(width) + 0.2 * (row % 2)) for row in range(rows)), path)


def fit_and_transform(path: Path, steps: int | None) -> tuple[int, float, float]:
    """The process's peak memory in kilobytes, the seconds, and the neighbours kept."""
    z, start = np.load(path, mmap_mode="r"), time.perf_counter()
    eraser = Eraser(steps=steps).fit(z, np.arange(len(z)) % 2)
    shape = (len(z), len(eraser.get_feature_names_out()))
    eraser.transform(z, out=open_memmap(path.with_name("erased.npy"), "w+", np.float32, shape))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter() - start, eraser.neighbours_kept_


def in_a_new_process(rows: int, width: int, steps: int | None) -> int:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        synthetic_file(Path(folder, "z.npy"), rows, width)
        peak, seconds, kept = pool.submit(fit_and_transform, Path(folder, "z.npy"), steps).result()
    print(f"{rows:,} × {width}: {peak / 1e6:.2f} GB, {seconds:.0f} s, {kept:.0f}% of neighbours kept", flush=True)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["time", "memory", "wide"])
    parser.add_argument("data", nargs="*", help="for time: a data set and its attribute's column")
    args = parser.parse_args()
    if args.measure == "time":
        against_the_encoder(*args.data)
    elif args.measure == "wide":
        in_a_new_process(3000, 4096, None)
    else:
        small, large = (in_a_new_process(rows, 384, 50) for rows in (100_000, 1_000_000))  # steps add no memory
        print(f"Ten times the rows take {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
