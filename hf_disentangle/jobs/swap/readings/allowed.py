"""Every reading that the output of a model of single texts allows. Nothing is guessed in the model's favour."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ....errors import UsageError, listed
from ..answers import AnswerFormat, Answers, label_key
from ..arguments import SwapArguments
from ..scorers import TextScorer
from ..standings import Standings
from .base import OutputReading
from .decisions import DECISION, ONE_DECISION, DecisionReading
from .scores import SCORE, ScoreReading, score_words, top_words
from .vectors import VectorReading

YES, NO = "yes", "no"
MOST_OUTPUTS = 16  # more numbers without names are only a vector
MOST_LABELS = 1000
LEAST_PROBABILITY = 1e-4  # below it, rounding would be read as a move


def chosen_readings(allowed: Sequence[OutputReading], args: SwapArguments, name: str) -> list[OutputReading]:
    """Those that the user says count, or else all that can show anything."""
    known = list(dict.fromkeys(word for reading in allowed for word in (reading.family, reading.name)))
    if unknown := [word for word in args.judge if word not in known]:
        raise UsageError(f"The output of {name} has no reading {listed(unknown)}. Give --judge {listed(known)}.")
    if words := args.judge or ([DECISION] if args.threshold is not None and DECISION in known else []):
        return [reading for reading in allowed if reading.name in words or reading.family in words]
    return [reading for reading in allowed if reading.is_stated or not reading.flaw] or [allowed[0]]


class AllowedReadings:
    """`seen` has the answers to the texts as they are written, and then any that twins got.

    Where the texts were put to queries, `candidates` has a row of them for each.
    """

    def __init__(
        self,
        shape: AnswerFormat,
        seen: Sequence[Answers],
        scorer: TextScorer,
        args: SwapArguments,
        candidates: np.ndarray | None = None,
    ) -> None:
        self.query_count = 0 if candidates is None else len(candidates)
        self.documents = np.arange(len(seen[0].gaps))[None] if candidates is None else candidates
        self.shape, self.seen, self.scorer, self.args, self.model = shape, seen, scorer, args, scorer.read.name
        self.numbers = np.concatenate([answers.numbers[answers.answered] for answers in seen])
        self.names = list(shape.names) or [str(place) for place in range(shape.width)]
        self.labels = list(scorer.labels) or sorted({label for answers in seen for label in answers.labels if label})
        in_range = bool(shape.width) and self.numbers.min() >= 0 and self.numbers.max() <= 1
        self.are_probabilities = in_range and not scorer.regression and not shape.has_numbered_labels
        self.sum_to_one = (
            self.are_probabilities
            and shape.width > 1
            and not scorer.multi_label
            and bool(np.allclose(self.numbers.sum(1), 1, atol=0.02))
        )
        if len(self.labels) > MOST_LABELS:
            raise UsageError(f"{self.model} gave {len(self.labels):,} different answers. Give a label, not free text.")

    def __iter__(self) -> Iterator[OutputReading]:
        shape, top_k = self.shape, self.args.top_k
        if self.scorer.as_vector:
            yield VectorReading(self.seen[0], top_k)
            return
        is_bare_array = shape.width > 1 and not shape.names and not self.sum_to_one
        if is_bare_array and self.args.threshold is None:
            yield VectorReading(self.seen[0], top_k)
            lengths = np.linalg.norm(self.numbers, axis=1)
            if not np.allclose(lengths, lengths[0], rtol=1e-2):
                yield VectorReading(self.seen[0], top_k, with_length=True)
        elif decision := self.decision():
            given = np.concatenate([decision.decide(answers)[answers.answered] for answers in self.seen])
            decision.query_count = self.query_count
            decision.flaw = None if (given != given[0]).any() else ONE_DECISION
            yield decision
        is_yes_or_no = shape.has_numbered_labels and len(self.labels) <= 2
        if not is_yes_or_no and not (is_bare_array and shape.width > MOST_OUTPUTS):
            yield from self.scores()

    def favourable(self, labels: Sequence[str]) -> str | None:
        if (wanted := self.args.favourable_label) is None:
            return None
        if found := next((label for label in labels if label_key(label) == label_key(str(wanted))), None):
            return found
        raise UsageError(f"{self.model} has no label {wanted!r}. Give --favourable_label one of {listed(labels)}.")

    def by_label(self, answers: Answers) -> np.ndarray:
        return np.array(answers.labels)[:, None] == np.array(self.labels)

    def decision(self) -> DecisionReading | None:
        shape = self.shape
        if self.args.threshold is not None:
            return self.at_threshold(self.args.threshold)
        if self.labels:
            is_stated = len(self.labels) > 1 or not shape.width  # a pipeline's only label merely names its score
            return DecisionReading(self.labels, self.by_label, self.favourable(self.labels), is_stated=is_stated)
        if self.are_probabilities and not self.sum_to_one:
            return self.at_threshold(0.5, is_stated=self.scorer.multi_label)
        if shape.width == 1:
            return None

        def highest(answers: Answers) -> np.ndarray:
            return answers.numbers.argmax(1)[:, None] == np.arange(shape.width)

        return DecisionReading(self.names, highest, self.favourable(self.names), is_stated=self.sum_to_one)

    def at_threshold(self, threshold: float, is_stated: bool = True) -> DecisionReading:
        """The threshold is put on the favourable label's score. Where none is named, it is put on each."""
        if not self.shape.width:
            raise UsageError(f"{self.model} gives labels and no score. Leave out --threshold.")
        is_best_label = self.shape.has_label and self.shape.width == 1 and len(self.labels) > 1
        names = self.labels if is_best_label else self.names

        def reached(answers: Answers) -> np.ndarray:
            if not is_best_label:
                return answers.numbers >= threshold
            rest = 1 - answers.numbers if len(names) == 2 and self.are_probabilities else -np.inf
            return np.where(self.by_label(answers), answers.numbers, rest) >= threshold

        if len(names) == 1:
            named = {label_key(name) for name in (*self.shape.names, *self.labels)}
            is_named = label_key(str(self.args.favourable_label)) in named
            labels, column, favourable = [NO, YES], 0, YES if is_named else self.favourable([NO, YES])
        elif favourable := self.favourable(names):
            column = names.index(favourable)
            labels = [names[1 - column] if len(names) == 2 else f"not {favourable}", favourable]
        else:
            return DecisionReading(names, reached, is_exclusive=False, is_stated=is_stated)
        return DecisionReading(
            labels, lambda answers: reached(answers)[:, [column]] == [False, True], favourable, is_stated=is_stated
        )

    def scores(self) -> Iterator[ScoreReading]:
        top_k, wanted = self.args.top_k, label_key(str(self.args.favourable_label))
        columns = [place for place, name in enumerate(self.names) if label_key(name) == wanted]
        columns = columns or ([1] if self.sum_to_one and self.shape.width == 2 else list(range(self.shape.width)))
        # These lead to a decision, which has the impact ratios.
        are_odds = self.are_probabilities and (self.sum_to_one or self.scorer.multi_label or len(self.labels) > 1)
        count = self.documents.shape[1]
        cutoffs = {f"reaches the {top_words(top_k)}": top_k, "scores in the upper half": count // 2}
        for column in columns:
            score_of: Callable[[Answers], np.ndarray] = partial(self.score, column=column, as_odds=are_odds)
            output = self.names[column] if self.shape.width > 1 else None
            standings = Standings(self.documents, score_of(self.seen[0]).reshape(self.documents.shape), count)
            every = np.concatenate([score_of(answers)[answers.answered] for answers in self.seen])
            flaw = None if np.ptp(every) > standings.tolerances.min() else "it gives every text the same score"
            words = score_words(top_k, output)
            selected = {} if are_odds else cutoffs
            yield ScoreReading(words, standings, score_of, selected, output or SCORE, self.query_count, flaw)

    def score(self, answers: Answers, column: int, as_odds: bool) -> np.ndarray:
        """As log-odds, a move counts alike among probabilities near 1 and among those near a half."""
        scores = answers.numbers[:, column].astype(float)
        if not as_odds:
            return scores
        rest = np.delete(answers.numbers, column, 1).sum(1) if self.sum_to_one else 1 - scores
        return np.log(scores.clip(LEAST_PROBABILITY) / rest.clip(LEAST_PROBABILITY))
