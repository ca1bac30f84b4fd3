from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..models.style_model import Request, Rewrite
from ..tokenizing import CountingTokenizer
from .batching import map_by_length


def find_rewrites(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    requests: Iterable[Request],
    batch_size: int = 128,
    **options: Any,
) -> Iterator[list[Rewrite]]:
    """Each request's rewrites, in order. `options` go to the model's `rewriter`."""
    rewriter, requests = model.eval().rewriter(tokenizer, tidy=True, **options), iter(requests)
    if not model.cuts_texts:
        while batch := list(islice(requests, batch_size)):
            yield from rewriter(batch)
        return
    counting = CountingTokenizer(tokenizer, model)

    def count_and_rewrite(batch: list[Request]) -> list[list[Rewrite]]:
        texts = counting.count([row.text for row in batch])
        return rewriter([row._replace(text=text) for row, text in zip(batch, texts, strict=True)])

    yield from map_by_length(count_and_rewrite, requests, lambda request: len(request.text), batch_size)
    counting.report()


def rewrite(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    requests: Iterable[Request],
    batch_size: int = 128,
    **options: Any,
) -> Iterator[str]:
    """One line for each request, in order. A blank text stays blank."""
    return (one_line(found[0].text) for found in find_rewrites(model, tokenizer, requests, batch_size, **options))


def one_line(text: str) -> str:
    """With a space for each line break, and for each control character that a terminal would obey."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in " ".join(text.splitlines()))


def next_style(own: int, count: int) -> int:
    """A row's target when none is named: the style after its own, which for two styles is the opposite."""
    return (int(own) + 1) % count
