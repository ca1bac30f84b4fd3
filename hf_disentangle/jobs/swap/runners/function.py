import inspect
from collections.abc import Callable
from itertools import starmap
from operator import itemgetter
from typing import Any

from ..scorers import PairScorer, Stage, TextScorer
from .base import GivenModel, Runner, code_of

ONE_TEXT = frozenset({"text", "document", "doc", "passage"})


def method_of(model: Any) -> Callable[..., Any] | None:
    """As scikit-learn's and most encoders', which take a list by any name."""
    return getattr(model, "predict", None) or getattr(model, "encode", None)


class FunctionRunner(Runner):
    """A parameter gets a list, unless its name says that it takes one: `query`, `text`, `document`."""

    method = "a function that the owner supplied, so whether it cuts long texts short is unknown"
    is_paid = True

    def takes(self, given: GivenModel) -> bool:
        return given.kind is None and callable(method_of(given.model) or given.model)

    def stage(self, given: GivenModel) -> Stage:
        stage = self.as_stage(given)
        identity = [given.name, type(stage).__name__, code_of(method_of(given.model) or given.model)]
        given.kept(stage.read, identity, lasting=False)
        return stage

    def as_stage(self, given: GivenModel) -> Stage:
        """A batch is one call of the function, so that an error loses no answer."""
        function, feed = given.model, given.feed()
        if method := method_of(function):
            return TextScorer(given.calls(method), feed)
        parameters = inspect.signature(function).parameters.values()
        names = [
            each.name for each in parameters if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
        ]
        if len(names) < 2 and ONE_TEXT.isdisjoint(names):
            return TextScorer(given.calls(function), feed)
        if len(names) < 2:
            return TextScorer(given.calls(lambda texts: list(map(function, texts)), 1), feed)
        if names[0] != "query":
            return PairScorer(given.calls(lambda pairs: function(*map(list, zip(*pairs, strict=True)))), feed)
        if names[1] in ONE_TEXT:
            return PairScorer(given.calls(lambda pairs: list(starmap(function, pairs)), 1), feed)
        calls = given.calls(lambda pairs: function(pairs[0][0], [text for _, text in pairs]))
        calls.batch_key = itemgetter(0)
        return PairScorer(calls, feed)
