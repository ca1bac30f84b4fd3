"""Blinding, from a model's name to a checked folder with its card."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from ...blinding.examples import Prompts
from ...blinding.gender import hide_gender
from ...blinding.languages import require_english
from ...blinding.passages import passages_of
from ...blinding.teacher import untied_rows
from ...blinding.tying import hide_words
from ...errors import RunStopped, UsageError, listed
from ...files.folders import saving
from ...files.json_file import write_json
from ...files.model_files import CARD_FILE, RESULTS_FILE
from ...people.hidden_words import Alike, hidden_sets
from ...people.reader import Reader
from ...people.swaps import GENDER
from ...people.tagger import tagging_of
from ...reports.card import TrainedRun
from ...reports.provenance import Provenance
from ...training.checkpoints import remove_checkpoints
from ...training.hub import create_repo, push_folder
from ..runs.folder import chosen_settings
from ..runs.steps import begin_run, checked_run
from ..swap.arguments import SwapArguments
from ..swap.people import user_word_sets
from .arguments import BlindArguments
from .checking import check_twins
from .closing_test import ClosingTest
from .pretrained_model import PretrainedModel, load_pretrained_model
from .prompts import QUERY
from .result import BlindResults
from .texts import sample_of, split_texts
from .tuning import name_trainer, prepare_prompts, require_same_method, tune
from .wording import blind_card, blind_summary

TUNING_WORDS, WORDS_PER_TEST_TEXT = 150_000, 400  # the most that the finder reads


def blind(args: BlindArguments, callbacks: Sequence[TrainerCallback] = ()) -> dict[str, Any]:
    """Makes a model ignore gender and people's names, saves it, and prints what it gained and what it lost.

    Args:
        args: The model, the texts and the folder.
        callbacks: For the trainer, while names are tuned away.

    Returns:
        What `all_results.json` holds.

    Raises:
        RunStopped: If a phrase of `keep` is no longer found. The model is saved, and is not pushed.

    Example:
        >>> blind(BlindArguments(model="my-encoder", dataset="cvs.csv", output_dir="blinded"))  # doctest: +SKIP
    """
    folder = Path(args.output_dir)
    word_sets = user_word_sets(SwapArguments(words=args.words, encoding=args.encoding))
    user_sets = [each for sets in word_sets.values() for each in sets]
    sets = hidden_sets(GENDER in args.hide, user_sets, args.keep)
    with checked_run(args):
        require_same_method(args)
        tuning_texts, test_texts = split_texts(args)
        model = load_pretrained_model(args.model, args.trust_remote_code)
        if GENDER in args.hide:
            require_english(args.model, model.tokenizer, args.english)
        pushes = args.push_to_hub and args.should_save
        repo = pushes and create_repo(args.hub_model_id or folder.resolve().name, args.hub_token, args.hub_private_repo)
        untied = untied_rows(model.reader.network, model.tokenizer)
        if GENDER in args.hide:
            model.tokenizer = hide_gender(model.reader.network, model.tokenizer, user_sets, args.keep)
        elif sets:
            model.tokenizer = hide_words(model.reader.network, model.tokenizer, sets)
        provenance = Provenance.of([args.model], args.dataset)
        results = BlindResults(model.kind, args.hide, [each.words for each in sets], provenance)
        # Without names to hide, the run must not wait for a download.
        reader = Reader(tagging_of(args.tagger, str(args.device)) if args.tunes else None, args.keep)
        prompts = prepare_prompts(model, args.prompts) if args.tunes else Prompts()
        if args.tunes:
            tuning_texts = sample_of(tuning_texts, TUNING_WORDS, args.seed)
            with torch.autocast(args.device.type, torch.bfloat16, enabled=bool(args.bf16)):
                passages = passages_of(reader.read(tuning_texts))
            trainer = name_trainer(model, passages, prompts, untied, args, callbacks)
            begin_run(args)
            tune(trainer, args.resume)
            results.tuned_texts, results.steps = len(tuning_texts), trainer.state.global_step
            results.query_prompt = model.prompts.get(QUERY) or next(iter(prompts.queries), None)
        if not args.should_save:
            return results.to_json()
        save_checked(model, sets, results, args)
        if args.final_scores:
            try:
                most_words = args.test_texts * WORDS_PER_TEST_TEXT
                test = ClosingTest(model.kind, sample_of(test_texts, most_words, args.seed), reader, prompts, args)
                results.swaps, results.terms = test.swaps(sets, word_sets), test.terms()
                results.lineup = test.lineup()
            except UsageError as error:
                raise RunStopped(
                    f"The model is saved in {folder}, but its swap test could not run. {error} Then run swap-test."
                ) from error
        with saving(folder, adds=True) as draft:
            write_json(draft / RESULTS_FILE, results.to_json())
            write_card(draft, results, args)
        remove_checkpoints(folder)
    print(blind_summary(results, folder))
    if results.terms and (lost := results.terms.lost_phrases):
        raise RunStopped(
            f"The model in {folder} no longer finds {listed(lost)}, which --keep names. Add texts that use those "
            "phrases to --dataset, or raise --max_steps, and run again."
        )
    if repo:
        push_folder(folder, repo, args.hub_token, args.hub_revision)
    return results.to_json()


def save_checked(model: PretrainedModel, sets: Sequence[Alike], results: BlindResults, args: BlindArguments) -> None:
    with saving(args.output_dir) as draft:
        model.save(draft)
        if sets:
            results.checked_twins = check_twins(load_pretrained_model(str(draft), args.trust_remote_code), sets)
        write_card(draft, results, args)


def write_card(draft: Path, results: BlindResults, args: BlindArguments) -> None:
    run = TrainedRun(Path(args.output_dir).resolve().name, None, None, {"hide": args.hide} | chosen_settings(args))
    (draft / CARD_FILE).write_text(blind_card(run, results), "utf-8")
