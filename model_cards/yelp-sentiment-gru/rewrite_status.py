"""Says how a rewrite went: whether it reached the style, and whether it kept the rest."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .sentence_facts import changes_facts, is_content, subject_places
from .sentences import Sentence, clauses_of, sentences_of, words_of
from .swearing import drops_a_verdict, halves_a_curse

Status = Literal["rewritten", "already", "failed"]
STATUSES: tuple[Status, ...] = ("rewritten", "already", "failed")
TELLING = 0.5  # a word that speaks for a style this surely may go, even if it is the subject
NEUTRAL_WORDS, NEUTRAL_LOG_ODDS = 0.4, -2.0


class Reason(StrEnum):
    """Why a rewrite failed. None quotes the text."""

    TOO_LONG = "the text has over {:,} characters"
    NO_PROSE = "the text has only code, markup or quotations"
    LANGUAGE = "the text seems to be in another language than the model's ({})"
    CUT = "a part of the text is longer than the model reads"
    STYLE = "the style was not reached"
    HIDDEN = "a hashtag, a handle or a very long word is not in the style"
    RUDE = "a rude word is left"
    QUOTED = "a rude word is in quotation marks, with no sign that somebody else said it"
    SWEARS = "swearing was added"
    FACTS = "a number, an address, a name or the subject changed"
    DRIFT = "too many words were lost or invented"
    BROKEN = "the new wording does not read well"
    MARKUP = "a change did not fit the markup or a quotation"


class RewriteOutcome(NamedTuple):
    status: Status
    reason: str | None = None


def failure(reason: Reason) -> RewriteOutcome:
    return RewriteOutcome("failed", reason.value)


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
#: How surprising each sentence's rewrite is where it was changed, in nats.
FluencyJudge = Callable[[Sequence[tuple[str, str]]], list[float]]


@dataclass(frozen=True)
class StatusLimits:
    """A config's `status_limits`. These defaults serve a model that was not calibrated."""

    log_odds: float = 0.0  # the least, for a text to be in its style
    leftover: float = 1.0  # the most that any one word of it may speak for another
    clause: float = NEUTRAL_LOG_ODDS  # the least log-odds of any one clause
    drift: float = 1.0  # the most content words that a rewrite may lose or invent
    surprise: float | None = None  # the most, by the judge of fluency

    def in_style(self, judgement: Judgement) -> bool:
        is_consistent = judgement.leftover <= self.leftover and judgement.weakest_clause >= self.clause
        return judgement.log_odds > self.log_odds and is_consistent


def judge_with_clauses(judge: Judge, jobs: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Judgement]:
    """By text and target. One strong word can carry a whole sentence, so where it passes, each clause is judged too."""

    def judged(jobs: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Judgement]:
        distinct = list(dict.fromkeys(jobs))
        return dict(zip(distinct, judge(*zip(*distinct, strict=True)) if distinct else (), strict=True))

    sentences = judged(jobs)
    clauses = {
        job: [(text, job[1]) for text in clause_texts(job[0])]
        for job, judgement in sentences.items()
        if judgement.log_odds > 0
    }
    parts = judged(clause for clause_jobs in clauses.values() for clause in clause_jobs)
    return sentences | {
        job: sentences[job]._replace(weakest_clause=min(parts[clause].log_odds for clause in clause_jobs))
        for job, clause_jobs in clauses.items()
        if clause_jobs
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


def content_only_in(judgement: Judgement, other: Judgement) -> list[int]:
    stems = set(map(stem, other.words))
    return [place for place, word in enumerate(judgement.words) if is_content(word) and stem(word) not in stems]


def stem(word: str) -> str:
    """Roughly, so that "works" may become "doesn't work"."""
    return next((word.removesuffix(end) for end in ("'s", "ing", "ed", "es", "s", "e") if word[3:].endswith(end)), word)


def loses_subject(old: Judgement, new: Judgement) -> bool:
    return any(old.against[place] < TELLING for place in subject_places(old.words) & set(content_only_in(old, new)))


def paired_pieces(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    """Where a rewrite joined or split sentences, they are compared together."""
    if len(before) == len(after):
        yield from zip(before, after, strict=True)
        return
    for _, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        yield from (
            zip(before[a:b], after[c:d], strict=True)
            if b - a == d - c
            else [(" ".join(before[a:b]), " ".join(after[c:d]))]
        )


#: A text or a piece of one, its rewrite, and the target's id.
Attempt = tuple[str, str, int]


@dataclass
class StatusCheck:
    judge: Judge
    limits: StatusLimits
    pieces_of: Callable[[str], Iterable[str]] = sentences_of
    fluency: FluencyJudge | None = None

    def __call__(self, attempts: Sequence[Attempt]) -> list[RewriteOutcome]:
        pieces = [self.pieces(*attempt) for attempt in attempts]
        distinct = list(dict.fromkeys(piece for parts in pieces for piece in parts))
        judged = judge_with_clauses(self.judge, ((text, target) for *pair, target in distinct for text in pair))
        found = {(a, b, target): self.of_piece(a, b, judged[a, target], judged[b, target]) for a, b, target in distinct}
        if self.fluency and (most := self.limits.surprise) is not None:
            changed = [piece for piece, outcome in found.items() if outcome and outcome.status == "rewritten"]
            surprises = zip(changed, self.fluency([piece[:2] for piece in changed]), strict=True)
            found |= {piece: failure(Reason.BROKEN) for piece, surprise in surprises if surprise > most}
        return [overall([found[piece] for piece in parts]) if parts else RewriteOutcome("already") for parts in pieces]

    def pieces(self, old: str, new: str, target: int) -> list[Attempt]:
        """But for those without a letter that stayed."""
        pairs = paired_pieces(*([part.strip() for part in self.pieces_of(text)] for text in (old, new)))
        return [(a, b, target) for a, b in pairs if any(map(str.isalpha, a)) or words_of(a) != words_of(b)]

    def of_piece(self, old: str, new: str, before: Judgement, after: Judgement) -> RewriteOutcome | None:
        """None for a neutral sentence that stayed."""
        if not any(map(str.isalpha, old)):
            return failure(Reason.DRIFT)
        if before.words == after.words:
            stayed = None if before.is_neutral else failure(Reason.STYLE)
            return RewriteOutcome("already") if self.limits.in_style(before) else stayed
        faults = {
            Reason.STYLE: not self.limits.in_style(after),
            Reason.FACTS: changes_facts(old, new) or loses_subject(before, after),
            Reason.DRIFT: drift(before, after) > self.limits.drift or drops_a_verdict(old, new),
            Reason.BROKEN: halves_a_curse(old, new),
        }
        return next((failure(reason) for reason, found in faults.items() if found), RewriteOutcome("rewritten"))


def overall(outcomes: Sequence[RewriteOutcome | None]) -> RewriteOutcome:
    """The worst. A text of neutral sentences alone has not reached the style."""
    worst_first = ("failed", "rewritten", "already")
    return min(
        filter(None, outcomes), key=lambda outcome: worst_first.index(outcome.status), default=failure(Reason.STYLE)
    )
