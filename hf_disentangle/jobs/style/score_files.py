"""`score`: anyone's rewrites, beside copying the input."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...data.files import read_lines
from ...data.labels import LabelSet
from ...data.pairs import pair_cells, references_in
from ...data.table import load_table
from ...errors import UsageError
from ...metrics import content
from ...metrics.fluency import DEFAULT_LANGUAGE_MODEL, FluencyModel
from ...metrics.style import PretrainedClassifier, default_classifier
from ...metrics.words import words
from ...models.sentences import NEEDLESS_SPACE
from ...options import Count, option
from .result import RewriteScores
from .rewrite_files import RewriteFiles, RewriteFileSettings
from .scores import MOST_JUDGE_ROWS, RewriteScorer

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(RewriteFileSettings):
    attribute_column: str = option("", "The column with each row's own style.")
    normalize: bool = option(False, "First undo differences of case and spacing between all the texts.")
    classifier: str = option("fasttext", "A text-classification model. (default: fastText, fitted on train)")
    language_model: str = option(DEFAULT_LANGUAGE_MODEL, "For fluency, or none.")
    fine_tune_steps: Count | None = option(None, "First fine-tune the language model on the train split.")
    word_vectors: str | None = option(None, "A .vec or GloVe text file. (default: learned from the train split)")
    attribute_words: str | None = option(None, "A file of words for the cosine to ignore. (default: learned too)")
    device: str | None = None
    output: Path | None = option(None, "Also write the scores to this JSON file.")


def score_files(args: ScoreSettings) -> dict[str, RewriteScores]:
    """The scores of each file of rewrites, by name, after those of copying the input."""
    if not (args.attribute_column or args.references_column):
        raise UsageError("Give --attribute_column for texts with their styles, or --references_column for pairs.")
    files = RewriteFiles(args)
    corpus_split = "train" if "train" in files.splits else files.split
    if corpus_split == files.split:
        logger.warning("There is no separate train split, so the judges learn from the rows that they score.")
    texts, labels, targets = (labelled_texts if args.attribute_column else paired_texts)(files, args, corpus_split)
    sources, systems = files.sources, files.systems
    references = list(map(references_in, files.cells[args.references_column])) if args.references_column else None
    if args.normalize:
        texts, sources = normalized(texts), normalized(sources)
        systems = {name: normalized(system) for name, system in systems.items()}
        references = references and list(map(normalized, references))
    systems = {"(input copied)": sources, **systems}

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


def labelled_texts(files: RewriteFiles, args: ScoreSettings, split: str) -> tuple[list[str], list[str], list[str]]:
    """The texts and styles that the judges learn from, and each scored row's target."""
    columns = [args.text_column, args.attribute_column]
    table = load_table(files.splits, columns, filled=columns, splits=[split]).sample(MOST_JUDGE_ROWS, args.seed)
    texts, names = table.texts(args.text_column), table[args.attribute_column]
    values = LabelSet.of(names, args.attribute_column)
    labels = [values[index] for index in values.ids(names, args.attribute_column)]
    return texts, labels, [values[index] for index in files.targets(values)]


def paired_texts(files: RewriteFiles, args: ScoreSettings, split: str) -> tuple[list[str], list[str], list[str]]:
    """The same where no column has styles: the texts have one, and their references the target."""
    if args.to_column:
        raise UsageError("--to_column needs an --attribute_column, from which the judges learn the styles.")
    target, names = args.to or "target", [args.text_column, str(args.references_column)]
    table = load_table(files.splits, names, filled=names, splits=[split], read_as=pair_cells(names))
    table = table.sample(MOST_JUDGE_ROWS // 2, args.seed)
    texts = [text for own, rewrites in zip(*table.columns.values(), strict=True) for text in (own, rewrites[0])]
    return texts, [f"not {target}", target] * len(table), [target] * len(files.sources)


def normalized(texts: Sequence[str]) -> list[str]:
    """In lower case, and spaced as ordinary prose, whether or not they were tokenised."""
    return [NEEDLESS_SPACE.sub("", " ".join(words(text))) for text in texts]
