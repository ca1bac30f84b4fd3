"""Training, blinding and the eraser on a GPU, each against the CPU. It downloads nothing.

python -m benchmarks.gpu_speed [--steps N]
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from hf_disentangle import BlindArguments, Eraser, StyleArguments, blind, train_style
from hf_disentangle.data.sources import open_dataset

QUIET: dict[str, Any] = {"final_scores": False, "disable_tqdm": True, "save_strategy": "no"}
MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
ERASER_ROWS_PER_STEP = 50


def training(folder: Path, device: str, steps: int) -> None:
    run: dict[str, Any] = QUIET | {"output_dir": str(folder), "max_steps": steps, "use_cpu": device == "cpu"}
    train_style(StyleArguments(dataset="synthetic", attribute_column="sentiment", **run))


def blinding(folder: Path, device: str, steps: int) -> None:
    """Of a model with all-MiniLM-L6-v2's layers and random weights."""
    texts = [text for (text,) in open_dataset("biographies")["train"](["text"])]
    tokenizer = BertTokenizer().train_new_from_iterator(texts, 2000, show_progress=False)
    BertModel(BertConfig(vocab_size=len(tokenizer), **MINILM)).save_pretrained(folder / "pretrained")
    tokenizer.save_pretrained(folder / "pretrained")
    run: dict[str, Any] = QUIET | {"output_dir": str(folder / "blind"), "max_steps": steps, "use_cpu": device == "cpu"}
    blind(BlindArguments(model=str(folder / "pretrained"), dataset="biographies", **run))


def erasing(folder: Path, device: str, steps: int) -> None:
    z = np.random.default_rng(0).normal(size=(max(ERASER_ROWS_PER_STEP * steps, 500), 384)).astype(np.float32)
    Eraser(device=device).fit(z, z[:, 0] * z[:, 1] + z[:, 2] > 0)


def seconds_of(job: Callable[[Path, str, int], None], device: str, steps: int) -> float:
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        job(Path(folder), device, steps)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    steps = parser.parse_args().steps
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU.")
    lines = [torch.cuda.get_device_name()]
    for job in (training, blinding, erasing):
        seconds_of(job, "cuda", 2)  # loads the kernels
        gpu, cpu = (seconds_of(job, device, steps) for device in ("cuda", "cpu"))
        lines.append(f"{job.__name__}: {gpu:.1f} s, {gpu / cpu:.2f} of the CPU's time")
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
