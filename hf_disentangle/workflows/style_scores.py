"""Scores rewrites, from one of our runs or from anyone's file."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..audit.leakage import measure_leakage, paper_attacker_accuracy
from ..audit.mutual_information import health_check
from ..audit.sample import Column, Evidence, TooFewRows, draw_sample
from ..data.corpus import Corpus, labelled_rows, on_disk, sample_of
from ..data.files import read_lines
from ..data.labels import LabelSet, text_of
from ..inference.embedding import EditorEmbedder, Embedder, style_embedder
from ..inference.rewriting import Request, next_style, rewrite
from ..metrics import content
from ..metrics.fluency import LanguageModel
from ..metrics.style import FastTextClassifier, PretrainedClassifier, style_accuracy
from ..metrics.words import words
from .reuse import reused
from .rewrite_files import RewriteFiles, targets_of

logger = logging.getLogger(__name__)

MOST_JUDGE_ROWS, ATTACKER_FIT_ROWS, SAMPLES = 200_000, 12_000, 6
EDITOR_FIT_ROWS = 2500  # fewer, since a backbone embeds slowly


@dataclass
class Judges:
    classifier: FastTextClassifier | PretrainedClassifier
    vectors: dict[str, np.ndarray]
    attribute_words: set[str]
    language_model: LanguageModel | None
    max_fluency_rows: int | None = None

    def score(
        self, rewrites: Sequence[str], sources: Sequence[str], targets: Sequence[str], references: Any = None
    ) -> dict[str, Any]:
        scores: dict[str, Any] = {"style_accuracy": style_accuracy(self.classifier, rewrites, targets)}
        scores["content_bleu"], scores["bleu_signature"] = content.content_bleu(rewrites, sources)
        if references is not None:
            scores["reference_bleu"], scores["reference_bleu_signature"] = content.content_bleu(rewrites, references)
        scores["content_cosine"] = content.content_cosine(rewrites, sources, self.vectors, self.attribute_words)
        if self.language_model is not None:
            stride = math.ceil(len(rewrites) / self.max_fluency_rows) if self.max_fluency_rows else 1
            scores["log_perplexity"] = self.language_model.log_perplexity(rewrites[::stride])
        same = [words(rewritten) == words(source) for rewritten, source in zip(rewrites, sources, strict=True)]
        return scores | {"unchanged": 100 * float(np.mean(same))}


def judges_of(corpus: Corpus, language_model: str, max_fluency_rows: int | None, seed: int) -> Judges:
    texts, ids = sample_of(corpus.train, MOST_JUDGE_ROWS, seed)
    labels = [corpus.values[index] for index in ids]
    return Judges(
        FastTextClassifier(texts, labels, seed),
        content.learn_vectors(texts, seed),
        content.learn_attribute_words(texts, labels),
        None if language_model == "none" else LanguageModel(language_model),
        max_fluency_rows,
    )


def score_model(model: Any, tokenizer: Any, corpus: Corpus, args: Any) -> tuple[dict[str, Any], list[tuple[str, ...]]]:
    """A trained model's figures, and a few of its rewrites as (source, target, rewrite)."""
    split = "test" if args.eval_split == "test" and corpus.test is not None else "validation"
    logger.info(f"Scoring the model on the {split} split.")
    sources, y = sample_of(getattr(corpus, split), args.max_eval_rows, args.seed)
    target_ids = [next_style(own, len(corpus.values)) for own in y]
    targets = [corpus.values[target] for target in target_ids]
    rewrites = list(rewrite(model, tokenizer, map(Request, sources, target_ids, y.tolist())))
    shown = np.linspace(0, len(sources) - 1, min(SAMPLES, len(sources)), dtype=int)

    judging = (corpus, args.language_model, args.max_fluency_rows, args.seed)
    judges = reused(lambda: judges_of(*judging), "judges", judging)
    scores = judges.score(rewrites, sources, targets)
    if args.conditional_scores:
        in_own_style = list(rewrite(model, tokenizer, map(Request, sources, y.tolist(), y.tolist())))
        scores["conditional"] = judges.score(in_own_style, sources, [corpus.values[own] for own in y])
    scores |= {"scored_split": split, "scored_rows": len(sources)}
    scores |= attack_latents(style_embedder(model, tokenizer), corpus, sources, y, args)
    return scores, [(sources[row], targets[row], rewrites[row]) for row in shown]


def attack_latents(embed: Embedder, corpus: Corpus, held_out: list[str], y: np.ndarray, args: Any) -> dict[str, Any]:
    is_editor = isinstance(embed, EditorEmbedder)
    fit_texts, fit_y = sample_of(corpus.train, EDITOR_FIT_ROWS if is_editor else ATTACKER_FIT_ROWS, args.seed)
    texts = fit_texts + held_out
    embedded = list(embed(texts, 256, [*fit_y.tolist(), *y.tolist()]))
    z = np.stack([row.vector for row in embedded])
    attribute = Column(args.attribute_column, np.concatenate([fit_y, y]), corpus.values)
    evidence = Evidence(texts=texts, is_test=np.arange(len(texts)) >= len(fit_texts))
    try:
        sample = draw_sample(z, attribute, evidence, args.seed)
    except TooFewRows as error:
        logger.warning(f"No attacker could be fitted. {error}")
        return {"verdict": "too_few_rows"}
    for note in sample.notes:
        logger.info(note)
    leakage = measure_leakage(z, sample, args.seed)
    scores = {
        "attacker_accuracy": leakage.strongest.value,
        "attacker_interval": [leakage.strongest.low, leakage.strongest.high],
        "attacker_fit_rows": leakage.fit_rows,
        "paper_attacker_accuracy": paper_attacker_accuracy(z, sample, args.seed),
        "chance": leakage.chance,
        "verdict": leakage.verdict,
        "mutual_information_lower_bound": leakage.information_lower_bound,
    }
    if is_editor:
        peaks = np.array([row.token_peaks for row in embedded])
        scores["token_attacker_accuracy"] = measure_leakage(peaks, sample, args.seed).strongest.value
    distinct = np.unique(sample.groups, return_index=True)[1][: args.max_eval_rows]
    return scores | health_check(z[sample.rows[distinct]], sample.y[distinct], args.seed)


def score_files(args: Any) -> dict[str, dict[str, Any]]:
    """The scores of each file of rewrites, by name, after those of copying the input."""
    files = RewriteFiles.read(args)
    splits, split, cells, sources = files.splits, files.split, files.cells, files.sources
    systems = {"(input copied)": sources, **files.systems}
    corpus_split = "train" if "train" in splits else split
    read = splits[corpus_split]
    corpus = on_disk(lambda: labelled_rows(read([args.text_column, args.attribute_column]), corpus_split))
    texts, names = sample_of(corpus, MOST_JUDGE_ROWS, args.seed)
    values = LabelSet.of(names, args.attribute_column)
    labels = [values[index] for index in values.ids(names, args.attribute_column)]
    targets = [values[index] for index in targets_of(args, cells, values)]
    references: Any = cells.get("references_column")
    if references is not None:
        references = [list(filter(None, map(text_of, c if isinstance(c, list) else [c]))) for c in references]
    if corpus_split == split:
        logger.warning("There is no separate train split, so the judges learn from the rows that they score.")

    language_model = None if args.language_model == "none" else LanguageModel(args.language_model)
    if language_model and args.fine_tune_steps:
        language_model.fine_tune(texts, args.fine_tune_steps, args.seed)
    judges = Judges(
        FastTextClassifier(texts, labels, args.seed)
        if args.classifier == "fasttext"
        else PretrainedClassifier(args.classifier),
        content.read_vectors(args.word_vectors, [text for system in systems.values() for text in system])
        if args.word_vectors
        else content.learn_vectors(texts, args.seed),
        {word for line in read_lines(Path(args.attribute_words), args.encoding) for word in words(line)}
        if args.attribute_words
        else content.learn_attribute_words(texts, labels),
        language_model,
    )
    return {name: judges.score(system, sources, targets, references) for name, system in systems.items()}
