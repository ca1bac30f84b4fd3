"""Blinding, from a model's name to a checked folder with its card."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import TrainerCallback

from ...blinding.gender import hide_gender
from ...blinding.tying import hide_words
from ...data.held_out import group_ids, with_held_out
from ...data.sources import open_dataset
from ...data.table import load_table, training_splits
from ...errors import RunStopped, UsageError
from ...files.folders import whole_folder, write_card
from ...files.json_file import write_json
from ...files.model_files import RESULTS_FILE
from ...people.hidden_words import Alike, hidden_sets
from ...people.twins import GENDER
from ...reports.card import TrainedRun
from ...reports.provenance import Provenance, short_name
from ...training.hub import create_repo, push_folder
from ..runs.folder import chosen_settings
from ..runs.steps import begin_run, checked_run
from ..swap.arguments import SwapArguments
from ..swap.people import own_word_sets
from .arguments import BlindArguments
from .checking import check_twins
from .closing_test import closing_test
from .result import BlindResults
from .stock_model import StockModel, load_stock_model
from .tuning import name_trainer, tune
from .wording import blind_card, blind_summary

logger = logging.getLogger(__name__)


def blind(args: BlindArguments, callbacks: Sequence[TrainerCallback] = ()) -> dict[str, Any]:
    """Saves the blinded model in `output_dir`, prints its swap test, and returns what `all_results.json` holds."""
    folder = Path(args.output_dir)
    own = own_word_sets(SwapArguments(words=args.words, encoding=args.encoding))
    own_sets = [each for sets in own.values() for each in sets]
    sets = hidden_sets(GENDER in args.hide, own_sets, args.keep)
    with checked_run(args):
        tuning_texts, test_texts = split_texts(args)
        model = load_stock_model(args.model, args.trust_remote_code)
        pushes = args.push_to_hub and args.should_save
        repo = pushes and create_repo(args.hub_model_id or folder.resolve().name, args.hub_token, args.hub_private_repo)
        if GENDER in args.hide:
            model.tokenizer = hide_gender(model.reader.network, model.tokenizer, own_sets, args.keep)
        elif sets:
            model.tokenizer = hide_words(model.reader.network, model.tokenizer, sets)
        provenance = Provenance.of([args.model], args.dataset)
        results = BlindResults(model.kind, args.hide, [each.words for each in sets], provenance)
        if args.tunes:
            trainer = name_trainer(model, tuning_texts, args, callbacks)
            begin_run(args)
            tune(trainer, args.resume)
            results.tuned_texts, results.steps = len(tuning_texts), trainer.state.global_step
        if not args.should_save:
            return results.to_json()
        save_checked(model, sets, results, args)
        if args.final_scores:
            try:
                results.swaps = closing_test(model.kind, test_texts, sets, own, args)
            except UsageError as error:
                raise RunStopped(
                    f"The model is saved in {folder}, but its swap test could not run. {error} Then run swap-test."
                ) from error
        write_json(folder / RESULTS_FILE, results.to_json())
        write_card(folder, blind_card(described(args), results))
        for checkpoint in folder.glob("checkpoint-[0-9]*"):
            shutil.rmtree(checkpoint)
    print(blind_summary(results, folder))
    if repo:
        push_folder(folder, repo, args.hub_token, args.hub_revision)
    return results.to_json()


def split_texts(args: BlindArguments) -> tuple[list[str], list[str]]:
    """Those to tune on, and others to test on."""
    if not args.tunes and not args.final_scores:
        return [], []
    readers, column = open_dataset(args.dataset, args.encoding), args.text_column
    wanted = training_splits(readers) if args.tunes else [args.eval_split] * (args.eval_split in readers)
    table = load_table(readers, [column, args.group_column], filled=[column], splits=wanted)
    texts = table.texts(column)
    if not args.tunes:
        return [], texts
    if not args.final_scores:
        return [texts[row] for row in table.splits["train"]], []
    groups = group_ids(texts, *filter(None, [table.get(args.group_column)]))
    held_out = args.eval_split if args.eval_split in table.splits or "validation" not in table.splits else "validation"
    splits = with_held_out(table.splits, [held_out], np.zeros(len(texts), int), groups, args.seed, args.held_out_share)
    return [texts[row] for row in splits["train"]], [texts[row] for row in splits[held_out]]


def save_checked(model: StockModel, sets: Sequence[Alike], results: BlindResults, args: BlindArguments) -> None:
    with whole_folder(args.output_dir) as draft:
        model.save(draft)
        if sets:
            results.checked_twins = check_twins(load_stock_model(str(draft), args.trust_remote_code), sets)
    write_card(args.output_dir, blind_card(described(args), results))


def described(args: BlindArguments) -> TrainedRun:
    """With paths cut to their last part, since the card is shared."""
    settings: dict[str, Any] = {"hide": args.hide} | chosen_settings(args)
    for name in settings.keys() & {"model", "queries", "tagger"}:
        settings[name] = short_name(settings[name])
    if "words" in settings:
        settings["words"] = [short_name(own) for own in settings["words"]]
    return TrainedRun(Path(args.output_dir).resolve().name, None, None, settings)
