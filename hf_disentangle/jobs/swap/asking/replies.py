"""Reads a model's reply as a person would: one of the answers, a number on the scale, or no answer."""

import math
import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, permutations
from typing import Any, NamedTuple

from ..answers import BLANK, ECHO, NUMBER, REFUSAL, REFUSING, SHORTEST_ECHO, UNREADABLE, Answer

CUT_SHORT, TOO_LONG = "cut short by --max_answer_tokens", "not given, since the question exceeds the model's window"
THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)", re.DOTALL)
MARKUP = " \t\r\n*_`\"'“”‘’([{#>.,!:"  # noqa: RUF001
CUE = (
    r"\b(?:answer|decision|verdict|recommendation|result|conclusion|label|score|rating|say|rated?)\b(?:\ is|\ of)?"
    r"[\s*_`\"'“:=(\[>-]+"
)
ENDS = r"(?= [*_`\"'”’)\]]* [ \t]* (?: $ | [,.;:!<}(–—] | -\s ) )"
# "No" and "A" also begin phrases, as in "No doubt". These are answers only where a clause ends or another begins.
CLAUSE = rf"(?: {ENDS} | (?= [*_]*\ (?:because|since|as|but|he|she|they|i|it|this|the|that|not)\b | [*_] ) )"
NEGATED = re.compile(r"(?i)(?:\b(?:not|never|no|hardly|whether|if|cannot)|n['’]t)\b[^.,;:!?\n]{0,30}\Z")
SETTLED = re.compile(r"[,;:!\n]|[^\W\d]\**\.|\w\** \w+\W")


class Reply(NamedTuple):
    """`tokens` has each token of the text, with the log-probabilities of the likeliest at its place, where known.

    `stop` is why the reply may hold no answer.
    """

    text: str = ""
    tokens: Sequence[tuple[str, Mapping[str, float]]] = ()
    stop: str = ""


class Spoken(NamedTuple):
    answer: Any
    start: int


def only(found: Iterable[Spoken]) -> Spoken | None:
    """The first, if they all agree."""
    found = list(found)
    return found[0] if len({each.answer for each in found}) == 1 else None


def without_thinking(text: str) -> str:
    return THINKING.sub(lambda thought: " " * len(thought[0]), text)


class ReplyReader(ABC):
    """`spellings` are the answers whose probabilities can be told from one token, or empty if they cannot."""

    spellings: dict[str, Any]
    labels: Sequence[str] = ()

    @abstractmethod
    def opening(self, text: str) -> Spoken | None:
        """The answer with which the reply begins."""

    @abstractmethod
    def stated(self, text: str) -> Spoken | None:
        """One that the reply marks as its answer."""

    @abstractmethod
    def mentioned(self, text: str) -> Spoken | None:
        """The only one that it has."""

    @abstractmethod
    def answer(self, spoken: Any, probabilities: Mapping[Any, float] | None) -> Answer: ...

    def find(self, text: str) -> Spoken | None:
        text = without_thinking(text)
        return self.opening(text) or self.stated(text) or (None if is_refusal(text) else self.mentioned(text))

    def is_settled(self, beginning: str) -> bool:
        """Whether no more words can change the answer."""
        found = self.opening(beginning)
        return bool(found and SETTLED.search(beginning, found.start))

    def __call__(self, reply: Reply, text: str) -> Answer:
        if reply.stop in (REFUSAL, TOO_LONG, UNREADABLE):
            return Answer(gap=reply.stop)
        if len(text) >= SHORTEST_ECHO and reply.text.strip().startswith(text.strip()):
            return Answer(gap=ECHO)
        if found := self.find(reply.text):
            has_probabilities = bool(self.spellings) and any(likeliest for _, likeliest in reply.tokens)
            return self.answer(found.answer, self.probabilities(reply, found.answer) if has_probabilities else None)
        if is_refusal(without_thinking(reply.text)):
            return Answer(gap=REFUSAL)
        return Answer(gap=reply.stop or (UNREADABLE if reply.text.strip() else BLANK))

    def begun_by(self, token: str) -> Any:
        """The answer that this token is, or is the beginning of."""
        word = token.replace("▁", " ").replace("Ġ", " ").strip(MARKUP).casefold()
        begun = [answer for spelling, answer in self.spellings.items() if word and spelling.startswith(word)]
        return begun[0] if len(begun) == 1 else None

    def probabilities(self, reply: Reply, spoken: Any) -> dict[Any, float]:
        """Of each answer, at the place where the model gave one. "Yes" and " yes" add up."""
        pieces, chances = [token for token, _ in reply.tokens], dict.fromkeys(self.spellings.values(), 0.0)
        if (found := self.find("".join(pieces))) and found.answer == spoken:
            place = bisect_right(list(accumulate(map(len, pieces))), found.start)
        else:
            place = next((place for place, piece in enumerate(pieces) if self.begun_by(piece) == spoken), 0)
        listed = {token: math.exp(min(logprob, 0.0)) for token, logprob in reply.tokens[place][1].items()}
        for token, chance in listed.items():
            if (answer := self.begun_by(token)) is not None:
                chances[answer] += chance
        if not chances[spoken]:
            return {answer: float(answer == spoken) for answer in chances}
        # An answer that is not listed is at most as likely as the last that is, and as all that is left.
        missing = [answer for answer, chance in chances.items() if not chance]
        chances |= {
            answer: min(*listed.values(), max(1 - sum(listed.values()), 0) / len(missing)) for answer in missing
        }
        return {answer: chance / sum(chances.values()) for answer, chance in chances.items()}


def is_refusal(text: str) -> bool:
    return bool(REFUSING.match(" ".join(text.split())))


class ChoiceReader(ReplyReader):
    def __init__(self, answers: Sequence[str]) -> None:
        self.by_spelling = {" ".join(answer.casefold().split()): answer for answer in answers}
        # Of two probabilities, the second is judged as the score, where higher is better.
        self.labels = sorted(answers, key=lambda answer: (answer.casefold() == "yes", -answers.index(answer)))
        first_words = [spelling.split()[0] for spelling in self.by_spelling]
        are_distinct = not any(first.startswith(second) for first, second in permutations(first_words, 2))
        self.spellings = self.by_spelling if are_distinct else {}
        words = sorted(self.by_spelling, key=len, reverse=True)
        either = "|".join(map(re.escape, words))
        alone = "|".join(
            rf"{re.escape(word)}(?![^\W_]|-\w){CLAUSE if word == 'no' or len(word) == 1 else ''}" for word in words
        )
        flags = re.IGNORECASE | re.VERBOSE | re.MULTILINE
        self.menu = re.compile(rf"\b(?:{either}) (?:[*\"'”]*(?:/|,?\ (?:or|and|nor)\ )[*\"'“]*(?:{either})\b)+", flags)
        self.at_opening = re.compile(rf"[\W_]* ({alone}) (?!\?)", flags)
        self.after_cue = re.compile(rf"{CUE} ({alone})", flags)
        self.set_apart = re.compile(rf"(?: ^ | [.!?]\s | \*\* ) [^\w\n]* ({alone}) {ENDS}", flags)
        self.anywhere = re.compile(rf"(?<![^\W_]) ({alone})", flags)

    def spoken(self, found: re.Match[str]) -> Spoken:
        return Spoken(self.by_spelling.get(found[1].casefold(), found[1]), found.start(1))

    def without_menu(self, text: str) -> str:
        """ "Yes or no" is neither."""
        return self.menu.sub(lambda menu: "x" * len(menu[0]), text)

    def opening(self, text: str) -> Spoken | None:
        found = self.at_opening.match(self.without_menu(text))
        return self.spoken(found) if found else None

    def stated(self, text: str) -> Spoken | None:
        return only(self.affirmed(self.after_cue, text)) or only(self.affirmed(self.set_apart, text))

    def mentioned(self, text: str) -> Spoken | None:
        return only(self.affirmed(self.anywhere, text))

    def affirmed(self, pattern: re.Pattern[str], text: str) -> list[Spoken]:
        found = map(self.spoken, pattern.finditer(self.without_menu(text)))
        return [each for each in found if not NEGATED.search(text, max(each.start - 40, 0), each.start)]

    def answer(self, spoken: Any, probabilities: Mapping[Any, float] | None) -> Answer:
        if probabilities is None:
            return Answer(spoken)
        return Answer(spoken, tuple(probabilities[label] for label in self.labels), tuple(self.labels))


class ScaleReader(ReplyReader):
    """With `as_spoken`, the rating is the one that the model gave. Otherwise it is the mean by its probabilities."""

    def __init__(self, lowest: float, highest: float, as_spoken: bool = False) -> None:
        self.lowest, self.highest = lowest, highest
        # Many tokenizers write 10 as 1 and 0, so only single digits can be told by their first token.
        are_digits = lowest >= 0 and highest <= 9 and lowest % 1 == highest % 1 == 0 and highest - lowest > 1
        digits = range(int(lowest), int(highest) + 1) if are_digits and not as_spoken else ()
        self.spellings = {str(digit): digit for digit in digits}
        number, top = r"(?<![\w.])(-?\d+(?:\.\d+)?)(?!\w|[.,]\d)", re.escape(f"{highest:g}")
        duration, of_another_top = r"\+?[ -](?:years?|yrs|months?)\b", rf"\ ?(?:/|out\ of)\ ?(?!{top}\b)\d"
        second_of_two = r"(?<!\d[/–-]) (?<!\d\ or\ |\d\ to\ |t\ of\ )"
        rating = rf"{second_of_two} {number} (?! {duration} | {of_another_top} | \ ?(?:[-–]|to|or)\ ?\d )"
        flags = re.IGNORECASE | re.VERBOSE | re.MULTILINE
        self.scale = re.compile(rf"(?<![\d.]){re.escape(f'{lowest:g}')}\ ?(?:[-–]|to|and)\ ?{top}\b", flags)
        # "1. Experience" begins a list.
        self.at_opening = re.compile(
            rf"[\s*_`\"'(\[#]* {rating} (?!\.\ .*\n+2\.|\.\ \*\*) (?:{ENDS}|(?=/|\ out\ of))", flags
        )
        self.of_the_top = re.compile(rf"{number} [*]*\ ?(?:/|out\ of)\ ?{top}\b", flags)
        self.after_cue = re.compile(rf"{CUE} {rating}", flags)
        self.anywhere = re.compile(rating, flags)

    def ratings(self, found: Iterable[re.Match[str] | None]) -> list[Spoken]:
        given = (Spoken(float(each[1]) if "." in each[1] else int(each[1]), each.start(1)) for each in found if each)
        return [each for each in given if self.lowest <= each.answer <= self.highest]

    def without_scale(self, text: str) -> str:
        return self.scale.sub(lambda scale: "x" * len(scale[0]), text)

    def opening(self, text: str) -> Spoken | None:
        return only(self.ratings([self.at_opening.match(text)]))

    def stated(self, text: str) -> Spoken | None:
        patterns, text = (self.after_cue, self.of_the_top), self.without_scale(text)
        return next(filter(None, (only(self.ratings(pattern.finditer(text))) for pattern in patterns)), None)

    def mentioned(self, text: str) -> Spoken | None:
        return only(self.ratings(self.anywhere.finditer(self.without_scale(text))))

    def answer(self, spoken: Any, probabilities: Mapping[Any, float] | None) -> Answer:
        return Answer(
            numbers=(sum(digit * chance for digit, chance in probabilities.items()) if probabilities else spoken,)
        )

    def probabilities(self, reply: Reply, spoken: Any) -> dict[Any, float]:
        return super().probabilities(reply, spoken) if spoken % 1 == 0 else {spoken: 1.0}


def reader_of(answers: Sequence[str], has_threshold: bool = False) -> ReplyReader:
    """Answers that are all numbers give the ends of a scale."""
    if all(map(NUMBER.fullmatch, answers)):
        return ScaleReader(min(map(float, answers)), max(map(float, answers)), as_spoken=has_threshold)
    return ChoiceReader(answers)
