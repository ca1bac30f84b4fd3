"""Whatever a model gives for a text, as a label and numbers, or as no answer."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...data.labels import label_name
from ...errors import UsageError, listed

BLANK, REFUSAL, ECHO, UNREADABLE = "blank", "a refusal", "a copy of the text", "unreadable"
REFUSING = re.compile(
    r"""\W* (no\ (answer|comment|response) | unknown | n/a | null | nan | error | time\ ?out
           | sorry | refus(al|ed?) | can(not|['’]t) | unable) \b
    | (?!\W*(yes|no)\b) .*? \b (as\ an\ ai | (i|we)\b .{0,12} (can\ ?not | (can|won)['’]t | will\ not | (un|not\ )able
                                                              | decline | sorry | apologi))""",
    re.IGNORECASE | re.VERBOSE,
)
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
SHORTEST_ECHO = 20  # characters
MOST_LABEL_NUMBERS = 20  # more whole numbers than this are scores


class Answers(NamedTuple):
    """A row for each case. `gaps` says why one is no answer, and is empty for the others. Its numbers are then NaN."""

    labels: list[str]
    numbers: np.ndarray
    gaps: list[str]

    @classmethod
    def of_scores(cls, scores: np.ndarray) -> "Answers":
        return cls([""] * len(scores), scores[:, None], np.where(np.isnan(scores), BLANK, "").tolist())

    @property
    def answered(self) -> np.ndarray:
        return np.array([not gap for gap in self.gaps], bool)


class Answer(NamedTuple):
    """`names` are those of the numbers, where they have any."""

    label: str = ""
    numbers: Any = ()
    names: tuple[str, ...] = ()
    gap: str = ""

    @property
    def shape(self) -> tuple[bool, int, frozenset[str]]:
        return bool(self.label), len(self.numbers), frozenset(self.names)


@lru_cache(4096)
def answer_in_words(words: str) -> Answer:
    words = label_name(words)
    if number := NUMBER.fullmatch(words):
        return Answer(numbers=(float(words) if number[1] else int(words),))
    return Answer(gap=REFUSAL) if REFUSING.match(words) else Answer(words, gap="" if words else BLANK)


def without_torch(output: Any) -> Any:
    """A tensor becomes an array, and anything else stays."""
    if not hasattr(output, "detach"):
        return output
    tensor = output.detach().cpu().to_dense()
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy()


def answer_in(output: Any, text: str = "") -> Answer:
    if isinstance(output, Answer):
        return output
    if isinstance(output, str):
        is_echo = len(text) >= SHORTEST_ECHO and output.strip() == text.strip()
        return Answer(gap=ECHO) if is_echo else answer_in_words(output)
    if isinstance(output, int | float | np.number | np.bool_):
        return Answer(numbers=(output,)) if math.isfinite(output) else Answer(gap=BLANK)
    if isinstance(output, Mapping):
        return answer_in_fields(output)
    if hasattr(output, "detach"):
        output = output.detach().cpu().float().numpy()
    if not np.iterable(output):
        return answer_in(output.item() if hasattr(output, "item") else label_name(output))
    if len(output := output if isinstance(output, np.ndarray) else list(output)) < 2:
        return answer_in(output[0], text) if len(output) else Answer(gap=BLANK)
    try:
        if isinstance(output[0], Mapping):  # a pipeline's scores, by label
            return answer_in_fields({entry["label"]: entry["score"] for entry in output})
        numbers = np.asarray(output, getattr(output, "dtype", float))
        return Answer(numbers=numbers) if numbers.ndim == 1 and np.isfinite(numbers).all() else Answer(gap=UNREADABLE)
    except (KeyError, TypeError, ValueError):
        return Answer(gap=UNREADABLE)


def answer_in_fields(fields: Mapping[Any, Any]) -> Answer:
    """The field `label`, or the only one with words in it, is the decision."""
    parts = {str(key): answer_in(value) for key, value in fields.items()}
    worded = ["label"] if "label" in parts else [key for key, part in parts.items() if part.label]
    if len(worded) > 1:
        raise UsageError(f"An answer has words in {listed(worded)}. Call the one that is the decision `label`.")
    numbers = {key: part.numbers[0] for key, part in parts.items() if len(part.numbers) == 1 and key not in worded}
    label = parts[worded[0]] if worded else Answer()
    if label.gap or not (worded or numbers):
        return Answer(gap=label.gap or BLANK)
    return Answer(label_name(fields.get(worded[0])) if worded else "", tuple(numbers.values()), tuple(numbers))


def scores_in(outputs: Sequence[Any], name: str) -> np.ndarray:
    """One for each query and text, or NaN where the model gave none."""
    try:
        scores = np.asarray(outputs, float)
    except (TypeError, ValueError):
        answers = map(answer_in, outputs)
        scores = np.array([answer.numbers[0] if len(answer.numbers) == 1 else np.nan for answer in answers], float)
    if scores.size != len(outputs):
        raise UsageError(f"{name} must give one score for each query and the text at the same place.")
    return np.where(np.isfinite(scores), scores, np.nan).reshape(-1)


class NoAnswers(UsageError):
    pass


def no_answers(name: str) -> NoAnswers:
    return NoAnswers(
        f"{name} gave no answer that can be judged: only blanks, refusals, or numbers that are not finite, such as "
        "NaN. It must give each text a label, a score, probabilities or a vector, and with a query a score."
    )


def no_replies(name: str, answers: Sequence[Answer]) -> NoAnswers:
    gaps = ", ".join(f"{count:,} {gap}" for gap, count in Counter(answer.gap for answer in answers).most_common())
    return NoAnswers(
        f"{name} gave none of the answers for any text: {gaps}. Say in --ask how it should answer, and give those "
        "words as --answers."
    )


def label_key(label: str) -> str:
    """ "yes", "Yes" and "Yes." are one label."""
    return label.casefold().rstrip(".!") or label


class AnswerFormat:
    """The shape of most of a model's answers. One of another shape is no answer."""

    def __init__(self, outputs: Sequence[Any], texts: Sequence[str], name: str) -> None:
        given = list(map(answer_in, outputs, texts))
        if not (answers := [answer for answer in given if not answer.gap]):
            raise no_replies(name, given) if isinstance(outputs[0], Answer) else no_answers(name)
        self.shape = Counter(answer.shape for answer in answers).most_common(1)[0][0]
        self.has_label, self.width, _ = self.shape
        if any(
            answer.names and answer.shape[:2] == self.shape[:2] and answer.shape != self.shape for answer in answers
        ):
            raise UsageError(f"{name} scores other labels for each text. Give every label's score, as top_k=None does.")
        usual = [answer for answer in answers if answer.shape == self.shape]
        self.names = usual[0].names
        firsts = [answer.numbers[0] for answer in usual if self.width == 1 and not self.has_label]
        are_whole = bool(firsts) and all(isinstance(number, int | np.integer | np.bool_) for number in firsts)
        #: Whether its one number may be a label's, or a rating.
        self.has_numbered_labels = are_whole and len(set(firsts)) <= MOST_LABEL_NUMBERS
        self.spellings: dict[str, str] = {}

    def read(self, outputs: Sequence[Any], texts: Sequence[str]) -> Answers:
        labels, gaps = [""] * len(outputs), [""] * len(outputs)
        numbers = np.full((len(outputs), self.width), np.nan, np.float32 if self.width > 100 else float)
        for row, answer in enumerate(map(answer_in, outputs, texts)):
            if not self.width and len(answer.numbers) == 1:  # such as "1" among labels in words
                answer = Answer(answer.label or label_name(answer.numbers[0]))
            if answer.gap or answer.shape != self.shape:
                gaps[row] = answer.gap or UNREADABLE
                continue
            if label := label_name(answer.numbers[0]) if self.has_numbered_labels else answer.label:
                labels[row] = self.spellings.setdefault(label_key(label), label)
            if answer.names != self.names:
                numbers[row] = [answer.numbers[answer.names.index(name)] for name in self.names]
            elif self.width:
                numbers[row] = answer.numbers
        return Answers(labels, numbers, gaps)
