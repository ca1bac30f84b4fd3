from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ...models.checked_rewriter import CheckedRewriter
from ...models.style_model import CheckedRewrite, Request
from ...pretrained.batching import map_by_length
from ...pretrained.tokenizing import CountingTokenizer

Found = TypeVar("Found")


def check_rewrites(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    requests: Iterable[Request],
    batch_size: int = 128,
    **options: Any,
) -> Iterator[list[CheckedRewrite]]:
    """Each request's rewrites, in order, of the prose alone and with their status. `options` go to the `rewriter`."""
    rewriter = CheckedRewriter(model.eval(), tokenizer, **options)
    return in_batches(model, tokenizer, rewriter, requests, batch_size)


def in_batches(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    rewriter: Callable[[Sequence[Request]], list[Found]],
    requests: Iterable[Request],
    batch_size: int,
) -> Iterator[Found]:
    requests = iter(requests)
    if not model.cuts_texts:
        while batch := list(islice(requests, batch_size)):
            yield from rewriter(batch)
        return
    counting = CountingTokenizer(tokenizer, model)

    def count_and_rewrite(batch: list[Request]) -> list[Found]:
        counting.count([row.text for row in batch])
        return rewriter(batch)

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
    rewriter = model.eval().rewriter(tokenizer, **options)
    return (one_line(found[0].text) for found in in_batches(model, tokenizer, rewriter, requests, batch_size))


def one_line(text: str) -> str:
    """With a space for each line break, and for each control character that a terminal would obey."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in " ".join(text.splitlines()))
