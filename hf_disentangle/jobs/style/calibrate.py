"""`calibrate`: fits a saved rewriter's status, and an editor's ranking, to a corpus."""

from dataclasses import dataclass
from pathlib import Path

from tqdm.auto import tqdm
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ...data.corpus import Corpus, RewriteTasks, load_corpus
from ...data.pairs import PairColumns, load_pairs
from ...data.sources import open_dataset
from ...errors import UsageError, listed
from ...metrics.fluency import FluencyModel
from ...metrics.style import FastTextClassifier, PretrainedClassifier
from ...models.modeling_editor import EditorModel
from ...models.rewrite_status import StatusLimits
from ...models.sentences import sentences_of
from ...options import REQUIRED, Count, option, positional
from ...pretrained.loading import load_rewriter
from .calibration import CALIBRATION_ROWS, calibrate_status, update_config
from .ranking_fit import Choices, RankingFit, fit_ranking, merits_of
from .scores import MOST_JUDGE_ROWS

FEWEST_CHOICES, SENTENCES_PER_CALL = 10, 32


@dataclass(frozen=True, kw_only=True)
class CalibrateSettings:
    model: str = positional("MODEL", "A rewriter's folder, whose config.json is changed.")
    dataset: str = option(REQUIRED, "Texts like those that it will rewrite. Its validation split is used.")
    attribute_column: str | None = option(None, "The column with each text's own style.")
    target_column: str | None = option(None, "The column with each text's rewrite, or a list of them.")
    target_style_column: str | None = option(None, "The column with the rewrite's style, for three styles or more.")
    text_column: str = "text"
    group_column: str | None = None
    encoding: str = "utf-8"
    max_rows: Count = option(CALIBRATION_ROWS, "The most rows to fit on.")
    device: str | None = None
    seed: int = 0
    ranking: bool = option(False, "Also fit the weights by which an editor ranks its candidates.")
    classifier: str = option("fasttext", "For --ranking, a text classifier. (default: fastText, fitted on train)")
    language_model: str = option("distilbert/distilgpt2", "For --ranking, to judge fluency, or none.")


def calibrate(args: CalibrateSettings) -> tuple[StatusLimits, RankingFit | None]:
    if not Path(args.model).is_dir():
        raise UsageError(
            f"There is no folder {args.model}. Its config is changed, so download a model of the Hub first."
        )
    if not (args.attribute_column or args.target_column):
        raise UsageError("Give --attribute_column for texts with their styles, or --target_column for pairs.")
    model, tokenizer = load_rewriter(args.model, args.device)
    if args.ranking and not isinstance(model, EditorModel):
        raise UsageError(f"{args.model} is {model.described_as}, which ranks nothing. Leave out --ranking.")
    corpus, fit = corpus_for(args, model.config.style_names), None
    trials = corpus.trials("validation", args.max_rows, args.seed)
    if args.ranking:
        fit = fit_ranking(choices_of(model, tokenizer, corpus, trials, args), model.editor(tokenizer).weights)
        update_config(args.model, model, {"ranking_weights": fit.weights._asdict()})
    calibrate_status(args.model, model, tokenizer, trials)
    return model.status_limits, fit


def corpus_for(args: CalibrateSettings, styles: list[str]) -> Corpus:
    splits = open_dataset(args.dataset, args.encoding)
    if args.target_column:
        style_columns = (args.attribute_column, args.target_style_column)
        columns = PairColumns(args.text_column, args.target_column, *style_columns, tuple(styles))
        corpus: Corpus = load_pairs(splits, columns, args.seed, args.group_column)
    else:
        corpus = load_corpus(splits, args.text_column, str(args.attribute_column), args.seed, False, args.group_column)
    if [name.casefold() for name in corpus.values] != [name.casefold() for name in styles]:
        raise UsageError(
            f"{args.model} has the styles {listed(styles)}, and the data has {listed(corpus.values)}. "
            "Use data with the model's styles."
        )
    return corpus


def choices_of(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    corpus: Corpus,
    trials: RewriteTasks,
    args: CalibrateSettings,
) -> Choices:
    """The editor's finalists for each validation sentence, with what outside judges make of them."""
    classifier = (
        FastTextClassifier(*corpus.labelled_texts(MOST_JUDGE_ROWS, args.seed), args.seed)
        if args.classifier == "fasttext"
        else PretrainedClassifier(args.classifier, args.device)
    )
    language_model = None if args.language_model == "none" else FluencyModel(args.language_model, args.device)
    pairs = zip(trials.texts, trials.targets, strict=True)
    jobs = [(part, target) for text, target in pairs for part in sentences_of(text)][: args.max_rows]
    editor, ranked, merits = model.editor(tokenizer), [], []
    for start in tqdm(range(0, len(jobs), SENTENCES_PER_CALL), "Editing", leave=False):
        batch = jobs[start : start + SENTENCES_PER_CALL]
        for (text, target), finalists in zip(batch, editor.candidates(batch), strict=True):
            if len(finalists) > 1:
                ranked.append(finalists)
                rewrites = [candidate.text for candidate in finalists]
                merits.append(merits_of(text, rewrites, corpus.values[target], classifier, language_model))
    if len(ranked) < FEWEST_CHOICES:
        raise UsageError(
            f"The editor had a choice in only {len(ranked)} sentences. Give more rows, or raise --max_rows."
        )
    return Choices.of(ranked, merits)
