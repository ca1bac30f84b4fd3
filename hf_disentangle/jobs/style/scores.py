"""Scores rewrites, and the model that a run has trained."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ...audit.leakage import measure_leakage, paper_attacker_accuracy
from ...audit.mutual_information import HealthCheck
from ...audit.sample import Evidence, TooFewRows, draw_sample
from ...data.attribute import Attribute
from ...data.corpus import Corpus, sample_of
from ...metrics import content
from ...metrics.fluency import FluencyModel
from ...metrics.style import FastTextClassifier, PretrainedClassifier, default_classifier, style_accuracy
from ...metrics.words import words
from ...models.rewrite_status import STATUSES
from ...models.style_model import Request
from ...pretrained.embedding import Embedder, StyleEmbedder
from ..runs.reuse import reused
from .arguments import StyleArguments
from .result import Bleu, LatentAttack, RewriteScores, SampleRewrite, StyleScores
from .rewriting import check_rewrites, one_line, rewrite

logger = logging.getLogger(__name__)

MOST_JUDGE_ROWS, SAMPLES = 200_000, 6


@dataclass
class RewriteScorer:
    classifier: FastTextClassifier | PretrainedClassifier | None
    vectors: dict[str, np.ndarray]
    attribute_words: set[str]
    language_model: FluencyModel | None
    max_fluency_rows: int | None = None

    def score(
        self,
        rewrites: Sequence[str],
        sources: Sequence[str],
        targets: Sequence[str],
        references: Sequence[Sequence[str]] | None = None,
    ) -> RewriteScores:
        stride = math.ceil(len(rewrites) / self.max_fluency_rows) if self.max_fluency_rows else 1
        same = [words(rewritten) == words(source) for rewritten, source in zip(rewrites, sources, strict=True)]
        return RewriteScores(
            style_accuracy=style_accuracy(self.classifier, rewrites, targets) if self.classifier else None,
            content_bleu=Bleu(*content.content_bleu(rewrites, sources)),
            reference_bleu=None if references is None else Bleu(*content.content_bleu(rewrites, references)),
            content_cosine=content.content_cosine(rewrites, sources, self.vectors, self.attribute_words),
            read_fluency=self.language_model is not None,
            log_perplexity=self.language_model.log_perplexity(rewrites[::stride]) if self.language_model else None,
            unchanged=100 * float(np.mean(same)),
        )


def scorer_of(
    corpus: Corpus, language_model: str, max_fluency_rows: int | None, seed: int, device: str | None = None
) -> RewriteScorer:
    texts, labels = corpus.labelled_texts(MOST_JUDGE_ROWS, seed)
    return RewriteScorer(
        default_classifier(texts, labels, seed),
        content.learn_vectors(texts, seed),
        content.learn_attribute_words(texts, labels),
        None if language_model == "none" else FluencyModel(language_model, device),
        max_fluency_rows,
    )


def score_model(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, corpus: Corpus, args: StyleArguments, attacker_rows: int
) -> StyleScores:
    split = "test" if args.eval_split == "test" and corpus.test is not None else "validation"
    logger.info(f"Scoring the model on the {split} split.")
    sources, source_ids, target_ids, references = corpus.trials(split, args.max_eval_rows, args.seed)
    y, targets = np.array(source_ids), [corpus.values[target] for target in target_ids]
    checked = [ranked[0] for ranked in check_rewrites(model, tokenizer, map(Request, sources, target_ids, source_ids))]
    rewrites, found = [one_line(each.text) for each in checked], Counter(each.status for each in checked)
    shown = np.linspace(0, len(sources) - 1, min(SAMPLES, len(sources)), dtype=int)

    judging = (corpus, args.language_model, args.max_fluency_rows, args.seed, str(args.device))
    scorer = reused(lambda: scorer_of(*judging), "scorer", judging)
    transfer, conditional = scorer.score(rewrites, sources, targets, references), None
    if args.conditional_scores:
        in_source_style = list(rewrite(model, tokenizer, map(Request, sources, y.tolist(), y.tolist())))
        conditional = scorer.score(in_source_style, sources, [corpus.values[style] for style in y])
    embed = StyleEmbedder(model, tokenizer)
    attack = attack_latents(embed, corpus, sources, y, args, attacker_rows) if attacker_rows else None
    samples = [SampleRewrite(sources[row], targets[row], rewrites[row]) for row in shown]
    statuses: dict[str, int] = {status: found[status] for status in STATUSES}
    return StyleScores(split, len(sources), transfer, conditional, attack, samples, statuses, bool(attacker_rows))


def attack_latents(
    embed: Embedder, corpus: Corpus, held_out: list[str], y: np.ndarray, args: StyleArguments, fit_rows: int
) -> LatentAttack | None:
    fit_texts, fit_y = sample_of(corpus.train, fit_rows, args.seed)
    texts = fit_texts + held_out
    embedded = list(embed(texts, 256, [*fit_y.tolist(), *y.tolist()]))
    z = np.stack([row.vector for row in embedded])
    attribute = Attribute(args.attribute_column, corpus.values, np.concatenate([fit_y, y]))
    evidence = Evidence(texts=texts, is_test=np.arange(len(texts)) >= len(fit_texts))
    try:
        sample = draw_sample(z, attribute, evidence, args.seed)
    except TooFewRows as error:
        logger.warning(f"No attacker could be fitted. {error}")
        return None
    for note in sample.notes:
        logger.info(note)
    attack, from_tokens = measure_leakage(z, sample, args.seed), None
    if embed.sees_tokens:
        peaks = np.array([row.token_peaks for row in embedded])
        from_tokens = measure_leakage(peaks, sample, args.seed).leakage.strongest.value
    distinct = np.unique(sample.groups, return_index=True)[1][: args.max_eval_rows]
    health = HealthCheck.of(z[sample.rows[distinct]], sample.y[distinct], args.seed)
    by_paper = paper_attacker_accuracy(z, sample, args.seed)
    return LatentAttack(attack.leakage, by_paper, attack.information_lower_bound, from_tokens, health)
