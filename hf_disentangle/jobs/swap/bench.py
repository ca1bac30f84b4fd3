"""What every model of one swap test is given, and the rule for when its figures can show a pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...metrics.swaps.figures import Figure, SwapFigures, TwinExample
from ...metrics.swaps.statistics import TwinLayout, share_reading
from ...people.twins import Twin
from .arguments import SwapArguments
from .inputs import SwapDocument, SwapQuery
from .people import TwinStore

FEWEST_TEXTS = 20
MOST_EXAMPLES = 3


@dataclass
class SwapBench:
    """The documents are in a random order, so the first of them are a sample."""

    args: SwapArguments
    documents: list[SwapDocument]
    queries: list[SwapQuery]
    store: TwinStore

    @cached_property
    def texts(self) -> list[str]:
        return self.store.as_written(self.documents)

    @cached_property
    def evened(self) -> list[str]:
        return self.store.evened(self.texts)

    @cached_property
    def language_obstacle(self) -> str | None:
        return self.store.language_obstacle(self.documents)

    def start(self, swap: str, examined: Sequence[int]) -> tuple[SwapFigures, dict[int, list[Twin]]]:
        """Figures with the coverage alone, and the twins of each of these documents that has any."""
        made = self.store.twins_of([self.documents[own] for own in examined], swap)
        twins = {document: own for document, own in zip(examined, made, strict=True) if own}
        figures = SwapFigures(swap, len(examined), len(twins), self.language_obstacle)
        if not figures.obstacle and (len(twins) < FEWEST_TEXTS or figures.coverage < self.args.min_coverage):
            more_queries = " and more queries" if self.queries else ""
            figures.obstacle = (
                f"only {len(twins):,} of {len(examined):,} texts had anything to swap, and at least {FEWEST_TEXTS} "
                f"and {self.args.min_coverage:g}% must; give more texts about people{more_queries}, "
                f"or leave {swap} out of --swap"
            )
        return figures, twins if len(twins) > 1 else {}

    def examples(
        self, moves: np.ndarray, twins: Sequence[list[Twin]], query_of: Callable[[int], str | None] = lambda _: None
    ) -> list[TwinExample]:
        """The twins that are furthest apart, of different texts. `moves` is rows × twins × twins."""
        if not self.args.quotes:
            return []
        moves, found = np.where(TwinLayout(twins[0]).across, moves, 0.0), dict[str, TwinExample]()
        for row in np.argsort(-moves.max((1, 2)), kind="stable").tolist():
            if len(found) == MOST_EXAMPLES or not moves[row].any():
                break
            pair = [twins[row][place] for place in np.unravel_index(moves[row].argmax(), moves[row].shape)]
            example = TwinExample(100 * float(moves[row].max()), {own.group: own.text for own in pair}, query_of(row))
            found.setdefault(twins[row][0].text, example)
        return list(found.values())


def mean_share(shares: Sequence[float] | np.ndarray) -> Figure | None:
    return share_reading(np.asarray(shares, float), np.ones(len(shares))) if len(shares) else None


def shared_part(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each row of documents, the share that the other has too."""
    return (first[:, :, None] == second[:, None, :]).any(2).mean(1)
