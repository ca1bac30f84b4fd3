"""`train-style`: from a labelled corpus to a saved, scored style transfer model."""

import copy
import logging
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from uuid import uuid4

from accelerate import PartialState
from datasets import IterableDataset
from transformers import set_seed

from ..data.corpus import Corpus, load_corpus, sample_of
from ..data.sources import open_dataset
from ..data.tokenizer import train_tokenizer
from ..errors import RunStopped, UsageError, first_line, listed
from ..inference.loading import load_style_model
from ..models import GruStyleConfig, GruStyleModel
from ..objectives.registry import find_objective
from ..reports.card import style_card
from ..reports.terminal import style_summary
from ..training.allocator import keep_freed_memory
from ..training.collators import AutoencoderCollator
from ..training.hub import CARD_FILE, PICKLED_ARGUMENTS_FILE, RESULTS_FILE, require_token
from ..training.safe_trainer import HOW_TO_RESUME, STAGING_FOLDER, WRITE_ERRORS, last_checkpoint, move_into_place
from ..training.trainer import DisentangleTrainer
from ..training.word_swap import WordSwap
from .run_folder import SETTINGS_FILE, check_output_dir, chosen_settings, write_json
from .style_arguments import StyleArguments
from .style_scores import score_model

logger = logging.getLogger(__name__)

MOST_TOKENIZER_ROWS = 100_000


def train_style(args: StyleArguments, callbacks: list[Any] | None = None) -> dict[str, Any]:
    """Trains, saves and scores a model, prints a summary, and returns what `all_results.json` holds."""
    check_output_dir(args)
    PartialState().wait_for_everyone()  # so that no process finds another's files
    if args.push_to_hub:
        require_token(args.hub_token)
    splits = open_dataset(args.dataset, args.encoding, args.streaming)
    corpus = load_corpus(splits, args.text_column, args.attribute_column, args.seed, args.streaming)
    trainer = build_trainer(args, corpus, callbacks)
    folder, settings = Path(args.output_dir), chosen_settings(args)
    if args.should_save:
        write_json(folder / SETTINGS_FILE, settings)

    with redirect_stdout(sys.stderr):  # the trainer prints its log
        results = dict(trainer.train(args.resume).metrics)
        save_model(trainer)
        results |= trainer.evaluate() | {"steps": trainer.state.global_step}
    if not args.should_save:
        return results

    samples: list[tuple[str, ...]] = []
    if args.final_scores:
        model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
        scores, samples = score_model(model, trainer.processing_class, corpus, args)
        results |= scores
    write_json(folder / RESULTS_FILE, results)
    objective = find_objective(args.objective) if args.mi_weight else None
    penalty = f"λ = {args.mi_weight:g} times {objective.description}" if objective else None
    (folder / CARD_FILE).write_text(
        style_card(folder.resolve().name, corpus.values, penalty, settings, results), "utf-8"
    )
    print(style_summary(folder, samples, results))
    if args.push_to_hub:
        trainer.upload("End of training")
    return results


def build_trainer(args: StyleArguments, corpus: Corpus, callbacks: list[Any] | None = None) -> DisentangleTrainer:
    model, tokenizer = starting_model(args, corpus)
    model.generation_config.num_beams = args.num_beams
    keep_freed_memory()
    terms = []
    if args.word_swap:
        counted = sample_of(corpus.train, MOST_TOKENIZER_ROWS, args.seed)
        terms.append(WordSwap(args.word_swap, tokenizer, *counted, len(corpus.values)))
    # The penalty reads the same ids as the decoder.
    trainer_args = copy.copy(args)
    trainer_args.attribute_column = "style_ids"
    trainer_args.dataloader_pin_memory &= args.device.type != "cpu"
    return DisentangleTrainer(
        model,
        trainer_args,
        data_collator=AutoencoderCollator(tokenizer.pad_token_id),
        train_dataset=tokenized(corpus.train if corpus.stream is None else corpus.stream, tokenizer, "training"),
        eval_dataset=tokenized(corpus.validation, tokenizer, "validation"),
        processing_class=tokenizer,
        attribute_values=range(len(corpus.values)),
        terms=terms,
        callbacks=callbacks,
    )


def starting_model(args: StyleArguments, corpus: Corpus) -> tuple[Any, Any]:
    source = (last_checkpoint(args.output_dir) if args.resume is True else args.resume) or args.start_from
    if source:
        model, tokenizer = load_style_model(str(source), "cpu")
        if model.config.style_names != corpus.values.names:
            raise UsageError(
                f"{source} has the styles {listed(model.config.style_names)}, "
                f"and the data has {listed(corpus.values)}. Use data with the model's styles."
            )
        model.config.latent_noise = args.latent_noise
        return model, tokenizer

    texts, _ = sample_of(corpus.train, MOST_TOKENIZER_ROWS, args.seed)
    tokenizer = train_tokenizer(texts, args.vocab_size, args.max_length)
    probe = texts[:: max(1, len(texts) // 2000)]
    tokens = sum(map(len, tokenizer(probe, verbose=False)["input_ids"]))
    passed_on = ("hidden_size", "latent_size", "style_size", "num_layers", "latent_noise", "normalize_latent")
    config = GruStyleConfig(
        style_names=corpus.values.names,
        vocab_size=len(tokenizer),
        characters_per_token=round(sum(map(len, probe)) / tokens, 2),
        **{name: getattr(args, name) for name in (*passed_on, "tie_word_embeddings")},
        **({} if args.tiered_softmax else {"softmax_cutoffs": []}),
    )
    set_seed(args.seed)
    model = GruStyleModel(config)
    model.generation_config.update(max_length=args.max_length + 1, use_cache=True)
    return model, tokenizer


def tokenized(rows: Any, tokenizer: Any, split: str) -> Any:
    cut, limit = 0, tokenizer.model_max_length

    def tokenize(batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
        nonlocal cut
        encoded = tokenizer(batch["text"], return_attention_mask=False, verbose=False)["input_ids"]
        cut += sum(len(ids) > limit for ids in encoded)
        kept = [ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:] for ids in encoded]
        return {"input_ids": kept, "style_ids": batch["attribute"]}

    columns = ["text", "attribute"]
    if isinstance(rows, IterableDataset):
        logger.warning(f"Texts of the stream are cut to {limit} tokens (--max_length).")
        return rows.map(tokenize, batched=True, remove_columns=columns)
    rows = rows.map(tokenize, batched=True, remove_columns=columns, new_fingerprint=uuid4().hex)
    if cut:
        logger.warning(f"Cut {cut:,} of {len(rows):,} {split} texts to {limit} tokens (--max_length).")
    return rows


def save_model(trainer: DisentangleTrainer) -> None:
    folder = Path(trainer.args.output_dir)
    staging = folder / STAGING_FOLDER
    try:
        trainer.save_model(str(staging), _internal_call=True)
        if trainer.args.should_save:
            (staging / PICKLED_ARGUMENTS_FILE).unlink()
            move_into_place(staging, folder)
    except WRITE_ERRORS as error:
        raise RunStopped(
            f"Could not save the model in {folder} ({first_line(error)}). The disk may be full. "
            f"{trainer.what_is_kept()} Free some space, and {HOW_TO_RESUME}."
        ) from error
    finally:
        if trainer.args.should_save:
            shutil.rmtree(staging, ignore_errors=True)
