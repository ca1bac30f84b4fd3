"""`score`: anyone's rewrites, beside copying the input."""

import logging
from dataclasses import dataclass
from pathlib import Path

from ...data.corpus import labelled_rows, on_disk, sample_of
from ...data.files import read_lines
from ...labels import LabelSet
from ...metrics import content
from ...metrics.fluency import FluencyModel
from ...metrics.style import PretrainedClassifier, default_classifier
from ...metrics.words import words
from ...results.style import RewriteScores
from .rewrite_files import RewriteFiles, RewriteFileSettings, references_in
from .scores import MOST_JUDGE_ROWS, RewriteScorer

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(RewriteFileSettings):
    classifier: str
    language_model: str
    fine_tune_steps: int | None = None
    word_vectors: str | None = None
    attribute_words: str | None = None
    device: str | None = None


def score_files(args: ScoreSettings) -> dict[str, RewriteScores]:
    """The scores of each file of rewrites, by name, after those of copying the input."""
    files = RewriteFiles(args)
    splits, split, sources = files.splits, files.split, files.sources
    systems = {"(input copied)": sources, **files.systems}
    corpus_split = "train" if "train" in splits else split
    read = splits[corpus_split]
    corpus = on_disk(lambda: labelled_rows(read([args.text_column, args.attribute_column]), corpus_split))
    texts, names = sample_of(corpus, MOST_JUDGE_ROWS, args.seed)
    values = LabelSet.of(names, args.attribute_column)
    labels = [values[index] for index in values.ids(names, args.attribute_column)]
    targets = [values[index] for index in files.targets(values)]
    references = list(map(references_in, files.cells[args.references_column])) if args.references_column else None
    if corpus_split == split:
        logger.warning("There is no separate train split, so the judges learn from the rows that they score.")

    language_model = None if args.language_model == "none" else FluencyModel(args.language_model, args.device)
    if language_model and args.fine_tune_steps:
        language_model.fine_tune(texts, args.fine_tune_steps, args.seed)
    scorer = RewriteScorer(
        default_classifier(texts, labels, args.seed)
        if args.classifier == "fasttext"
        else PretrainedClassifier(args.classifier, args.device),
        content.read_vectors(args.word_vectors, [text for system in systems.values() for text in system])
        if args.word_vectors
        else content.learn_vectors(texts, args.seed),
        {word for line in read_lines(Path(args.attribute_words), args.encoding) for word in words(line)}
        if args.attribute_words
        else content.learn_attribute_words(texts, labels),
        language_model,
    )
    return {name: scorer.score(system, sources, targets, references) for name, system in systems.items()}
