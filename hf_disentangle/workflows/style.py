"""`train-style`: from a labelled corpus to a saved, scored style transfer model."""

import copy
import logging
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import torch
from datasets import IterableDataset

from ..data.corpus import Corpus, load_corpus, sample_of
from ..data.sources import open_dataset
from ..errors import UsageError, listed
from ..inference.loading import load_rewriter, load_style_model
from ..models import GruStyleModel, SoftAutoencoderModel
from ..reports.card import style_card
from ..reports.terminal import style_summary
from ..training.allocator import keep_freed_memory
from ..training.collators import AutoencoderCollator
from ..training.editor_batches import EditorCollator, sentence_rows
from ..training.safe_trainer import last_checkpoint
from ..training.terms import LossTerm
from ..training.trainer import DisentangleTrainer
from ..training.word_swap import WordSwap
from .checkpoint_selection import CheckpointSelection, selection_results
from .reuse import reused
from .running import begin_run, check_run, finish_run, save_model, train_quietly
from .soft_arguments import SOFT
from .soft_terms import soft_terms, with_equal_styles
from .starting_models import MOST_COUNTED_ROWS, backbone_name, new_autoencoder, new_editor
from .style_arguments import StyleArguments
from .style_scores import score_model

logger = logging.getLogger(__name__)


def train_style(args: StyleArguments, callbacks: list[Any] | None = None) -> dict[str, Any]:
    """Trains, saves and scores a model, prints a summary, and returns what `all_results.json` holds."""
    check_run(args)
    source = (args.dataset, args.encoding, args.streaming)
    reading = (args.text_column, args.attribute_column, args.seed, args.streaming)
    corpus = reused(lambda: load_corpus(open_dataset(*source), *reading), "corpus", source, reading)
    trainer = build_trainer(args, corpus, callbacks)
    begin_run(args)
    results = train_quietly(trainer, args.resume)
    if args.selects_checkpoint:
        results |= selection_results(trainer.state)
    save_model(trainer)
    if not args.should_save:
        return results

    samples: list[tuple[str, ...]] = []
    if args.final_scores:
        model, tokenizer = load_rewriter(args.output_dir, str(args.device), bool(args.backbone and args.bf16))
        scores, samples = score_model(model, tokenizer, corpus, args)
        results |= scores
    finish_run(args, trainer, results, style_card, style_summary(Path(args.output_dir), samples, results))
    return results


def build_trainer(args: StyleArguments, corpus: Corpus, callbacks: list[Any] | None = None) -> DisentangleTrainer:
    model, tokenizer = starting_model(args, corpus)
    keep_freed_memory()
    # The penalty reads the same ids as the decoder.
    trainer_args = copy.copy(args)
    trainer_args.attribute_column = "style_ids"
    trainer_args.dataloader_pin_memory &= args.device.type != "cpu"
    splits = {"training": corpus.train if corpus.stream is None else corpus.stream, "validation": corpus.validation}
    terms, callbacks = list[LossTerm](), list(callbacks or ())
    collator: Any
    if args.backbone:
        if args.bf16:
            model.hold_frozen_weights_in(torch.bfloat16)
        collator = EditorCollator(model, tokenizer, args.seed)
        splits["validation"] = corpus.validation.shuffle(args.seed).take(
            min(len(corpus.validation), args.max_eval_rows)
        )
        rows = [part.map(sentence_rows, batched=True, remove_columns=["attribute"]) for part in splits.values()]
    else:
        model.generation_config.num_beams = args.num_beams
        collator = AutoencoderCollator(tokenizer.pad_token_id)
        spelling = (tokenizer.backend_tokenizer.to_str(), tokenizer.model_max_length)
        rows = [
            reused(partial(tokenized, part, tokenizer, name), name, corpus, spelling) for name, part in splits.items()
        ]
        if args.architecture == SOFT:
            terms, stages = soft_terms(args, model.config, tokenizer, corpus)
            callbacks.append(stages)
            rows[0] = with_equal_styles(rows[0]) if args.repeat_rare_styles else rows[0]
        elif args.word_swap:
            counted = sample_of(corpus.train, MOST_COUNTED_ROWS, args.seed)
            terms.append(WordSwap(args.word_swap, tokenizer, *counted, len(corpus.values)))
    if args.selects_checkpoint:
        callbacks.insert(0, CheckpointSelection(args, corpus))
    return DisentangleTrainer(
        model,
        trainer_args,
        data_collator=collator,
        train_dataset=rows[0],
        eval_dataset=rows[1],
        processing_class=tokenizer,
        attribute_values=range(len(corpus.values)),
        terms=terms,
        callbacks=callbacks,
    )


def starting_model(args: StyleArguments, corpus: Corpus) -> tuple[Any, Any]:
    source = (last_checkpoint(args.output_dir) if args.resume is True else args.resume) or args.start_from
    if not source:
        return (new_editor if args.backbone else new_autoencoder)(args, corpus)
    model, tokenizer = load_style_model(str(source), "cpu")
    if model.config.style_names != corpus.values.names:
        raise UsageError(
            f"{source} has the styles {listed(model.config.style_names)}, "
            f"and the data has {listed(corpus.values)}. Use data with the model's styles."
        )
    backbone = getattr(model.config, "backbone", None)
    if backbone != (args.backbone and backbone_name(args.backbone)):
        raise UsageError(f"{source} needs {f'--backbone {backbone}' if backbone else 'a run without --backbone'}.")
    if isinstance(model, SoftAutoencoderModel) != (args.architecture == SOFT):
        raise UsageError(f"{source} has another --architecture. Give the config that it was trained with.")
    if isinstance(model, GruStyleModel):
        model.config.latent_noise = args.latent_noise
        if args.schedule == "alternating" and model.config.tie_word_embeddings:
            logger.warning(
                f"{source} shares its embeddings, so the alternating schedule cannot train encoder and decoder "
                "wholly apart. For that, start from a model made with --no_tie_word_embeddings."
            )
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
