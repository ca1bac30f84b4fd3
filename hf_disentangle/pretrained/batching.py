from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

WINDOW_BATCHES = 32


def map_by_length(
    work: Callable[[list[Item]], Sequence[Result]],
    items: Iterable[Item],
    length: Callable[[Item], int],
    batch_size: int,
) -> Iterator[Result]:
    """One result per item, in order. Items are read a window at a time, and batched by length within it."""
    items = iter(items)
    while window := list(islice(items, batch_size * WINDOW_BATCHES)):
        order = sorted(range(len(window)), key=lambda index: length(window[index]))
        results: dict[int, Result] = {}
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            results.update(zip(batch, work([window[index] for index in batch]), strict=True))
        yield from (results[index] for index in range(len(window)))


def batches_of_tokens(lengths: Mapping[int, int], most_tokens: int) -> Iterator[list[int]]:
    """The rows' numbers, from the longest row, in batches that hold about `most_tokens` once they are padded."""
    rows = sorted(lengths, key=lambda row: -lengths[row])
    while rows:
        size = max(most_tokens // lengths[rows[0]], 1)
        yield rows[:size]
        rows = rows[size:]


def with_progress(results: Iterable[Result], title: str, total: int, disable: bool = False) -> Iterable[Result]:
    """Results come a window at a time, so an estimate of the time left would begin at hours."""
    shape = "{desc}: {n_fmt}/{total_fmt} rows, {elapsed}"
    return tqdm(results, title, total, leave=False, disable=disable, bar_format=shape)
