"""An editor's two modes against one plain greedy `generate` of its backbone, each in a fresh process.

python -m benchmarks.editor_speed MODEL --dataset D --attribute_column C
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from hf_disentangle.data.labels import next_style
from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.style.rewriting import rewrite
from hf_disentangle.models.style_model import Request
from hf_disentangle.pretrained.loading import load_rewriter

BATCH_SIZE = 32


def measure(name: str, mode: str, rows: list[tuple[str, str]], device: str) -> tuple[float, float]:
    """Seconds, and peak memory in MiB."""
    config = AutoConfig.from_pretrained(name)
    if mode == "generate":
        model = AutoModelForSeq2SeqLM.from_pretrained(config.backbone).to(device)
        tokenizer, start = AutoTokenizer.from_pretrained(name), time.perf_counter()
        for first in range(0, len(rows), BATCH_SIZE):
            texts = [text for text, _ in rows[first : first + BATCH_SIZE]]
            inputs = tokenizer(texts, padding=True, return_tensors="pt").to(device)
            # As many tokens as a rewrite of the batch has, whatever the untuned backbone writes.
            length = inputs["input_ids"].shape[1]
            model.generate(**inputs, do_sample=False, num_beams=1, min_new_tokens=length, max_new_tokens=length)
    else:
        (model, tokenizer), start = load_rewriter(name, device), time.perf_counter()
        requests = [Request(text, next_style(config.style_id(style), len(config.style_names))) for text, style in rows]
        list(rewrite(model, tokenizer, requests, fast=mode == "fast"))
    if device != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--dataset", required=True)
    parser.add_argument("--attribute_column", required=True)
    parser.add_argument("--rows", type=int, default=96)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    read = list(open_dataset(options.dataset)["validation"](["text", options.attribute_column]))
    rows = [(read[row][0], read[row][1]) for row in np.random.default_rng(0).permutation(len(read))[: options.rows]]
    seconds = {}
    for mode in ("generate", "fast", "default"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            seconds[mode], memory = fresh_process.submit(measure, options.model, mode, rows, options.device).result()
        ratio = seconds[mode] / seconds["generate"]
        print(
            f"{mode}: {len(rows) / seconds[mode]:.1f} sentences a second, {ratio:.1f} times as long, {memory:,.0f} MiB"
        )


if __name__ == "__main__":
    main()
