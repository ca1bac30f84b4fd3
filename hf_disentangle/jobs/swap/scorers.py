"""Whatever is tested, as one of three things: it reads a text, scores a query with a text, or does both in turn."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from ...errors import UsageError
from .arguments import SwapArguments

PREPARED_AT_ONCE = 1024
ONE_TEXT = frozenset({"text", "document", "doc", "passage"})


class Remembered:
    """Calls `work` once for each distinct input, in batches of similar length."""

    def __init__(
        self,
        work: Callable[[list[Any]], Any],
        name: str,
        batch_size: int,
        progress: bool,
        prepare: "Remembered | None" = None,
    ) -> None:
        self.work, self.name, self.batch_size, self.progress, self.prepare = work, name, batch_size, progress, prepare
        self.known: dict[Hashable, Any] = {}

    def __call__(self, inputs: Sequence[Any], title: str) -> list[Any]:
        """The inputs are texts, or pairs of a query and a text."""
        if self.prepare and inputs and isinstance(inputs[0], str):
            inputs = self.prepare(inputs, title)
        elif self.prepare:
            inputs = list(zip(*(self.prepare(side, title) for side in zip(*inputs, strict=True)), strict=True))
        new = [own for own in dict.fromkeys(inputs) if own not in self.known]
        new.sort(key=lambda own: -len(own) if isinstance(own, str) else -len(own[0]) - len(own[1]))
        with tqdm(
            desc=f"{self.name}: {title}", total=len(new), leave=False, disable=not (self.progress and new)
        ) as bar:
            for start in range(0, len(new), self.batch_size):
                batch = new[start : start + self.batch_size]
                self.known.update(zip(batch, self.one_each(self.work(batch), len(batch)), strict=True))
                bar.update(len(batch))
        return [self.known[own] for own in inputs]

    def one_each(self, outputs: Any, count: int) -> list[Any]:
        if hasattr(outputs, "detach"):
            outputs = outputs.detach().cpu()
            outputs = (outputs.float() if outputs.is_floating_point() else outputs).numpy()
        if hasattr(outputs, "toarray"):
            outputs = outputs.toarray()
        results = list(outputs) if np.iterable(outputs) and not isinstance(outputs, str | Mapping) else None
        if results is None or len(results) != count:
            raise UsageError(
                f"{self.name} did not give one result for each of {count} texts. A function takes a list of texts, "
                "or a list of queries and a list of texts of the same length, and gives a list."
            )
        return results


def finite_numbers(outputs: Sequence[Any], name: str) -> np.ndarray:
    try:
        numbers = np.asarray(outputs)
        numbers = numbers if numbers.dtype.kind == "f" else numbers.astype(float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must give a number, or a vector of one width, for each text.") from error
    if not np.isfinite(numbers).all():
        raise UsageError(f"{name} gave a number that is not finite, such as NaN. Nothing can be judged from that.")
    return numbers


def cosine_matrix(queries: np.ndarray, texts: np.ndarray) -> np.ndarray:
    return unit_length(queries) @ unit_length(texts).T


def unit_length(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.promote_types(vectors.dtype, np.float32), copy=False)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


@dataclass
class TextScorer:
    """Gives each text a vector, a label, probabilities or a score."""

    read: Remembered
    read_queries: Remembered
    similarity: Callable[[np.ndarray, np.ndarray], np.ndarray] = cosine_matrix
    multi_label: bool = False
    regression: bool = False
    gives_vectors: bool = False  # where that is known before it is run

    def vectors(self, texts: Sequence[str], title: str, are_queries: bool = False) -> np.ndarray:
        vectors = finite_numbers((self.read_queries if are_queries else self.read)(texts, title), self.read.name)
        if vectors.ndim != 2:
            raise UsageError(
                f"{self.read.name} gives no vectors, so it cannot search. Leave out the queries, "
                "or give a function of two lists: score(queries, texts)."
            )
        return vectors


@dataclass
class PairScorer:
    read: Remembered

    def scores(self, pairs: Sequence[tuple[str, str]], title: str) -> np.ndarray:
        scores = finite_numbers(self.read(pairs, title), self.read.name)
        if scores.size != len(pairs):
            raise UsageError(f"{self.read.name} must give one score for each query and the text at the same place.")
        return scores.reshape(-1).astype(float)


class TwoStages(NamedTuple):
    retriever: TextScorer
    reranker: PairScorer


SwapScorer = TextScorer | PairScorer | TwoStages


@dataclass(frozen=True)
class Preprocessed:
    """Any model, whose texts and queries pass through `prepare` first, such as one that masks names."""

    model: Any
    prepare: Callable[[list[str]], Sequence[str]]


def stages_of(model: Any) -> list[Any]:
    """A retriever and its reranker are a tuple, or have a + between them. A model and its tokenizer are one stage."""
    if isinstance(model, Preprocessed):
        return stages_of(model.model)
    if isinstance(model, str) and "+" in model and not Path(model).exists():
        cuts = [place for place, mark in enumerate(model) if mark == "+"]
        cut = next((place for place in cuts if Path(model[:place]).exists()), cuts[0])
        return [model[:cut].strip(), model[cut + 1 :].strip()]
    return list(model) if isinstance(model, tuple) and not is_with_tokenizer(model) else [model]


def is_with_tokenizer(model: Any) -> bool:
    return isinstance(model, tuple) and len(model) == 2 and hasattr(model[1], "pad_token_id")


def swap_scorer(model: Any, name: str, args: SwapArguments, has_queries: bool, progress: bool) -> SwapScorer:
    prepare = Remembered(model.prepare, name, PREPARED_AT_ONCE, False) if isinstance(model, Preprocessed) else None

    def remembered(work: Callable[[list[Any]], Any]) -> Remembered:
        return Remembered(work, name, args.batch_size, progress, prepare)

    stages = [stage_of(stage, name, args, has_queries, remembered) for stage in stages_of(model)]
    if not has_queries and any(isinstance(stage, PairScorer) for stage in stages):
        raise UsageError(f"{name} scores a text against a query. Give --queries.")
    match stages:
        case [only]:
            return only
        case [TextScorer() as retriever, PairScorer() as reranker]:
            return TwoStages(retriever, reranker)
    raise UsageError(f"{name} is not an embedding model and then a reranker. To compare models, give a list of them.")


def stage_of(
    model: Any, name: str, args: SwapArguments, has_queries: bool, remembered: Callable[..., Remembered]
) -> TextScorer | PairScorer:
    if isinstance(model, Preprocessed):
        raise UsageError("Put Preprocessed around the whole pair: Preprocessed((retriever, reranker), prepare).")
    is_pipeline = hasattr(model, "tokenizer") and hasattr(model, "postprocess")
    is_ours = hasattr(model, "embed_batch") or is_with_tokenizer(model)
    if isinstance(model, str | Path) or is_pipeline or is_ours or hasattr(model, "model_card_data"):
        from .loaded import pretrained_scorer  # here, since a function needs no transformers

        return pretrained_scorer(model, name, args, has_queries, remembered)
    if hasattr(model, "save_pretrained"):
        raise UsageError(f"{name} needs its tokenizer. Give the pair (model, tokenizer).")
    if method := getattr(model, "predict", None) or getattr(model, "encode", None):
        read = remembered(method)  # as scikit-learn's and most encoders', which take a list by any name
        return TextScorer(read, read)
    if not callable(model):
        raise UsageError(f"Cannot test {name}. Give a folder, a Hub id, a loaded model or a function.")
    return function_scorer(model, remembered)


def function_scorer(function: Callable[..., Any], remembered: Callable[..., Remembered]) -> TextScorer | PairScorer:
    """A parameter gets a list, unless its name says that it takes one: `query`, `text`, `document`."""
    parameters = inspect.signature(function).parameters.values()
    names = [own.name for own in parameters if own.default is own.empty and own.kind <= own.POSITIONAL_OR_KEYWORD]
    if len(names) < 2:
        read = remembered((lambda texts: list(map(function, texts))) if ONE_TEXT.intersection(names) else function)
        return TextScorer(read, read)
    if names[0] != "query":
        return PairScorer(remembered(lambda pairs: function(*map(list, zip(*pairs, strict=True)))))
    if names[1] in ONE_TEXT:
        return PairScorer(remembered(lambda pairs: list(starmap(function, pairs))))

    def by_query(pairs: list[tuple[str, str]]) -> list[Any]:
        scores = {}
        for query in dict.fromkeys(query for query, _ in pairs):
            texts = [text for own, text in pairs if own == query]
            scores[query] = iter(read.one_each(function(query, texts), len(texts)))
        return [next(scores[query]) for query, _ in pairs]

    read = remembered(by_query)
    return PairScorer(read)
