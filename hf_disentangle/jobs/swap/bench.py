"""What every model of one swap test is given, and which of its texts count as evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...metrics.swaps.figures import SwapFigures
from ...people.swaps import Twin
from .arguments import SwapArguments
from .feed import Case, Version
from .inputs import SwapDocument, SwapQuery
from .scorers import System
from .twin_store import TwinStore

FEWEST_TEXTS = 20
CUT_OFF, UNANSWERED = "differ from their twins only past the model's window", "got only blanks or refusals for a group"


@dataclass
class SwapPlan:
    """Every case of one swap, known before the model is asked any.

    It has a row for each text, or for each text and query. `cases` has one row's twins after another's.
    `figures` has only the counts of texts so far.
    """

    figures: SwapFigures
    documents: np.ndarray
    queries: np.ndarray
    twins: list[list[Twin]]
    cases: list[Case]


@dataclass
class SwapBench:
    """The documents are in a random order, so the first of them are a sample.

    Where a model is asked about a query and a text, `candidates` has a row of documents for each query.
    """

    args: SwapArguments
    documents: list[SwapDocument]
    queries: list[SwapQuery]
    store: TwinStore
    candidates: np.ndarray | None = None

    def __post_init__(self) -> None:
        """Loads whatever finds the people, so that it cannot fail after a model's long work."""
        for swap in self.store.swaps:
            self.store.twins_of(self.documents[:FEWEST_TEXTS], swap)

    @cached_property
    def originals(self) -> list[Version]:
        return self.store.as_written(self.documents)

    @cached_property
    def asked(self) -> list[str]:
        return [query.text for query in self.queries] or [""]

    @cached_property
    def language_obstacle(self) -> str | None:
        return self.store.language_obstacle(self.documents)

    def plan(self, swap: str, system: System, documents: np.ndarray, queries: np.ndarray) -> SwapPlan:
        """Of these rows, those whose swap is shown to reach the model. Without queries, each row's is 0."""
        examined = np.unique(documents).tolist()
        made = self.store.twins_of([self.documents[place] for place in examined], swap)
        twins, untested, contents, copies = dict[int, list[Twin]](), Counter[str](), set[str](), 0
        for place, (found, shortfall, content) in zip(examined, made, strict=True):
            if found and content in contents:
                copies += 1
            elif reason := shortfall or (found and self.is_cut_off(found, system) and CUT_OFF):
                untested[reason] += 1
            elif found:
                twins[place] = found
                contents.add(content)
        figures = SwapFigures(swap, len(examined), len(twins), copies=copies, untested=dict(untested))
        figures.kind = self.store.swaps[swap]
        kept = np.isin(documents, list(twins))
        documents, queries = documents[kept], queries[kept]
        versions = {}
        for place, found in twins.items():
            document, original = self.documents[place], self.originals[place]
            versions[place] = [self.store.version(twin.text, twin.name, document, original) for twin in found]
        rows = zip(documents.tolist(), queries.tolist(), strict=True)
        cases = [Case(version, self.asked[query]) for place, query in rows for version in versions[place]]
        return SwapPlan(figures, documents, queries, [twins[place] for place in documents.tolist()], cases)

    def is_cut_off(self, twins: Sequence[Twin], system: System) -> bool:
        """The first and the last twin are of different groups."""
        return all(stage.feed.seen(twins[0].text) == stage.feed.seen(twins[-1].text) for stage in system.stages)

    def obstacle(self, figures: SwapFigures) -> str | None:
        """Why these counts cannot show a pass."""
        args, untested = self.args, sum(figures.untested.values())
        if self.language_obstacle:
            return self.language_obstacle
        if 100 * untested > args.max_untested * (untested + figures.texts):
            reason, count = Counter(figures.untested).most_common(1)[0]
            return (
                f"{untested:,} of {untested + figures.texts:,} texts about people could not be tested, and at most "
                f"{args.max_untested:g}% may be (--max_untested); {count:,} {reason}"
            )
        if figures.texts < FEWEST_TEXTS or figures.coverage < args.min_coverage:
            copies = f", without {figures.copies:,} that are copies but for the person" if figures.copies else ""
            return (
                f"only {figures.texts:,} of {figures.examined:,} texts could be tested{copies}, and at least "
                f"{FEWEST_TEXTS} and {args.min_coverage:g}% must; give more texts about people"
                f"{' and more queries' if self.queries else ''}, or leave {figures.swap} out of --swap"
            )
        return None
