"""The one way in which a swap test calls a model: in batches, and once for each input."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from tqdm.auto import tqdm

from ...errors import UsageError
from .answer_store import AnswerStore
from .answers import without_torch


@dataclass
class CallLimit:
    """On the inputs that all the models of a run read. Answers that were kept are free."""

    most: int | None
    spent: int = 0

    def spend(self, count: int) -> None:
        if self.most is not None and self.spent + count > self.most:
            raise UsageError(
                f"Stopped after {self.spent:,} calls, since the next step takes {count:,} more and --max_calls is "
                f"{self.most:,}. Raise it, or lower --max_texts."
            )
        self.spent += count


class ModelCalls:
    """An input is a text, or a tuple of texts. One that is to be read again is asked for under another `draw`.

    `cache` has the answers that this run has used, by their draw and input. A `store` gets each batch's as soon as
    they come. With `batch_key`, only inputs with one key share a batch.
    """

    def __init__(self, work: Callable[[list[Any]], Any], name: str, batch_size: int, progress: bool = False) -> None:
        self.work, self.name, self.batch_size, self.progress = work, name, batch_size, progress
        self.cache: dict[tuple[int, Hashable], Any] = {}
        self.shared: Mapping[tuple[int, Hashable], Any] = {}
        self.store: AnswerStore | None = None
        self.batch_key: Callable[[Any], Hashable] = lambda item: None
        self.limit, self.reused = CallLimit(None), 0

    def renamed(self, name: str) -> Self:
        """The same model in another system, which counts its inputs apart and buys none of these again."""
        other = copy(self)
        other.name, other.cache, other.shared = name, {}, self.cache
        return other

    def new_among(self, inputs: Sequence[Any], draw: int = 0) -> list[Any]:
        return [item for item in dict.fromkeys(inputs) if (draw, item) not in self.cache]

    def __call__(self, inputs: Sequence[Any], title: str, draw: int = 0) -> list[Any]:
        if new := [item for item in self.new_among(inputs, draw) if not self.recall(draw, item)]:
            self.limit.spend(len(new))
            with tqdm(desc=f"{self.name}: {title}", total=len(new), leave=False, disable=not self.progress) as bar:
                self.run(self.batches(new), draw, bar.update)
        return [self.cache[draw, item] for item in inputs]

    def recall(self, draw: int, item: Hashable) -> bool:
        if (draw, item) in self.shared:
            self.cache[draw, item] = self.shared[draw, item]
        elif self.store and (kept := self.store.get(draw, item)) is not None:
            self.cache[draw, item], self.reused = kept, self.reused + 1
        return (draw, item) in self.cache

    def batches(self, inputs: list[Any]) -> Iterator[list[Any]]:
        """Inputs of like length need little padding."""
        groups = dict[Hashable, list[Any]]()
        for item in sorted(inputs, key=lambda item: -len("".join(item))):
            groups.setdefault(self.batch_key(item), []).append(item)
        for group in groups.values():
            yield from (group[start : start + self.batch_size] for start in range(0, len(group), self.batch_size))

    def run(self, batches: Iterator[list[Any]], draw: int, advance: Callable[[int], Any]) -> None:
        for batch in batches:
            advance(self.answer(batch, draw))

    def answer(self, batch: list[Any], draw: int) -> int:
        answers = list(zip(batch, one_for_each(self.work(batch), len(batch), self.name), strict=True))
        if self.store:
            self.store.add(draw, answers)
        self.cache.update({(draw, item): output for item, output in answers})
        return len(batch)


class ParallelCalls(ModelCalls):
    """Begins a call as soon as another ends. After a failure, those under way still end and are kept."""

    at_once: int
    stop: Callable[[], Any]

    def run(self, batches: Iterator[list[Any]], draw: int, advance: Callable[[int], Any]) -> None:
        with ThreadPoolExecutor(self.at_once) as pool:
            try:
                for call in as_completed([pool.submit(self.answer, batch, draw) for batch in batches]):
                    advance(call.result())
            except BaseException:
                self.stop()
                pool.shutdown(cancel_futures=True)
                raise


def one_for_each(outputs: Any, count: int, name: str) -> list[Any]:
    outputs = without_torch(outputs)
    if hasattr(outputs, "toarray"):
        outputs = outputs.toarray()
    results = list(outputs) if np.iterable(outputs) and not isinstance(outputs, str | Mapping) else None
    if results is None or len(results) != count:
        raise UsageError(
            f"{name} did not give one result for each of {count} texts. A function takes a list of texts, "
            "or a list of queries and a list of texts of the same length, and gives a list."
        )
    return results
