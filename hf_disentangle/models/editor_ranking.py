"""How good a rewrite of one sentence is: whether it is wholly in the new style, keeps the rest, and reads well."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from .editor_spans import SpanFinder
from .sentences import clauses_of, words_of

MARGIN = 1.5  # of log-odds, so that a lukewarm word does not pass for the opposite style
FAINT_EVIDENCE, STRONG_EVIDENCE = 0.15, 0.3  # of the most telling word's
SHORT_WORD = 3  # letters; such words repeat in any sentence


class Weights(NamedTuple):
    """What each of a candidate's qualities is worth, in nats of its fill's likelihood.

    The defaults were chosen on validation sentences of Yelp reviews.
    """

    style: float = 7.75
    phrases: float = 7.0
    clauses: float = 7.0
    kinship: float = 13.5
    edits: float = 11.2
    lost: float = 3.0
    added: float = 2.5
    dropped: float = 2.0
    repeated: float = 4.5
    fluency: float = 0.65
    jarring: float = 0.45


DEFAULT_WEIGHTS = Weights()


@dataclass
class Candidate:
    text: str
    log_odds: float  # of the target style: by the phrases at first, and by the backbone once judged
    fill: float = 0.0  # its log-probability
    edits: float = 0.0  # about the number of words replaced
    lost: float = 0.0  # words taken out that told little of the old style
    leftover: float = 0.0  # evidence for the old style that is still there
    kinship: float = 0.0  # between the words taken out and those put in; opposites are close kin
    fluency: float = 0.0  # nats gained, against the loss per token of the sentence as it came
    jarring: float = 0.0  # nats by which the words that stayed became less likely
    added: float = 0.0  # words put in that tell little of the new style
    dropped: int = 0  # words by which it is shorter
    repeated: int = 0  # words that it newly has twice
    phrase_log_odds: float = math.inf
    clause_log_odds: Sequence[float] = ()  # by the phrases at first, and by the backbone for a finalist

    def qualities(self, strength: float) -> tuple[float, ...]:
        """In the order of `Weights`. More of each is better."""
        misses = miss(self.log_odds - MARGIN), miss(self.phrase_log_odds - MARGIN), sum(map(miss, self.clause_log_odds))
        costs = self.edits, self.lost, self.added, self.dropped, self.repeated
        return (
            *(-strength * each for each in misses),
            self.kinship,
            *(-cost for cost in costs),
            self.fluency,
            -self.jarring,
        )

    def score(self, strength: float, weights: Weights = DEFAULT_WEIGHTS) -> float:
        return self.fill + sum(weight * each for weight, each in zip(weights, self.qualities(strength), strict=True))


def miss(log_odds: float) -> float:
    """It flattens, so that of two sentences plainly in the wrong style, neither is much the better."""
    return math.log1p(math.log1p(math.exp(min(30.0, -log_odds))))


def candidate_of(
    old: list[str],
    text: str,
    styles: tuple[int, int],
    finder: SpanFinder,
    kinship: Callable[[list[str], list[str]], float],
) -> Candidate:
    """All that can be told without running the backbone. `styles` are the source and the target."""
    new = words_of(text)
    changes = [c for c in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if c[0] != "equal"]
    removed = [place for _, start, end, _, _ in changes for place in range(start, end)]
    added = [place for *_, start, end in changes for place in range(start, end)]
    evidence = finder.against(new, *styles)
    before, after = finder.against(old, *styles) / finder.strongest, evidence / finder.strongest
    long_old, long_new = ([word for word in words if len(word) > SHORT_WORD] for words in (old, new))
    return Candidate(
        text,
        log_odds=-float(evidence.sum()),
        edits=overlap_lost(old, new),
        lost=float((1 - before[removed] / STRONG_EVIDENCE).clip(0, 1).sum()),
        leftover=float((after - FAINT_EVIDENCE).clip(0).sum()),
        kinship=kinship([old[place] for place in removed], [new[place] for place in added]),
        added=float((1 + after[added] / FAINT_EVIDENCE).clip(0, 1).sum()),
        dropped=max(0, len(removed) - len(added)),
        repeated=max(0, repeats(long_new) - repeats(long_old)),
        phrase_log_odds=-float(evidence.sum()),
        clause_log_odds=[-float(evidence[start:end].sum()) for start, end in clauses_of(new)],
    )


@dataclass
class TokenLosses:
    """A sentence's tokens, and the backbone's loss for each."""

    tokens: list[int]
    losses: np.ndarray

    def fluency_over(self, source: "TokenLosses") -> float:
        """By total loss, the shortest would always win."""
        return float(len(self.losses) * source.losses.mean() - self.losses.sum())

    def jarring_against(self, source: "TokenLosses") -> float:
        """A fill that breaks the grammar shows in the words after it."""
        kept = SequenceMatcher(None, source.tokens, self.tokens, autojunk=False).get_matching_blocks()
        return float(sum((self.losses[b : b + n] - source.losses[a : a + n]).clip(0).sum() for a, b, n in kept))


def repeats(words: list[str]) -> int:
    return len(words) - len(set(words))


def overlap_lost(old: list[str], new: list[str]) -> float:
    """The phrases of up to four words that only one side has. One word amid a sentence is in ten, on each side."""
    before, after = (
        Counter(tuple(words[start : start + size]) for size in range(1, 5) for start in range(len(words) - size + 1))
        for words in (old, new)
    )
    return ((before - after).total() + (after - before).total()) / 20
