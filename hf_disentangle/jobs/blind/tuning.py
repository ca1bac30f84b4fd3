"""Tunes a model to ignore names."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from random import Random

import torch
from datasets import Dataset
from transformers import TrainerCallback

from ...blinding.examples import ExampleMaker
from ...blinding.name_supply import NameSupply, name_likeness
from ...blinding.passages import passages_of
from ...blinding.readers import frozen_copy
from ...errors import UsageError
from ...pretrained.tokenizing import token_limit, with_padding
from ...training.blinding import IgnoreNames, TwinCollator
from ...training.trainer import DisentangleTrainer
from .arguments import BlindArguments
from .stock_model import RERANKER, StockModel

FEWEST_PASSAGES, FEWEST_DRAWS, SCALE_BATCHES = 100, 20_000, 8


def name_trainer(
    model: StockModel, texts: Sequence[str], args: BlindArguments, callbacks: Sequence[TrainerCallback] = ()
) -> DisentangleTrainer:
    reader, keep = model.reader, {word.lower() for word in args.keep}
    likeness = name_likeness(reader.network, model.tokenizer)
    passages = list(dict.fromkeys(passages_of(texts, likeness, keep)))
    if len(passages) < FEWEST_PASSAGES:
        raise UsageError(
            f"Hiding names needs at least {FEWEST_PASSAGES} distinct texts to tune on, and the data has "
            f"{len(passages)}. Give more, and better thousands. They need no labels, and no names."
        )
    draws = range(max(len(passages), FEWEST_DRAWS))
    rows = Dataset.from_dict({"passage": [passages[draw % len(passages)] for draw in draws], "draw": draws})
    tokenizer = with_padding(deepcopy(model.tokenizer), reader.config)
    maker = ExampleMaker(NameSupply(likeness, keep), args.prompts or model.prompts, model.kind == RERANKER)
    collator = TwinCollator(tokenizer, maker, min(args.max_length, token_limit(tokenizer, reader.network)), args.seed)
    teacher = frozen_copy(reader)
    term = IgnoreNames(teacher, usual_squared_distance(teacher, collator, rows, args.seed))
    torch.manual_seed(args.seed)  # for an adapter's first weights
    reader.start_tuning(args.lora_rank)
    return DisentangleTrainer(reader, args, collator, rows, terms=[term], callbacks=list(callbacks))


@torch.no_grad()
def usual_squared_distance(teacher: torch.nn.Module, collator: TwinCollator, rows: Dataset, seed: int) -> float:
    """Half of that between two texts' results. Logits and vectors, however closely packed, then share one loss."""
    rng = Random(seed)
    batches = (collator([rows[rng.randrange(len(rows))] for _ in range(16)]) for _ in range(SCALE_BATCHES))
    results = torch.cat([teacher(**batch["nameless"]).latent for batch in batches])
    return max(float(results.var(0).sum()), 1e-12)


def tune(trainer: DisentangleTrainer, resume: str | bool) -> None:
    with redirect_stdout(sys.stderr):  # the trainer prints its log
        trainer.train(resume)
    trainer.model.end_tuning()
