"""Time to the first step, and peak memory, at ten times the rows. Rows repeat to reach each size.

python -m benchmarks.scaling --dataset D --attribute_column C
"""

import argparse
import json
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from datasets import disable_progress_bars
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_disentangle import StyleArguments, train_style
from hf_disentangle.data.sources import open_dataset

SIZES = (16_000, 160_000, 1_600_000)


class FirstStep(TrainerCallback):
    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        if state.global_step == 1:
            self.time = time.perf_counter()


def measure(path: Path) -> tuple[float, float]:
    disable_progress_bars()
    start, first = time.perf_counter(), FirstStep()
    settings: dict[str, Any] = {"max_steps": 20, "final_scores": False, "disable_tqdm": True}
    train_style(StyleArguments(f"{path}.run", dataset=str(path), attribute_column="style", **settings), [first])
    return first.time - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", required=True)
    parser.add_argument("--attribute_column", required=True)
    options = parser.parse_args()
    rows = open_dataset(options.dataset)["train"](["text", options.attribute_column])
    lines = [json.dumps({"text": text, "style": style}) + "\n" for text, style in rows]
    before = None
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            path = Path(folder, f"{size}.jsonl")
            with path.open("w") as stream:
                stream.writelines(islice(cycle(lines), size))
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                seconds, memory = fresh_process.submit(measure, path).result()
            ratios = f": {seconds / before[0]:.1f} and {memory / before[1]:.2f} times the size before" if before else ""
            print(f"{size:,} rows: first step after {seconds:.1f} s, peak {memory:,.0f} MiB{ratios}", flush=True)
            before = seconds, memory


if __name__ == "__main__":
    main()
