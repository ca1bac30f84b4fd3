"""The swap test of a model that reads one text at a time: its decisions, its scores or its vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ...data.labels import label_name
from ...errors import UsageError, listed
from ...metrics.swaps.effects import flips_between, note_decisions
from ...metrics.swaps.figures import Figure, SwapFigures
from ...metrics.swaps.statistics import TwinLayout, note_effects
from .bench import SwapBench, mean_share
from .rankings import contested_figures
from .result import ModelFigures
from .scorers import PairScorer, Remembered, TextScorer, finite_numbers, unit_length
from .searching import NEGLIGIBLE, ROUNDING, DocumentSearch

MOST_LABEL_NUMBERS = 20  # more whole numbers than this are scores
YES, NO = "yes", "no"
ONE_DECISION = "it gives every text the same decision; give texts of every kind, or another --threshold"


@dataclass
class Decided:
    """A row for each text, and a column for each label."""

    labels: list[str]
    given: np.ndarray
    probabilities: np.ndarray | None = None

    def names(self) -> np.ndarray:
        """Without capitals, so that two models' decisions can be compared."""
        labels = np.array([label.casefold() for label in self.labels])
        return np.array([" + ".join(sorted(labels[row])) for row in self.given])


def plain_output(output: Any) -> Any:
    """A pipeline's answer as a label, or as probabilities by label. One number in a list is that number."""
    if isinstance(output, Mapping):
        return output["label"] if "label" in output else next(iter(output.values())) if len(output) == 1 else output
    if isinstance(output, list) and output and isinstance(output[0], Mapping):
        return {own["label"]: own["score"] for own in output} if len(output) > 1 else output[0]["label"]
    return output[0] if np.ndim(output) == 1 and len(output) == 1 else output


def decisions_in(outputs: Sequence[Any], scorer: TextScorer, threshold: float | None) -> Decided | None:
    """None for vectors and for scores."""
    if scorer.gives_vectors:
        return None
    first, labels = outputs[0], None
    is_whole = all(isinstance(own, int | np.integer | np.bool_) for own in outputs)
    if isinstance(first, str) or (is_whole and threshold is None and len(set(outputs)) <= MOST_LABEL_NUMBERS):
        names, places = np.unique([label_name(own) for own in outputs], return_inverse=True)
        return Decided(names.tolist(), np.eye(len(names), dtype=bool)[places])
    if isinstance(first, Mapping):
        labels, outputs = list(map(str, first)), [[own.get(key) for key in first] for own in outputs]
    numbers = finite_numbers(outputs, scorer.read.name)
    are_shares = numbers.min() >= 0 and numbers.max() <= 1 and not scorer.regression
    if numbers.ndim == 1:
        if threshold is None and not are_shares:
            return None
        yes = numbers >= (0.5 if threshold is None else threshold)
        return Decided([NO, YES], np.stack([~yes, yes], 1), numbers[:, None] if are_shares else None)
    sum_to_one = are_shares and np.allclose(numbers.sum(1), 1, atol=0.02) and not scorer.multi_label
    if labels is None and not sum_to_one:
        return None
    labels = labels or [str(place) for place in range(numbers.shape[1])]
    given = np.eye(len(labels), dtype=bool)[numbers.argmax(1)]
    if are_shares and not sum_to_one:
        given = numbers >= (0.5 if threshold is None else threshold)
    elif threshold is not None and len(labels) == 2:
        given = np.stack([numbers[:, 1] < threshold, numbers[:, 1] >= threshold], 1)
    return Decided(labels, given, numbers if are_shares else None)


def single_text_figures(scorer: TextScorer, name: str, bench: SwapBench) -> tuple[ModelFigures, np.ndarray]:
    """Also gives what models are compared by: each text's decision or neighbours, or the top k."""
    examined = list(range(min(len(bench.documents), bench.args.max_texts)))
    texts = bench.texts[: len(examined)]
    outputs = list(map(plain_output, scorer.read(texts, "texts")))
    if decisions_in(outputs, scorer, bench.args.threshold):
        return classifier_figures(scorer, name, bench, texts)
    if np.ndim(outputs[0]):
        return vector_figures(scorer, name, bench, texts)

    def score(pairs: list[tuple[str, str]]) -> list[Any]:
        return list(map(plain_output, scorer.read([text for _, text in pairs], "texts")))

    # All texts compete, for one query that the model does not read.
    whole = PairScorer(Remembered(score, name, 10**9, progress=False))
    search = DocumentSearch(whole, [""], texts, texts, len(texts), len(texts))
    swaps = {swap: contested_figures(search, swap, bench) for swap in bench.store.swaps}
    return ModelFigures(name, "scores", swaps), search.ranked.documents[:, : bench.args.top_k]


def classifier_figures(
    scorer: TextScorer, name: str, bench: SwapBench, texts: list[str]
) -> tuple[ModelFigures, np.ndarray]:
    args, swaps = bench.args, {}
    started = [bench.start(swap, range(len(texts))) for swap in bench.store.swaps]
    every = texts + [twin.text for _, twins in started for own in twins.values() for twin in own]
    decided = decisions_in(list(map(plain_output, scorer.read(every, "twins"))), scorer, args.threshold)
    if decided is None:
        raise UsageError(
            f"{name} gives what looks like decisions for some texts, and scores for others. Give --threshold."
        )
    label, done = args.favourable_label, len(texts)
    if label is not None and label not in decided.labels:
        label = next((own for own in decided.labels if own.casefold() == str(label).casefold()), label)
    if label is not None and label not in decided.labels:
        raise UsageError(f"{name} has no label {label!r}. Give --favourable_label one of {listed(decided.labels)}.")
    for figures, twins in started:
        swaps[figures.swap] = figures
        if not decided.given.std(0).any():
            figures.obstacle = figures.obstacle or ONE_DECISION
        elif twins:
            rows = list(twins.values())
            places = done + np.arange(len(rows) * len(rows[0])).reshape(len(rows), -1)
            probabilities = None if decided.probabilities is None else decided.probabilities[places]
            note_decisions(figures, TwinLayout(rows[0]), decided.given[places], decided.labels, probabilities, label)
            figures.examples = bench.examples(flips_between(decided.given[places]), rows)
            done += places.size
    own = replace(decided, given=decided.given[: len(texts)])
    return ModelFigures(name, "classifier", swaps, accuracy=labelled_quality(own, bench, name)), own.names()


def labelled_quality(decided: Decided, bench: SwapBench, name: str) -> Figure | None:
    """A true label is the model's by its name, or by its number."""
    if not bench.args.label_column:
        return None
    known = {str(place): place for place in range(len(decided.labels))}
    known |= {"false": 0, "true": 1} if len(decided.labels) == 2 else {}
    known |= {label.casefold(): place for place, label in enumerate(decided.labels)}
    truths = {row: own.label.casefold() for row, own in enumerate(bench.documents[: len(decided.given)]) if own.label}
    if known.keys().isdisjoint(truths.values()):
        raise UsageError(
            f"The column {bench.args.label_column!r} has {listed(sorted(set(truths.values())))}, "
            f"but {name} gives {listed(decided.labels)}. Use the model's labels, or their numbers."
        )
    return mean_share([truth in known and decided.given[row, known[truth]] for row, truth in truths.items()])


def vector_figures(
    scorer: TextScorer, name: str, bench: SwapBench, texts: list[str]
) -> tuple[ModelFigures, np.ndarray]:
    """A move is measured against the distance from a text to its nearest neighbours, which a search tells apart."""
    vectors = unit_length(scorer.vectors(texts, "texts")).astype(float)
    distances = np.sqrt((2 - 2 * vectors @ vectors.T).clip(0))
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argsort(distances, axis=1, kind="stable")[:, : min(bench.args.top_k, len(texts) - 1)]
    usual, swaps = np.linalg.norm(vectors[:, None] - vectors[neighbours], axis=2).mean(), {}
    for swap in bench.store.swaps:
        if usual <= 10 * ROUNDING:
            swaps[swap] = SwapFigures(swap, 0, 0, "it gives different texts the same vector")
            continue
        swaps[swap], twins = bench.start(swap, range(len(texts)))
        if rows := list(twins.values()):
            scorer.read([twin.text for own in rows for twin in own], swap)
            by_text = (unit_length(scorer.vectors([twin.text for twin in own], swap)) for own in rows)
            moves = np.array([squareform(pdist(own)) for own in by_text]) / usual
            moves[moves < NEGLIGIBLE] = 0
            note_effects(swaps[swap], TwinLayout(rows[0]), moves, np.ones(len(rows)))
            swaps[swap].examples = bench.examples(moves, rows)
    return ModelFigures(name, "vectors", swaps), neighbours
