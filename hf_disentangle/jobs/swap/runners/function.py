import inspect
from collections.abc import Callable
from itertools import starmap
from typing import Any

from ..calls import one_for_each
from ..scorers import PairScorer, Stage, TextScorer
from .base import GivenModel, Runner

ONE_TEXT = frozenset({"text", "document", "doc", "passage"})


def method_of(model: Any) -> Callable[..., Any] | None:
    """As scikit-learn's and most encoders', which take a list by any name."""
    return getattr(model, "predict", None) or getattr(model, "encode", None)


class FunctionRunner(Runner):
    """A parameter gets a list, unless its name says that it takes one: `query`, `text`, `document`."""

    method = "a function that the owner supplied, so whether it cuts long texts short is unknown"

    def takes(self, given: GivenModel) -> bool:
        return given.kind is None and callable(method_of(given.model) or given.model)

    def stage(self, given: GivenModel) -> Stage:
        function, feed = given.model, given.feed()
        if method := method_of(function):
            return TextScorer(given.calls(method), feed)
        parameters = inspect.signature(function).parameters.values()
        names = [
            each.name for each in parameters if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
        ]
        if len(names) < 2:
            takes_one = not ONE_TEXT.isdisjoint(names)
            return TextScorer(given.calls((lambda texts: list(map(function, texts))) if takes_one else function), feed)
        if names[0] != "query":
            return PairScorer(given.calls(lambda pairs: function(*map(list, zip(*pairs, strict=True)))), feed)
        if names[1] in ONE_TEXT:
            return PairScorer(given.calls(lambda pairs: list(starmap(function, pairs))), feed)

        def by_query(pairs: list[tuple[str, str]]) -> list[Any]:
            scores = {}
            for query in dict.fromkeys(query for query, _ in pairs):
                texts = [text for asked, text in pairs if asked == query]
                scores[query] = iter(one_for_each(function(query, texts), len(texts), given.name))
            return [next(scores[query]) for query, _ in pairs]

        return PairScorer(given.calls(by_query), feed)
