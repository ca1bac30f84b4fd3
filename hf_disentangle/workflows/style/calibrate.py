"""`calibrate`: fits a saved rewriter's status, and an editor's ranking, to a corpus."""

from dataclasses import dataclass
from pathlib import Path

from tqdm.auto import tqdm
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ...data.corpus import Corpus, RewriteTasks, load_corpus, sample_of
from ...data.pairs import PairColumns, load_pairs
from ...data.sources import open_dataset
from ...errors import UsageError, listed
from ...inference.loading import load_rewriter
from ...metrics.fluency import FluencyModel
from ...metrics.style import FastTextClassifier, PretrainedClassifier
from ...models.editor_text import sentences_of
from ...models.modeling_editor import EditorModel
from ...models.rewrite_status import StatusLimits
from .calibration import calibrate_status, update_config
from .ranking_fit import Choices, RankingFit, fit_ranking, merits_of
from .scores import MOST_JUDGE_ROWS

FEWEST_CHOICES, SENTENCES_PER_CALL = 10, 32


@dataclass(frozen=True, kw_only=True)
class CalibrateSettings:
    """The fields are the command's flags."""

    model: str
    dataset: str
    attribute_column: str | None
    target_column: str | None
    target_style_column: str | None
    text_column: str
    encoding: str
    max_rows: int
    ranking: bool
    classifier: str
    language_model: str
    device: str | None
    seed: int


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
        corpus: Corpus = load_pairs(
            splits, PairColumns(args.text_column, args.target_column, *style_columns, tuple(styles)), args.seed
        )
    else:
        corpus = load_corpus(splits, args.text_column, str(args.attribute_column), args.seed)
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
    texts, ids = sample_of(corpus.train, MOST_JUDGE_ROWS, args.seed)
    classifier = (
        FastTextClassifier(texts, [corpus.values[index] for index in ids], args.seed)
        if args.classifier == "fasttext"
        else PretrainedClassifier(args.classifier, args.device)
    )
    language_model = None if args.language_model == "none" else FluencyModel(args.language_model, args.device)
    pairs = zip(trials.texts, trials.targets, strict=True)
    jobs = [(part, target) for text, target in pairs for part in sentences_of(text)][: args.max_rows]
    editor, ranked, merits = model.editor(tokenizer), [], []
    for start in tqdm(range(0, len(jobs), SENTENCES_PER_CALL), "Editing", leave=False):
        batch = jobs[start : start + SENTENCES_PER_CALL]
        for (text, target), own in zip(batch, editor.candidates(batch), strict=True):
            if len(own) > 1:
                ranked.append(own)
                merits.append(merits_of(text, [c.text for c in own], corpus.values[target], classifier, language_model))
    if len(ranked) < FEWEST_CHOICES:
        raise UsageError(
            f"The editor had a choice in only {len(ranked)} sentences. Give more rows, or raise --max_rows."
        )
    return Choices.of(ranked, merits)
