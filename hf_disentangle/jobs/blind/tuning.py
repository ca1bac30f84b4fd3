"""Tunes a model to ignore people."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from copy import deepcopy

import torch
from datasets import Dataset
from torch import Tensor, nn
from transformers import TrainerCallback

from ...blinding.batches import GUIDE, BatchMaker
from ...blinding.examples import ExampleMaker, Prompts
from ...blinding.name_supply import name_likeness
from ...blinding.optimizer import MuonWithAdamW
from ...blinding.passages import Passages
from ...blinding.readers import ModelReader
from ...blinding.teacher import teacher_of
from ...blinding.vocabulary import add_marker_token
from ...errors import UsageError
from ...pretrained.kinds import DENSE, RERANKER
from ...pretrained.prompts import MARKER
from ...pretrained.tokenizing import token_limit, with_padding
from ...training.blinding import METHOD, IgnorePeople, Scales
from ...training.trainer import DisentangleTrainer
from ...training.training_rows import rows_fingerprint
from ..runs.folder import resumed_state
from .arguments import TOKENS_PER_TEXT, BlindArguments
from .pretrained_model import PretrainedModel
from .prompts import QUERY, chosen_prompts, stored_query_prompt

FEWEST_PASSAGES, SCALE_BATCHES = 100, 6


def require_same_method(args: BlindArguments) -> None:
    if (state := resumed_state(args)) and state["terms"][0].get("method") != METHOD:
        raise UsageError(
            f"The run in {args.output_dir} was begun by an earlier release, which tuned by another method. Finish it "
            "with that release, or begin again in another --output_dir, which loses less of employers and skills."
        )


def prepare_prompts(model: PretrainedModel, given: Sequence[str]) -> Prompts:
    """Only an embedding model needs a prompt for queries. It is stored in `model`."""
    if model.kind is not DENSE:
        return Prompts(list(given) or [""])
    prompts = chosen_prompts(model.prompts, model.default_prompt_name, given)
    if prompts.marker:
        model.prompts[QUERY] = stored_query_prompt(prompts, model.prompts, model.default_prompt_name)
        if model.default_prompt_name == QUERY:  # plain `encode` keeps the old prompt, and stays blind
            model.default_prompt_name = "plain"
            model.prompts["plain"] = model.prompts[QUERY].removeprefix(prompts.marker)
    return prompts


def name_trainer(
    model: PretrainedModel,
    passages: Passages,
    prompts: Prompts,
    untied: dict[int, Tensor],
    args: BlindArguments,
    callbacks: Sequence[TrainerCallback] = (),
) -> DisentangleTrainer:
    """`untied` has the rows of `untied_rows`."""
    if len(passages.templates) < FEWEST_PASSAGES:
        raise UsageError(
            f"Hiding names needs at least {FEWEST_PASSAGES} distinct texts to tune on, and the data has "
            f"{len(passages.templates)}. Give more, and better thousands. They need no labels, and no names."
        )
    torch.manual_seed(args.seed)  # for a new row, and the first weights of the changes
    reader, likeness = model.reader, name_likeness(model.reader.network, model.tokenizer)
    marker = add_marker_token(reader.network, model.tokenizer, MARKER) if prompts.marker else None
    teacher, untied_tokens = teacher_of(reader, untied)
    tokenizer = with_padding(deepcopy(model.tokenizer), reader.config)
    max_length = min(args.max_length, token_limit(tokenizer, reader.network))
    maker = ExampleMaker(passages, likeness, prompts, model.kind is RERANKER, args.keep, max_length)
    tokens = args.per_device_train_batch_size * TOKENS_PER_TEXT
    batches = BatchMaker(tokenizer, maker, tokens, max_length, args.seed, untied_tokens)
    term = IgnorePeople(teacher, scales_of(teacher, batches), bool(args.bf16))
    if args.bf16:
        halve_matrices(teacher)
    reader.start_tuning(args.lora_rank)
    reader.start_ignoring(marker)

    # A row is the number of a whole batch.
    rows = Dataset.from_dict({"batch": range(args.max_steps * args.gradient_accumulation_steps * args.world_size)})
    settings = args.for_trainer(per_device_train_batch_size=1, train_sampling_strategy="sequential")
    optimizer = MuonWithAdamW(
        reader.to(args.device),
        torch.bfloat16 if args.bf16 else torch.float32,
        lr=args.learning_rate,
        betas=(args.adam_beta1, args.adam_beta2),
        eps=args.adam_epsilon,
        weight_decay=args.weight_decay,
    )
    trainer = DisentangleTrainer(
        reader, settings, batches.collate, rows, terms=[term], callbacks=list(callbacks), optimizers=(optimizer, None)
    )
    trainer.checkpoints.data = rows_fingerprint([{"passage": template} for template in passages.templates])
    return trainer


@torch.no_grad()
def scales_of(teacher: ModelReader, batches: BatchMaker) -> Scales:
    results, states = [], []
    for number in range(SCALE_BATCHES):
        targets = batches(number)[GUIDE]["targets"]
        outputs = teacher(**targets)
        results.append(outputs.latent)
        states.append(outputs.token_states[targets["attention_mask"] > 0])
    return Scales(*(max(float(torch.cat(parts).var(0).sum()), 1e-12) for parts in (results, states)))


def halve_matrices(teacher: ModelReader) -> None:
    """Once, where mixed precision would do it at every step."""
    for module in teacher.layers().modules():
        if isinstance(module, nn.Linear):
            module.bfloat16()


def tune(trainer: DisentangleTrainer, resume: str | bool) -> None:
    with redirect_stdout(sys.stderr):  # the trainer prints its log
        trainer.train(resume)
    trainer.model.end_tuning()
