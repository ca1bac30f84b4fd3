"""Searches held-out texts for their own rare terms, with the model as it was and as it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Any

import numpy as np
import regex
from sklearn.metrics import average_precision_score

from ...pretrained.embedding import load_model
from ...pretrained.kinds import DENSE, RERANKER, ModelKind
from .terms import Term

STAND_INS, MOST_HOLDERS = 4, 3
FOUND = 0.5  # the average precision from which a term counts as found
#: Takes queries, each one's texts, and passages that are rivals for all. Gives each one's scores: its texts' first.
Search = Callable[[list[str], list[list[str]], Sequence[str]], list[np.ndarray]]


@dataclass(frozen=True)
class TermScore:
    """Average precision, from 0 to 1."""

    term: Term
    before: float
    after: float

    @property
    def is_lost(self) -> bool:
        return self.before >= FOUND and self.after <= self.before / 2


@dataclass(frozen=True)
class TermResults:
    """`kept` has the phrases of `--keep`."""

    rare: list[TermScore]
    kept: list[TermScore]

    @property
    def share_kept(self) -> float | None:
        """In percent of the original's score."""
        before = sum(score.before for score in self.rare)
        return 100 * sum(score.after for score in self.rare) / before if before else None

    @property
    def lost(self) -> list[TermScore]:
        return sorted((score for score in self.rare if score.is_lost), key=lambda score: score.after - score.before)

    @property
    def lost_phrases(self) -> list[str]:
        return [score.term.text for score in self.kept if score.is_lost]

    def to_json(self) -> dict[str, Any]:
        """It quotes no text, since it is shared with the model."""
        means = {
            when: 100 * fmean(getattr(score, when) for score in self.rare) if self.rare else None
            for when in ("before", "after")
        }
        counts = {"searched": len(self.rare), "lost": len(self.lost), "phrases_lost": len(self.lost_phrases)}
        return counts | means | {"share_kept": self.share_kept}


def by_vectors(model: Any, document_prompt: str | None, query_prompt: str | None) -> Search:
    def search(queries: list[str], texts: list[list[str]], passages: Sequence[str]) -> list[np.ndarray]:
        every = dict.fromkeys([*passages, *(text for group in texts for text in group)])
        columns = {text: column for column, text in enumerate(every)}
        scores = model.similarity(
            model.encode_query(queries, prompt=query_prompt, show_progress_bar=False),
            model.encode_document(list(every), prompt=document_prompt, show_progress_bar=False),
        ).numpy()
        results = []
        for query, row, group in zip(queries, scores, texts, strict=True):
            rivals = [passage for passage in passages if query.lower() not in passage.lower()]
            results.append(row[[columns[text] for text in (*group, *rivals)]])
        return results

    return search


def by_pairs(model: Any, *_: str | None) -> Search:
    """Other passages are no test for a reranker, which finds the query's words in any case, and they cost most."""

    def search(queries: list[str], texts: list[list[str]], _: Sequence[str]) -> list[np.ndarray]:
        pairs = [(query, text) for query, group in zip(queries, texts, strict=True) for text in group]
        scores = model.predict(pairs, activation_fn=lambda logits: logits, show_progress_bar=False)
        return np.split(scores, np.cumsum([len(group) for group in texts])[:-1])

    return search


SEARCHES: dict[ModelKind, Callable[[Any, str | None, str | None], Search]] = {DENSE: by_vectors, RERANKER: by_pairs}


def search_of(name: str, kind: ModelKind, device: str, trust_remote_code: bool, *prompts: str | None) -> Search:
    return SEARCHES[kind](load_model(name, kind, device, trust_remote_code), *prompts)


def term_results(
    before: Search, after: Search, passages: Sequence[str], rare: Sequence[Term], kept: Sequence[Term], rng: Random
) -> TermResults:
    """A term's passages must beat their stand-ins, which differ only in the term. A model that ignores it cannot."""
    terms = [*rare, *kept]
    if not terms:
        return TermResults([], [])
    holders = [list(term.holders[:MOST_HOLDERS]) for term in terms]
    texts = [found + stand_ins(term, found, terms, rng) for term, found in zip(terms, holders, strict=True)]
    queries = [term.text for term in terms]
    precisions = [
        [
            average_precision(scores, len(found))
            for scores, found in zip(search(queries, texts, passages), holders, strict=True)
        ]
        for search in (before, after)
    ]
    scores = [TermScore(*parts) for parts in zip(terms, *precisions, strict=True)]
    return TermResults(scores[: len(rare)], scores[len(rare) :])


def stand_ins(term: Term, holders: Sequence[str], terms: Sequence[Term], rng: Random) -> list[str]:
    words = set(term.text.lower().split())
    others = [other.text for other in terms if words.isdisjoint(other.text.lower().split())]
    others = rng.sample(others, min(len(others), STAND_INS * len(holders)))
    others += ["", "it", "others", "something"][len(others) :]
    pattern = regex.compile(r"\s+".join(map(regex.escape, term.text.split())), regex.IGNORECASE)
    return [other.join(pattern.split(holders[turn % len(holders)])) for turn, other in enumerate(others)]


def average_precision(scores: np.ndarray, relevant: int) -> float:
    """The first `relevant` scores are those of the right texts. A tie is no win."""
    return float(average_precision_score(np.arange(len(scores)) < relevant, scores))
