"""Rewrites text with an editor: proposes fills for several masks of each sentence, and ranks the results."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import torch

from .editor_fills import search_fills
from .editor_spans import MASKS, Mask, SpanFinder, labels_of, marks_of
from .editor_text import Sentence, Span, plain, sentences_of, words_of

ROWS_PER_CALL = 96


@dataclass(frozen=True)
class Effort:
    """For each sentence and round: masks, beams for each, candidates judged for style, and of those for fluency."""

    rounds: int
    masks: int
    beams: int
    judged: int
    finalists: int
    choice_of_masks: Sequence[Mask] = MASKS
    boldness: float = 1.0  # times the strength; with one mask, a costly edit is the only edit


THOROUGH, FAST = Effort(2, 3, 5, 7, 4), Effort(1, 1, 5, 3, 0, [(0.25, 0, 0)], 20.0)

# The ranking's weights, chosen on validation data. The unit is a nat of the sentence's likelihood.
STYLE, FILL, EDIT, LOST, LEFTOVER, KINSHIP = 28.0, 0.5, 16.0, 2.0, 4.0, 6.0
CLUMSIER, SMOOTHER = 1.0, 0.8  # a cliché always reads smoothly, so a gain counts for less than a loss
MARGIN = 1.5  # of log-odds, so that a lukewarm word does not pass for the opposite style
SURE_LOG_ODDS, FAINT_EVIDENCE = 1.0, 0.15


class Rewrite(NamedTuple):
    text: str
    score: float  # higher is better, among one text's rewrites


@dataclass
class Candidate:
    text: str
    log_odds: float  # of the target style: by the phrases at first, and by the backbone once judged
    fill: float = 0.0  # its log-probability
    edits: float = 0.0  # about the number of words replaced
    lost: float = 0.0  # words taken out that told nothing of the style, and new words that repeat
    leftover: float = 0.0  # evidence for the old style that is still there
    kinship: float = 0.0  # between the words taken out and those put in; opposites are close kin
    fluency: float = 0.0

    def score(self, strength: float) -> float:
        miss = math.log1p(math.exp(min(30.0, MARGIN - self.log_odds)))
        change = FILL * self.fill + KINSHIP * self.kinship - EDIT * self.edits - LOST * self.lost
        fluency = self.fluency * (SMOOTHER if self.fluency > 0 else CLUMSIER)
        return change + fluency - strength * (STYLE * math.log1p(miss) + LEFTOVER * self.leftover)


@dataclass
class Job:
    sentence: Sentence
    source: int
    target: int
    ranked: list[Candidate] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)
    usual_loss: float = 0.0  # per token, of the sentence as it came


def by_length(work: Callable[[list[Any]], Sequence[Any]], items: Sequence[Any], length: Callable[[Any], int]) -> list:
    order, results = sorted(range(len(items)), key=lambda index: length(items[index])), dict[int, Any]()
    for start in range(0, len(order), ROWS_PER_CALL):
        chunk = order[start : start + ROWS_PER_CALL]
        results.update(zip(chunk, work([items[index] for index in chunk]), strict=True))
    return [results[index] for index in range(len(items))]


class Editor:
    def __init__(self, model: Any, tokenizer: Any, strength: float = 1.0, fast: bool = False) -> None:
        if not 0 <= strength < math.inf:
            raise ValueError(f"The strength must be 0 or more, not {strength}.")
        self.model, self.tokenizer, self.effort = model, tokenizer, FAST if fast else THOROUGH
        self.strength = strength * self.effort.boldness
        self.finder, self.marks = SpanFinder(model.phrases, tokenizer), marks_of(tokenizer)
        self.lowercase = model.config.lowercase

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str], targets: Sequence[int], count: int = 1) -> list[list[Rewrite]]:
        """Up to `count` rewrites of each text, the best first. The n-th joins each sentence's n-th best."""
        parts = [list(sentences_of(text)) for text in texts]
        requests = [(part, target) for own, target in zip(parts, targets, strict=True) for part in own]
        ranked, rewrites = iter(self.edit_sentences(requests)), []
        for own in parts:
            options = [next(ranked) for _ in own]
            ranks = range(min(count, max(map(len, options), default=1)))
            chosen = [[each[min(rank, len(each) - 1)] for each in options] for rank in ranks]
            rewrites.append([Rewrite("".join(c.text for c in row), sum(c.score for c in row)) for row in chosen])
        return rewrites

    def first_templates(self, text: str) -> list[str]:
        """Each sentence under its likeliest mask, for the style that its phrases suggest."""
        templates = []
        for sentence in map(Sentence.of, sentences_of(text or " ")):
            proposals = self.finder.proposals(sentence, int(self.finder.evidence(sentence.words).sum(0).argmax()))
            templates.append(sentence.template(proposals[0] if proposals else (), self.marks, self.lowercase))
        return templates

    def edit_sentences(self, requests: list[tuple[str, int]]) -> list[list[Rewrite]]:
        jobs = []
        for (text, target), logits in zip(requests, self.style_logits([text for text, _ in requests]), strict=True):
            job = Job(Sentence.of(text), int(logits.argmax()), target, tried={text})
            job.ranked = [self.candidate(job, text)]
            job.ranked[0].log_odds = log_odds(logits, target)
            jobs.append(job)
        unfinished = [job for job in jobs if job.source != job.target and self.strength]
        if self.effort.finalists:
            losses = self.mean_losses([(job.sentence.text, job.source) for job in unfinished])
            for job, (loss, _) in zip(unfinished, losses, strict=True):
                job.usual_loss = loss
        for round_number in range(self.effort.rounds):
            self.improve(unfinished, round_number)
            unfinished = [job for job in unfinished if job.ranked[0].log_odds < SURE_LOG_ODDS or job.ranked[0].leftover]
        return [[Rewrite(c.text, c.score(self.strength)) for c in job.ranked] for job in jobs]

    def improve(self, jobs: list[Job], round_number: int) -> None:
        def best(candidates: list[Candidate]) -> list[Candidate]:
            return sorted(candidates, key=lambda candidate: -candidate.score(self.strength))

        fresh = [best(own)[: self.effort.judged] for own in self.propose(jobs, round_number)]
        pairs = [(job, candidate) for job, own in zip(jobs, fresh, strict=True) for candidate in own]
        for (job, candidate), logits in zip(pairs, self.style_logits([c.text for _, c in pairs]), strict=True):
            candidate.log_odds = log_odds(logits, job.target)
        if self.effort.finalists:
            fresh = [best(own)[: self.effort.finalists] for own in fresh]
            self.judge_fluency([(job, candidate) for job, own in zip(jobs, fresh, strict=True) for candidate in own])
        for job, own in zip(jobs, fresh, strict=True):
            job.ranked = best(job.ranked + own)

    def propose(self, jobs: list[Job], round_number: int) -> list[list[Candidate]]:
        masks: list[tuple[int, Sentence, tuple[Span, ...]]] = []
        for index, job in enumerate(jobs):
            proposals = self.finder.proposals(job.sentence, job.source, job.target, self.effort.choice_of_masks)
            untried = proposals[round_number * self.effort.masks :]
            masks += [(index, job.sentence, spans) for spans in untried[: self.effort.masks]]
            if job.ranked[0].text != job.sentence.text:  # it may have flipped one clause of two
                edited = Sentence.of(job.ranked[0].text)
                masks += [(index, edited, spans) for spans in self.finder.proposals(edited, job.source, job.target)[:1]]

        def fill(chunk: list[tuple[int, Sentence, tuple[Span, ...]]]) -> list[Any]:
            templates = [sentence.template(spans, self.marks, self.lowercase) for _, sentence, spans in chunk]
            style_ids = torch.tensor([jobs[index].target for index, *_ in chunk], device=self.model.device)
            counts = [len(spans) for *_, spans in chunk]
            return search_fills(self.model, self.tokenizer, templates, counts, style_ids, self.effort.beams)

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
        old, new = job.sentence.words, words_of(text)
        changes = [c for c in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if c[0] != "equal"]
        removed = [word for _, start, end, _, _ in changes for word in old[start:end]]
        added = [word for *_, start, end in changes for word in new[start:end]]
        evidence = self.finder.against(new, job.source, job.target)
        telling = self.finder.against(old, job.source, job.target) / (FAINT_EVIDENCE * self.finder.strongest)
        lost = sum(float((1 - telling[start:end]).clip(0, 1).sum()) for _, start, end, _, _ in changes)
        return Candidate(
            text,
            log_odds=-float(evidence.sum()),
            fill=fill,
            edits=overlap_lost(old, new),
            lost=lost + max(0, repeats(added) - repeats(removed)),
            leftover=float((evidence / self.finder.strongest - FAINT_EVIDENCE).clip(0).sum()),
            kinship=self.kinship(removed, added),
        )

    def kinship(self, removed: list[str], added: list[str]) -> float:
        ids = [[piece for word in words for piece in self.finder.tokens(word)] for words in (removed, added)]
        if not all(ids):
            return 0.0
        table = self.model.backbone.get_input_embeddings().weight
        old, new = (table[own].float().mean(0) for own in ids)
        return float(torch.cosine_similarity(old, new, dim=0))

    def style_logits(self, texts: list[str]) -> list[torch.Tensor]:
        def judge(chunk: list[str]) -> Any:
            inputs = self.tokenizer(chunk, padding=True, truncation=True, return_tensors="pt").to(self.model.device)
            return self.model.style_logits(inputs["input_ids"], inputs["attention_mask"]).float().cpu()

        return by_length(judge, [plain(text, self.lowercase) for text in texts], len)

    def mean_losses(self, rows: list[tuple[str, int]]) -> list[tuple[float, int]]:
        """Each sentence's loss per token in a style, and its number of tokens."""

        def judge(chunk: list[tuple[str, int]]) -> list[tuple[float, int]]:
            fills = [[plain(text, self.lowercase)] for text, _ in chunk]
            labels = labels_of(self.tokenizer, fills).to(self.model.device)
            losses = self.model.sentence_losses(labels, labels.new_tensor([style for _, style in chunk]))
            counts = (labels[:, 1:] >= 0).sum(1)
            return list(zip((losses.sum(1) / counts).tolist(), counts.tolist(), strict=True))

        return by_length(judge, rows, lambda row: len(row[0]))

    def judge_fluency(self, pairs: list[tuple[Job, Candidate]]) -> None:
        """Against the loss per token of the sentence as it came. By total loss, the shortest would always win."""
        losses = self.mean_losses([(candidate.text, job.target) for job, candidate in pairs])
        for (job, candidate), (loss, count) in zip(pairs, losses, strict=True):
            candidate.fluency = count * (job.usual_loss - loss)


def repeats(words: list[str]) -> int:
    return len(words) - len(set(words))


def overlap_lost(old: list[str], new: list[str]) -> float:
    """The phrases of up to four words that only one side has. One word amid a sentence is in ten, on each side."""
    before, after = (
        Counter(tuple(words[start : start + size]) for size in range(1, 5) for start in range(len(words) - size + 1))
        for words in (old, new)
    )
    return ((before - after).total() + (after - before).total()) / 20


def log_odds(logits: torch.Tensor, target: int) -> float:
    return float(logits[target] - torch.cat([logits[:target], logits[target + 1 :]]).logsumexp(0))
