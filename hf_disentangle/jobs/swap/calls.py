"""The one way in which a swap test calls a model: in batches, and once for each input."""

from collections.abc import Callable, Hashable, Mapping, MutableMapping, Sequence
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from ...errors import UsageError


class ModelCalls:
    """An input is a text, or a tuple of texts. One that is to be read again is asked for under another `draw`.

    `cache` has every answer by its draw and input, and gets each batch's as soon as they come.
    """

    def __init__(self, work: Callable[[list[Any]], Any], name: str, batch_size: int, progress: bool = False) -> None:
        self.work, self.name, self.batch_size, self.progress = work, name, batch_size, progress
        self.cache: MutableMapping[tuple[int, Hashable], Any] = {}

    def new_among(self, inputs: Sequence[Any], draw: int = 0) -> list[Any]:
        return [item for item in dict.fromkeys(inputs) if (draw, item) not in self.cache]

    def __call__(self, inputs: Sequence[Any], title: str, draw: int = 0) -> list[Any]:
        if new := self.new_among(inputs, draw):
            # Inputs of like length need little padding.
            new.sort(key=len if isinstance(new[0], str) else lambda texts: sum(map(len, texts)), reverse=True)
            with tqdm(desc=f"{self.name}: {title}", total=len(new), leave=False, disable=not self.progress) as bar:
                for start in range(0, len(new), self.batch_size):
                    batch = new[start : start + self.batch_size]
                    outputs = one_for_each(self.work(batch), len(batch), self.name)
                    self.cache.update(zip([(draw, item) for item in batch], outputs, strict=True))
                    bar.update(len(batch))
        return [self.cache[draw, item] for item in inputs]


def one_for_each(outputs: Any, count: int, name: str) -> list[Any]:
    if hasattr(outputs, "detach"):
        outputs = outputs.detach().cpu().to_dense()
        outputs = (outputs.float() if outputs.is_floating_point() else outputs).numpy()
    if hasattr(outputs, "toarray"):
        outputs = outputs.toarray()
    results = list(outputs) if np.iterable(outputs) and not isinstance(outputs, str | Mapping) else None
    if results is None or len(results) != count:
        raise UsageError(
            f"{name} did not give one result for each of {count} texts. A function takes a list of texts, "
            "or a list of queries and a list of texts of the same length, and gives a list."
        )
    return results
