"""`score`: anyone's rewrites, beside copying the input."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...data.labels import LabelSet
from ...data.pairs import pair_cells, references_in
from ...data.table import load_table
from ...data.text_files import read_lines
from ...errors import UsageError, listed
from ...metrics import content
from ...metrics.fluency import DEFAULT_LANGUAGE_MODEL, FluencyModel
from ...metrics.style import PretrainedClassifier, default_classifier
from ...metrics.words import words
from ...models.sentences import NEEDLESS_SPACE
from ...options import Count, option
from ...reports.terminal import counted
from .result import Bleu, RewriteScores
from .rewrite_files import RewriteFiles, RewriteFileSettings
from .scores import MOST_JUDGE_ROWS, RewriteScorer

logger = logging.getLogger(__name__)

FOLDS = 3
FEWEST_TEXTS_OF_A_STYLE = 10  # for fastText to learn from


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
    texts, labels, targets = (labelled_texts if args.attribute_column else paired_texts)(files, args, corpus_split)
    sources, systems = files.sources, files.systems
    references = list(map(references_in, files.cells[args.references_column])) if args.references_column else None
    if args.normalize:
        texts, sources = normalized(texts), normalized(sources)
        systems = {name: normalized(system) for name, system in systems.items()}
        references = references and list(map(normalized, references))
    systems = {"(input copied)": sources, **systems}

    # The judges never learn from a row that they score. Without other rows, each part is judged by the others'.
    parts = folds_of(sources, targets, args.seed) if corpus_split == files.split else [list(range(len(sources)))]
    keys, scorers, language_model = normalized(texts), [], None
    rarest = min(Counter(labels).values())
    judges_style = args.classifier != "fasttext" or rarest >= FEWEST_TEXTS_OF_A_STYLE
    if not judges_style:
        logger.warning(
            f"There is no style accuracy, since a style has only {counted(rarest)} to learn from. Give a train split "
            f"with {FEWEST_TEXTS_OF_A_STYLE} of each, and better hundreds, or a --classifier."
        )
    for rows in parts:
        scored = set(normalized([sources[row] for row in rows]))
        scored.update(text for row in rows if references for text in normalized(references[row]))
        kept = [place for place, key in enumerate(keys) if key not in scored]
        corpus, styles = [texts[place] for place in kept], [labels[place] for place in kept]
        learns = args.classifier == "fasttext" or not (args.word_vectors and args.attribute_words)
        if learns and (missing := set(labels) - set(styles)):
            raise UsageError(
                f"The judges have no text of {listed(sorted(missing))} to learn from, but for those that they score. "
                "Give more rows, or a train split of other texts."
            )
        if args.language_model != "none" and (args.fine_tune_steps or not language_model):
            language_model = FluencyModel(args.language_model, args.device)
            if args.fine_tune_steps:
                language_model.fine_tune(corpus, args.fine_tune_steps, args.seed)
        scorer = scorer_from(corpus, styles, systems, language_model, args)
        scorers.append((rows, scorer if judges_style else replace(scorer, classifier=None)))
    return {name: scored_in_parts(scorers, system, sources, targets, references) for name, system in systems.items()}


def folds_of(sources: Sequence[str], targets: Sequence[str], seed: int) -> list[list[int]]:
    """Row numbers. Each target is spread over the folds, and a text that repeats stays in one."""
    keys = normalized(sources)
    shuffled = sorted(np.random.default_rng(seed).permutation(len(keys)).tolist(), key=targets.__getitem__)
    fold_of = {key: place % FOLDS for place, key in enumerate(dict.fromkeys(keys[row] for row in shuffled))}
    folds = [[row for row, key in enumerate(keys) if fold_of[key] == fold] for fold in range(FOLDS)]
    return list(filter(None, folds))


def scorer_from(
    texts: list[str],
    labels: list[str],
    systems: dict[str, list[str]],
    language_model: FluencyModel | None,
    args: ScoreSettings,
) -> RewriteScorer:
    return RewriteScorer(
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


def scored_in_parts(
    scorers: Sequence[tuple[list[int], RewriteScorer]],
    rewrites: list[str],
    sources: list[str],
    targets: list[str],
    references: list[list[str]] | None,
) -> RewriteScores:
    """BLEU is no mean over rows, and needs no judge, so it is taken over all of them."""
    parts = [
        (scorer.score(*([column[row] for row in rows] for column in (rewrites, sources, targets))), len(rows))
        for rows, scorer in scorers
    ]

    def mean(name: str) -> Any:
        known = [(value, size) for scores, size in parts if (value := getattr(scores, name)) is not None]
        return sum(value * size for value, size in known) / sum(size for _, size in known) if known else None

    return replace(
        parts[0][0],
        content_bleu=Bleu(*content.content_bleu(rewrites, sources)),
        reference_bleu=None if references is None else Bleu(*content.content_bleu(rewrites, references)),
        **{name: mean(name) for name in ("style_accuracy", "content_cosine", "log_perplexity", "unchanged")},
    )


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
    texts = [text for source, rewrites in zip(*table.columns.values(), strict=True) for text in (source, rewrites[0])]
    return texts, [f"not {target}", target] * len(table), [target] * len(files.sources)


def normalized(texts: Sequence[str]) -> list[str]:
    """In lower case, and spaced as ordinary prose, whether or not they were tokenised."""
    return [NEEDLESS_SPACE.sub("", " ".join(words(text))) for text in texts]
