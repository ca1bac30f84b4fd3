"""Rewrites text with an editor: proposes fills for several masks of each sentence, and ranks the results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .edit_fluency import marks_of
from .editor_fills import Leanings, search_fills
from .editor_ranking import STRONG_EVIDENCE, Candidate, TokenLosses, Weights, candidate_of
from .editor_spans import MASKS, Mask, Peaks, SpanFinder, labels_of
from .editor_text import EditedSentence
from .rewrite_status import Judgement, log_odds
from .sentences import Span, clauses_of, plain, sentences_of, words_of
from .style_model import Rewrite, by_length


@dataclass(frozen=True)
class Effort:
    """For each sentence and round: masks, beams for each, candidates judged for style, and finalists among those."""

    rounds: int
    masks: int
    beams: int
    judged: int
    finalists: int
    choice_of_masks: Sequence[Mask] = MASKS
    boldness: float = 1.0  # times the strength; with few masks, a costly edit may be the only edit
    thrifty: bool = False  # a second round only for a sentence that is not flipped at all


NARROW_FIRST = (
    Peaks(0.3), (0.4, 0, 0), (0.4, 1, 0), (0.4, 0, 1), (0.2, 0, 0), (1.0, 0, 0), Peaks(0.1), Peaks(0.3, 1, 1),
    (0.2, 1, 0), (0.4, 2, 0), (0.2, 1, 1), (0.2, 2, 2),
)  # fmt: skip
THOROUGH = Effort(2, 4, 4, 6, 4, NARROW_FIRST)
FAST = Effort(2, 1, 4, 2, 0, (Peaks(0.3), (0.25, 1, 0)), 2.0, thrifty=True)
SURE_LOG_ODDS = 1.0


@dataclass
class Job:
    sentence: EditedSentence
    source: int
    target: int
    ranked: list[Candidate] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)
    reading: TokenLosses | None = None  # of the sentence as it came


class Editor:
    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, strength: float = 1.0, fast: bool = False
    ) -> None:
        if not 0 <= strength < math.inf:
            raise ValueError(f"The strength must be 0 or more, not {strength}.")
        self.model, self.tokenizer, self.effort = model, tokenizer, FAST if fast else THOROUGH
        self.strength = strength * self.effort.boldness
        self.finder, self.marks = SpanFinder(model.phrases, tokenizer, model.config.keep_subjects), marks_of(tokenizer)
        self.lowercase, self.weights = model.config.lowercase, Weights(**model.config.ranking_weights or {})

    @cached_property
    def leanings(self) -> Leanings:
        return Leanings(self.model, self.tokenizer, self.finder)

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str], targets: Sequence[int], count: int = 1) -> list[list[Rewrite]]:
        """Up to `count` rewrites of each text, the best first. The n-th joins each sentence's n-th best."""
        parts = [list(sentences_of(text)) for text in texts]
        requests = [(part, target) for sentences, target in zip(parts, targets, strict=True) for part in sentences]
        ranked, rewrites = iter(self.candidates(requests)), []
        for sentences in parts:
            options = [next(ranked) for _ in sentences]
            ranks = range(min(count, max(map(len, options), default=1)))
            chosen = [[each[min(rank, len(each) - 1)] for each in options] for rank in ranks]
            rewrites.append([Rewrite("".join(c.text for c in row), sum(map(self.score, row))) for row in chosen])
        return rewrites

    def first_templates(self, text: str) -> list[str]:
        """Each sentence under its likeliest mask, for the style that its phrases suggest."""
        templates = []
        for sentence in map(EditedSentence.of, sentences_of(text or " ")):
            proposals = self.finder.proposals(sentence, int(self.finder.evidence(sentence.words).sum(0).argmax()))
            templates.append(sentence.template(proposals[0] if proposals else (), self.marks, self.lowercase))
        return templates

    def score(self, candidate: Candidate) -> float:
        return candidate.score(self.strength, self.weights)

    @torch.inference_mode()
    def judge(self, texts: Sequence[str], targets: Sequence[int]) -> list[Judgement]:
        """The backbone judges the whole, and the phrases each word."""
        judgements = []
        for text, target, logits in zip(texts, targets, self.style_logits(list(texts)), strict=True):
            words = words_of(text)
            evidence = self.finder.evidence(words) / (STRONG_EVIDENCE * self.finder.strongest)
            lead = evidence[:, target] - np.delete(evidence, target, 1).max(1)
            towards, against = lead.clip(0, 1).tolist(), (-lead).clip(0, 1).tolist()
            judgements.append(Judgement(log_odds(logits, target), words, towards, against))
        return judgements

    @torch.inference_mode()
    def candidates(self, requests: list[tuple[str, int]]) -> list[list[Candidate]]:
        """For each sentence and target, the best first."""
        jobs = []
        for (text, target), logits in zip(requests, self.style_logits([text for text, _ in requests]), strict=True):
            job = Job(EditedSentence.of(text), int(logits.argmax()), target, tried={text})
            job.ranked = [self.candidate(job, text)]
            job.ranked[0].log_odds = log_odds(logits, target)
            jobs.append(job)
        unfinished = [job for job in jobs if job.source != job.target and self.strength]
        if self.effort.finalists:
            readings = self.readings([(job.sentence.text, job.source) for job in unfinished])
            for job, reading in zip(unfinished, readings, strict=True):
                job.reading = reading
            self.judge_clauses([(job, job.ranked[0]) for job in unfinished])
        for round_number in range(self.effort.rounds):
            self.improve(unfinished, round_number)
            unfinished = [job for job in unfinished if not self.is_done(job.ranked[0])]
        return [job.ranked for job in jobs]

    def is_done(self, best: Candidate) -> bool:
        if self.effort.thrifty:
            return best.log_odds > 0
        return best.log_odds >= SURE_LOG_ODDS and min(best.clause_log_odds, default=0) >= 0 and not best.leftover

    def improve(self, jobs: list[Job], round_number: int) -> None:
        def best(candidates: list[Candidate]) -> list[Candidate]:
            return sorted(candidates, key=lambda candidate: -self.score(candidate))

        fresh = [best(candidates)[: self.effort.judged] for candidates in self.propose(jobs, round_number)]
        pairs = [(job, candidate) for job, candidates in zip(jobs, fresh, strict=True) for candidate in candidates]
        for (job, candidate), logits in zip(pairs, self.style_logits([c.text for _, c in pairs]), strict=True):
            candidate.log_odds = log_odds(logits, job.target)
        if self.effort.finalists:
            fresh = [best(candidates)[: self.effort.finalists] for candidates in fresh]
            pairs = [(job, candidate) for job, candidates in zip(jobs, fresh, strict=True) for candidate in candidates]
            self.judge_fluency(pairs)
            self.judge_clauses(pairs)
        for job, finalists in zip(jobs, fresh, strict=True):
            job.ranked = best(job.ranked + finalists)

    def propose(self, jobs: list[Job], round_number: int) -> list[list[Candidate]]:
        masks: list[tuple[int, EditedSentence, tuple[Span, ...]]] = []
        for index, job in enumerate(jobs):
            proposals = self.finder.proposals(job.sentence, job.source, job.target, self.effort.choice_of_masks)
            untried = proposals[round_number * self.effort.masks :]
            masks += [(index, job.sentence, spans) for spans in untried[: self.effort.masks]]
            if job.ranked[0].text != job.sentence.text and not self.effort.thrifty:  # one clause of two may be left
                edited = EditedSentence.of(job.ranked[0].text)
                again = self.finder.proposals(edited, job.source, job.target, [Peaks(0.5), Peaks(0.5, 1)])
                masks += [(index, edited, spans) for spans in again]

        def fill(chunk: list[tuple[int, EditedSentence, tuple[Span, ...]]]) -> list[Any]:
            templates = [sentence.template(spans, self.marks, self.lowercase) for _, sentence, spans in chunk]
            style_ids = torch.tensor([jobs[index].target for index, *_ in chunk], device=self.model.device)
            counts = [len(spans) for *_, spans in chunk]
            masked = [(s.words[a:b], jobs[i].source, jobs[i].target) for i, s, spans in chunk for a, b in spans]
            leanings = self.leanings(masked)
            return search_fills(self.model, self.tokenizer, templates, counts, style_ids, self.effort.beams, leanings)

        candidates: list[list[Candidate]] = [[] for _ in jobs]
        for (index, sentence, spans), found in zip(
            masks, by_length(fill, masks, lambda m: len(m[1].text)), strict=True
        ):
            job = jobs[index]
            before = 0.0 if sentence is job.sentence else job.ranked[0].fill
            for log_probability, spelled in found:
                fills = [plain(fill, self.lowercase) for fill in spelled]
                if (text := sentence.filled(spans, fills)) not in job.tried and any(map(str.isalpha, text)):
                    job.tried.add(text)
                    candidates[index].append(self.candidate(job, text, before + log_probability))
        return candidates

    def candidate(self, job: Job, text: str, fill: float = 0.0) -> Candidate:
        candidate = candidate_of(job.sentence.words, text, (job.source, job.target), self.finder, self.kinship)
        candidate.fill = fill
        return candidate

    def kinship(self, removed: list[str], added: list[str]) -> float:
        return float(self.leanings.direction(removed) @ self.leanings.direction(added))

    def style_logits(self, texts: list[str]) -> list[torch.Tensor]:
        def judge(chunk: list[str]) -> list[torch.Tensor]:
            inputs = self.tokenizer(chunk, padding=True, truncation=True, return_tensors="pt").to(self.model.device)
            return list(self.model.style_logits(inputs["input_ids"], inputs["attention_mask"]).float().cpu())

        return by_length(judge, [plain(text, self.lowercase) for text in texts], len)

    def readings(self, rows: list[tuple[str, int]]) -> list[TokenLosses]:
        """Of each sentence in a style."""

        def judge(chunk: list[tuple[str, int]]) -> list[TokenLosses]:
            labels = labels_of(self.tokenizer, [[plain(text, self.lowercase)] for text, _ in chunk])
            style_ids = torch.tensor([style for _, style in chunk], device=self.model.device)
            losses = self.model.sentence_losses(labels.to(self.model.device), style_ids).cpu()
            pairs = zip(labels[:, 1:], losses, strict=True)
            return [TokenLosses(ids[ids >= 0].tolist(), row_losses[ids >= 0].numpy()) for ids, row_losses in pairs]

        return by_length(judge, rows, lambda row: len(row[0]))

    def judge_fluency(self, pairs: list[tuple[Job, Candidate]]) -> None:
        readings = self.readings([(candidate.text, job.target) for job, candidate in pairs])
        for (job, candidate), reading in zip(pairs, readings, strict=True):
            assert job.reading is not None
            candidate.fluency = reading.fluency_over(job.reading)
            candidate.jarring = reading.jarring_against(job.reading)

    def judge_clauses(self, pairs: list[tuple[Job, Candidate]]) -> None:
        """One strong word carries a whole sentence's verdict, so each clause is also judged alone."""
        sentences = [EditedSentence.of(candidate.text) for _, candidate in pairs]
        clauses = [[f"{sentence.typed(span)}." for span in clauses_of(sentence.words)] for sentence in sentences]
        distinct = list(dict.fromkeys(clause for texts in clauses if len(texts) > 1 for clause in texts))
        logits = dict(zip(distinct, self.style_logits(distinct), strict=True))
        for (job, candidate), texts in zip(pairs, clauses, strict=True):
            several = len(texts) > 1
            candidate.clause_log_odds = (
                [log_odds(logits[c], job.target) for c in texts] if several else [candidate.log_odds]
            )
