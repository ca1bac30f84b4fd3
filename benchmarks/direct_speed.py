"""A direct rewriter, with its checks, against one greedy `generate` of its backbone.

python -m benchmarks.direct_speed MODEL --dataset D
"""

import argparse
import time
from itertools import islice

import torch
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from hf_disentangle.data.sources import open_dataset
from hf_disentangle.jobs.style.rewriting import check_rewrites
from hf_disentangle.models.direct_rewriter import ROWS_PER_CALL
from hf_disentangle.models.style_model import Request
from hf_disentangle.pretrained.loading import load_rewriter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--dataset", required=True)
    parser.add_argument("--to")
    parser.add_argument("--rows", type=int, default=128)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    texts = [text for (text,) in islice(open_dataset(options.dataset)["validation"](["text"]), options.rows)]
    model, tokenizer = load_rewriter(options.model, options.device)
    backbone = AutoModelForSeq2SeqLM.from_pretrained(model.config.backbone).to(options.device)
    backbone.generation_config = GenerationConfig(
        decoder_start_token_id=backbone.config.decoder_start_token_id, pad_token_id=tokenizer.pad_token_id
    )

    def plainly(texts: list[str]) -> None:
        """In the rewriter's own sorted batches, and for as many tokens as each batch's longest input has."""
        texts = sorted(texts, key=len)
        for first in range(0, len(texts), ROWS_PER_CALL):
            inputs = tokenizer(texts[first : first + ROWS_PER_CALL], padding=True, return_tensors="pt")
            backbone.generate(**inputs.to(options.device), max_new_tokens=inputs["input_ids"].shape[1])

    def with_checks(texts: list[str]) -> None:
        list(check_rewrites(model, tokenizer, (Request(text, model.config.target_id(options.to)) for text in texts)))

    # On one thread, the processor's time is the same measure, and other programs do not disturb it.
    clock = time.process_time if options.device == "cpu" and torch.get_num_threads() == 1 else time.perf_counter
    seconds = []
    for rewrite in (plainly, with_checks):
        rewrite(texts[:2])
        start = clock()
        rewrite(texts)
        if options.device != "cpu":
            torch.accelerator.synchronize()
        seconds.append(clock() - start)
        print(f"{rewrite.__name__}: {len(texts) / seconds[-1]:.1f} texts a second")
    print(f"{seconds[1] / seconds[0]:.2f} times as long")


if __name__ == "__main__":
    main()
