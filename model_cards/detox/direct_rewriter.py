"""Rewrites text with a direct model: judges each sentence, and writes anew those that are not in the style."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from .direct_splice import spliced
from .direct_text import ReadSentence, SentenceReader
from .rewrite_status import Judgement, judge_with_clauses, log_odds
from .sentences import sentences_of, words_of_tokens
from .style_model import Request, Rewrite, by_length
from .swearing import rude_words

ROWS_PER_CALL = 64
Job = tuple[str, int]  # a sentence and its target


class DirectRewriter:
    def __init__(self, model: Any, tokenizer: PreTrainedTokenizerBase, **generation: Any) -> None:
        if generation.get("num_return_sequences", 1) != 1:
            raise ValueError("A direct rewriter gives one rewrite of each text. Leave out num_return_sequences.")
        self.model, self.tokenizer, self.generation = model, tokenizer, generation
        self.read = SentenceReader(tokenizer, model.config.lowercase, model.config.keep_casing)
        self.cache: dict[Job, Judgement] = {}  # since the last call began: the status asks for the same again

    def __call__(self, requests: Sequence[Request]) -> list[list[Rewrite]]:
        self.cache.clear()
        texts = [[(part, row.target) for part in sentences_of(row.text)] for row in requests]
        judged = judge_with_clauses(self.judge, (job for jobs in texts for job in jobs))
        chosen = [dict.fromkeys(self.to_rewrite(jobs, judged)) for jobs in texts]
        distinct = list(dict.fromkeys(job for jobs in chosen for job in jobs))
        rewrites = by_length(self.write, distinct, lambda job: len(job[0]), ROWS_PER_CALL)
        written = dict(zip(distinct, rewrites, strict=True))
        return [
            [Rewrite("".join(written[job] if job in todo else job[0] for job in jobs))]
            for jobs, todo in zip(texts, chosen, strict=True)
        ]

    def to_rewrite(self, jobs: list[Job], judged: dict[Job, Judgement]) -> list[Job]:
        """A text's neutral sentences stay, unless it has no others."""
        worded = [job for job in jobs if any(word[:1].isalpha() for word in judged[job].words)]
        rude = {job for job in worded if self.model.config.is_civil(job[1]) and rude_words(job[0])}
        unfinished = [job for job in worded if job in rude or not self.model.status_limits.in_style(judged[job])]
        telling = [job for job in unfinished if job in rude or not judged[job].is_neutral]
        return telling if telling or len(unfinished) < len(worded) else unfinished

    def inputs(self, sentences: Sequence[ReadSentence], **settings: Any) -> Any:
        texts = [sentence.reading()[0] for sentence in sentences]
        return self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt", **settings).to(
            self.model.device
        )

    @torch.inference_mode()
    def write(self, jobs: list[Job]) -> list[str]:
        sentences = [self.read(text) for text, _ in jobs]
        inputs = self.inputs(sentences)
        style_ids = torch.tensor([target for _, target in jobs], device=self.model.device)
        ids = self.model.generate(inputs["input_ids"], inputs["attention_mask"], style_ids=style_ids, **self.generation)
        outputs = self.tokenizer.batch_decode(ids, skip_special_tokens=True)
        # Of a sentence that the tokenizer cut, the end would pass for deleted.
        return [
            text if encoding.overflowing else spliced(old, self.read(output))
            for (text, _), old, output, encoding in zip(jobs, sentences, outputs, inputs.encodings, strict=True)
        ]

    def judge(self, texts: Sequence[str], targets: Sequence[int]) -> list[Judgement]:
        jobs = [(text.strip(), target) for text, target in zip(texts, targets, strict=True)]
        new = [job for job in dict.fromkeys(jobs) if job not in self.cache]
        read = [(self.read(text), target) for text, target in new]
        found = by_length(self.judge_batch, read, lambda job: len(job[0].reading()[0]), ROWS_PER_CALL)
        self.cache.update(zip(new, found, strict=True))
        return [self.cache[job] for job in jobs]

    @torch.inference_mode()
    def judge_batch(self, jobs: list[tuple[ReadSentence, int]]) -> list[Judgement]:
        inputs = self.inputs([sentence for sentence, _ in jobs], return_offsets_mapping=True)
        states = self.model.encode(inputs["input_ids"], inputs["attention_mask"])
        of_sentences, of_tokens = (logits.cpu() for logits in self.model.judge(states, inputs["attention_mask"]))
        rows = zip(jobs, of_sentences, of_tokens.softmax(2).numpy(), inputs["offset_mapping"].tolist(), strict=True)
        judgements = []
        for (sentence, target), logits, shares, offsets in rows:
            owners = np.array(words_of_tokens(sentence.reading()[1], offsets))
            by_word = np.zeros((len(sentence.seen) + 1, shares.shape[1] - 1))
            np.add.at(by_word, owners + 1, shares[:, :-1])
            by_word = (by_word / np.bincount(owners + 1, minlength=len(by_word)).clip(1)[:, None])[1:]
            by_word *= np.array([unit.is_word for unit in sentence.seen])[:, None]
            towards, against = by_word[:, target], by_word.sum(1) - by_word[:, target]
            judgements.append(Judgement(log_odds(logits, target), sentence.keys, towards.tolist(), against.tolist()))
        return judgements
