"""`train-style`: from a labelled corpus to a saved, scored style transfer model."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig, PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback

from ...data.corpus import Corpus
from ...errors import UsageError, listed
from ...pretrained.loading import load_rewriter, load_style_model, loading
from ...reports.provenance import Provenance
from ...training.checkpoints import last_checkpoint
from ...training.trainer import DisentangleTrainer
from ..runs.steps import begin_run, checked_run, finish_run, save_model, train_quietly, trained_run
from .arguments import KINDS, StyleArguments
from .calibration import CALIBRATION_ROWS, calibrate_status
from .checkpoint_selection import CheckpointSelection, selected_checkpoint
from .kinds.base import RewriterKind
from .result import StyleResults
from .scores import score_model
from .wording import style_card, style_summary


def train_style(args: StyleArguments, callbacks: list[TrainerCallback] | None = None) -> dict[str, Any]:
    """Trains, saves and scores a model that rewrites text into another style, and prints a summary.

    Args:
        args: The data, the kind of rewriter and its training.
        callbacks: More callbacks for the trainer.

    Returns:
        What `all_results.json` holds.

    Example:
        args = StyleArguments("rewriter", dataset="synthetic", attribute_column="sentiment", max_steps=200)
        print(train_style(args)["style_accuracy"])
    """
    with checked_run(args):
        return train_and_score(args, callbacks)


def train_and_score(args: StyleArguments, callbacks: list[TrainerCallback] | None) -> dict[str, Any]:
    if args.final_scores and args.language_model != "none":
        with loading(args.language_model):  # now, and not after the training
            AutoConfig.from_pretrained(args.language_model, trust_remote_code=False)
    kind = args.chosen_kind()
    corpus = kind.load_corpus()
    trainer = build_trainer(args, corpus, callbacks)
    begin_run(args)
    training = train_quietly(trainer, args.resume)
    selected = selected_checkpoint(trainer.state) if args.selects_checkpoint else None
    save_model(trainer)
    if not args.should_save:
        return StyleResults(training, selected, None).to_json()

    run, scores = trained_run(args, trainer), None
    model, tokenizer = load_rewriter(args.output_dir, str(args.device), args.bf16)
    calibrate_status(args.output_dir, model, tokenizer, corpus.trials("validation", CALIBRATION_ROWS, args.seed))
    if args.final_scores:
        scores = score_model(model, tokenizer, corpus, args, kind.attacker_rows)
    results = StyleResults(training, selected, scores, Provenance.of([args.output_dir], args.dataset))
    card = style_card(run, results, kind.summary(run.config, run.settings), kind.limits)
    finish_run(trainer, results.to_json(), card, style_summary(Path(args.output_dir), results))
    return results.to_json()


def build_trainer(
    args: StyleArguments, corpus: Corpus, callbacks: list[TrainerCallback] | None = None
) -> DisentangleTrainer:
    kind = args.chosen_kind()
    model, tokenizer = starting_model(kind, corpus)
    kind.prepare(model)
    training_rows, validation_rows = kind.rows(corpus, tokenizer)
    # The penalty reads the same ids as the decoder.
    trainer_args = args.for_trainer(attribute_column="style_ids")
    trainer_args.dataloader_pin_memory &= args.device.type != "cpu"
    selection = [CheckpointSelection(args, corpus)] if args.selects_checkpoint else []
    return DisentangleTrainer(
        model,
        trainer_args,
        data_collator=kind.collator(model, tokenizer),
        train_dataset=training_rows,
        eval_dataset=validation_rows,
        processing_class=tokenizer,
        attribute_values=range(len(corpus.values)),
        terms=kind.terms(model, tokenizer, corpus),
        callbacks=[*selection, *(callbacks or ()), *kind.callbacks()],
    )


def starting_model(kind: RewriterKind, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    args = kind.args
    source = (last_checkpoint(args.output_dir) if args.resume is True else args.resume) or args.start_from
    if not source:
        return kind.new_model(corpus)
    model, tokenizer = load_style_model(str(source), "cpu")
    if model.config.style_names != corpus.values.names:
        raise UsageError(
            f"{source} has the styles {listed(model.config.style_names)}, "
            f"and the data has {listed(corpus.values)}. Use data with the model's styles."
        )
    if not isinstance(model, kind.model_class):
        stored = next(name for name, other in KINDS.items() if isinstance(model, other.model_class))
        raise UsageError(
            f"{source} is of --kind {stored}, not {kind.name}. Give the settings that it was trained with."
        )
    kind.adopt(model, str(source))
    return model, tokenizer
