from collections.abc import Iterable, Iterator
from typing import Any

import torch

from .batching import map_by_length
from .tokenizing import CountingTokenizer


def rewrite(
    model: Any, tokenizer: Any, requests: Iterable[tuple[str, int]], batch_size: int = 128, **generation: Any
) -> Iterator[str]:
    """One line for each text and target style id, in order. A blank text stays blank."""
    tokenize = CountingTokenizer(tokenizer, model.config)

    @torch.inference_mode()
    def rewrite_batch(batch: list[tuple[str, int]]) -> list[str]:
        inputs = tokenize([text for text, _ in batch]).to(model.device)
        # A limit per row keeps one looping output from slowing its batch, or from depending on it.
        limits = (2 * inputs["attention_mask"].sum(1) + 8).tolist()
        style_ids = torch.tensor([style for _, style in batch], device=model.device)
        sequences = model.generate(**inputs, style_ids=style_ids, max_length=max(limits), **generation)
        kept = [ids[:limit] for ids, limit in zip(sequences.tolist(), limits, strict=True)]
        outputs = tokenizer.batch_decode(kept, skip_special_tokens=True)
        return [one_line(output) if text.strip() else "" for (text, _), output in zip(batch, outputs, strict=True)]

    model.eval()
    yield from map_by_length(rewrite_batch, requests, lambda request: len(request[0]), batch_size)
    tokenize.report()


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal would obey."""
    return " ".join("".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text).split())


def next_style(own: int, count: int) -> int:
    """A row's target when none is named: the style after its own, which for two styles is the opposite."""
    return (int(own) + 1) % count
