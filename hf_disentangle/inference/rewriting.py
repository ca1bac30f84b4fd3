from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch

from ..models import EditorModel
from ..models.editor_search import Rewrite
from .batching import map_by_length
from .tokenizing import CountingTokenizer


class Request(NamedTuple):
    text: str
    target: int
    source: int | None = None  # the text's own style, for an encoder that reads it


def rewrite(
    model: Any, tokenizer: Any, requests: Iterable[Request], batch_size: int = 128, **settings: Any
) -> Iterator[str]:
    """One line for each request, in order. A blank text stays blank."""
    if isinstance(model, EditorModel):
        return (one_line(found[0].text) for found in edit(model, tokenizer, requests, batch_size, **settings))
    return generate(model, tokenizer, requests, batch_size, **settings)


def edit(
    model: Any, tokenizer: Any, requests: Iterable[Request], batch_size: int, count: int = 1, **settings: Any
) -> Iterator[list[Rewrite]]:
    """Each text's best rewrites. The editor batches their sentences by length itself."""
    editor, requests = model.editor(tokenizer, **settings), iter(requests)
    while batch := list(islice(requests, batch_size)):
        yield from editor([row.text for row in batch], [row.target for row in batch], count)


def generate(
    model: Any, tokenizer: Any, requests: Iterable[Request], batch_size: int, **generation: Any
) -> Iterator[str]:
    tokenize = CountingTokenizer(tokenizer, model.config)

    @torch.inference_mode()
    def rewrite_batch(batch: list[Request]) -> list[str]:
        inputs = tokenize([row.text for row in batch]).to(model.device)
        # A limit per row keeps one looping output from slowing its batch, or from depending on it.
        limits = (2 * inputs["attention_mask"].sum(1) + 8).tolist()
        inputs["style_ids"] = torch.tensor([row.target for row in batch], device=model.device)
        if getattr(model.config, "encoder_reads_style", False) and batch[0].source is not None:
            inputs["source_style_ids"] = torch.tensor([row.source for row in batch], device=model.device)
        sequences = model.generate(**inputs, max_length=max(limits), **generation)
        kept = [ids[:limit] for ids, limit in zip(sequences.tolist(), limits, strict=True)]
        outputs = (" ".join(one_line(text).split()) for text in tokenizer.batch_decode(kept, skip_special_tokens=True))
        return [output if row.text.strip() else "" for row, output in zip(batch, outputs, strict=True)]

    model.eval()
    yield from map_by_length(rewrite_batch, requests, lambda request: len(request.text), batch_size)
    tokenize.report()


def one_line(text: str) -> str:
    """With a space for each line break, and for each control character that a terminal would obey."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in " ".join(text.splitlines()))


def next_style(own: int, count: int) -> int:
    """A row's target when none is named: the style after its own, which for two styles is the opposite."""
    return (int(own) + 1) % count
