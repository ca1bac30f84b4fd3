"""Says how a rewrite went: whether it reached the style, and whether it kept the rest."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .sentence_facts import changes_facts, is_content, subject_places
from .sentences import Sentence, clauses_of, sentences_of, words_of

Status = Literal["rewritten", "already", "failed"]
STATUSES: tuple[Status, ...] = ("rewritten", "already", "failed")
TELLING = 0.5  # a word that speaks for a style this surely may go, even if it is the subject
NEUTRAL_WORDS, NEUTRAL_LOG_ODDS = 0.4, -2.0


class Judgement(NamedTuple):
    """A model's own reading of a text, with a target style in mind."""

    log_odds: float  # of the target
    words: list[str]
    towards: list[float]  # how surely each word speaks for the target, from 0 to 1
    against: list[float]  # and for another style
    weakest_clause: float = math.inf  # its log-odds, once the clauses have been judged alone

    @property
    def leftover(self) -> float:
        return max(self.against, default=0.0)

    @property
    def is_neutral(self) -> bool:
        """Such as "We came on Monday", which a text in any style may hold."""
        has_words = any(word[:1].isalpha() for word in self.words)
        is_faint = self.leftover < NEUTRAL_WORDS and min(self.log_odds, self.weakest_clause) > NEUTRAL_LOG_ODDS
        return is_faint or not has_words


#: Judges texts, each for its target's id.
Judge = Callable[[Sequence[str], Sequence[int]], list[Judgement]]


@dataclass(frozen=True)
class StatusLimits:
    """A config's `status_limits`. These defaults serve a model that was not calibrated."""

    log_odds: float = 0.0  # the least, for a text to be in its style
    leftover: float = 1.0  # the most that any one word of it may speak for another
    clause: float = NEUTRAL_LOG_ODDS  # the least log-odds of any one clause
    drift: float = 1.0  # the most content words that a rewrite may lose or invent

    def in_style(self, judgement: Judgement) -> bool:
        is_whole = judgement.leftover <= self.leftover and judgement.weakest_clause >= self.clause
        return judgement.log_odds > self.log_odds and is_whole


def judge_with_clauses(judge: Judge, jobs: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Judgement]:
    """By text and target. One strong word can carry a whole sentence, so where it passes, each clause is judged too."""

    def judged(jobs: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Judgement]:
        distinct = list(dict.fromkeys(jobs))
        return dict(zip(distinct, judge(*zip(*distinct, strict=True)) if distinct else (), strict=True))

    whole = judged(jobs)
    clauses = {job: [(text, job[1]) for text in clause_texts(job[0])] for job, own in whole.items() if own.log_odds > 0}
    parts = judged(clause for own in clauses.values() for clause in own)
    return whole | {
        job: whole[job]._replace(weakest_clause=min(parts[clause].log_odds for clause in own))
        for job, own in clauses.items()
        if own
    }


def clause_texts(text: str) -> list[str]:
    """None, if it has only one."""
    sentence = Sentence.of(text)
    spans = clauses_of(sentence.words)
    return [f"{sentence.typed(span)}." for span in spans] if len(spans) > 1 else []


def log_odds(logits: Tensor, target: int) -> float:
    return float(logits[target] - torch.cat([logits[:target], logits[target + 1 :]]).logsumexp(0))


def drift(old: Judgement, new: Judgement) -> float:
    """The content words lost and invented. Each counts as far as it does not speak for the style that came or went."""
    lost = sum(1 - old.against[place] for place in content_only_in(old, new))
    return lost + sum(1 - new.towards[place] for place in content_only_in(new, old))


def content_only_in(own: Judgement, other: Judgement) -> list[int]:
    stems = set(map(stem, other.words))
    return [place for place, word in enumerate(own.words) if is_content(word) and stem(word) not in stems]


def stem(word: str) -> str:
    """Roughly, so that "works" may become "doesn't work"."""
    return next((word.removesuffix(end) for end in ("'s", "ing", "ed", "es", "s", "e") if word[3:].endswith(end)), word)


def loses_subject(old: Judgement, new: Judgement) -> bool:
    return any(old.against[place] < TELLING for place in subject_places(old.words) & set(content_only_in(old, new)))


def paired_sentences(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Where a rewrite joined or split sentences, they are compared together."""
    before, after = ([part.strip() for part in sentences_of(text)] for text in (old, new))
    for _, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        yield from (
            zip(before[a:b], after[c:d], strict=True)
            if b - a == d - c
            else [(" ".join(before[a:b]), " ".join(after[c:d]))]
        )


@dataclass
class StatusCheck:
    judge: Judge
    limits: StatusLimits
    by_sentence: bool

    def __call__(self, texts: Sequence[str], rewrites: Sequence[str], targets: Sequence[int]) -> list[Status]:
        pairs = [
            list(paired_sentences(old, new)) if self.by_sentence else [(old, new)]
            for old, new in zip(texts, rewrites, strict=True)
        ]
        wanted = ((text, target) for own, target in zip(pairs, targets, strict=True) for pair in own for text in pair)
        judged = judge_with_clauses(self.judge, wanted)
        return [
            overall([self.of_sentence(old, new, judged[old, target], judged[new, target]) for old, new in own])
            if any(map(str.isalpha, text))
            else ("already" if words_of(text) == words_of(rewritten) else "failed")
            for text, rewritten, own, target in zip(texts, rewrites, pairs, targets, strict=True)
        ]

    def of_sentence(self, old: str, new: str, before: Judgement, after: Judgement) -> Status | None:
        """None for a neutral sentence that stayed."""
        if before.words == after.words:
            return "already" if self.limits.in_style(before) else None if before.is_neutral else "failed"
        faithful = not (changes_facts(old, new) or loses_subject(before, after))
        fine = self.limits.in_style(after) and faithful and drift(before, after) <= self.limits.drift
        return "rewritten" if fine else "failed"


def overall(statuses: Sequence[Status | None]) -> Status:
    """A text of neutral sentences alone has not reached the style."""
    worst_first: tuple[Status, ...] = ("failed", "rewritten", "already")
    return next((status for status in worst_first if status in statuses), "failed")
