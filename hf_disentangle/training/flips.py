"""The swap test that ends a pretrained classifier's run, on the texts of its evaluation set."""

from itertools import islice
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from ..metrics.swaps.decisions import flipped_decisions, swaps_for
from ..metrics.swaps.figures import SwapFigures
from ..pretrained.tokenizing import CountingTokenizer
from .hiding import decoded, twin_maker
from .narrowing import is_pretrained_classifier
from .terms import evaluating

MOST_READ_ROWS = 10_000


def closing_flips(trainer: Any) -> dict[str, SwapFigures]:
    """By swap. Every process runs the model, since each may hold only a part of it."""
    model, rows, tokenizer, args = trainer.model, trainer.eval_dataset, trainer.processing_class, trainer.args
    if rows is None or isinstance(rows, dict) or not is_pretrained_classifier(model):
        return {}
    decides = model.config.num_labels > 1 and model.config.problem_type in (None, "single_label_classification")
    if not (decides and isinstance(tokenizer, PreTrainedTokenizerBase) and tokenizer.pad_token):
        return {}
    values = {attribute.name: attribute.values for attribute in trainer.attributes} if trainer.penalties else {}
    if not (swaps := swaps_for({name: values.get(name, ()) for name in args.attribute_columns}, args.hide)):
        return {}
    read = map(rows.__getitem__, range(len(rows))) if hasattr(rows, "__len__") else rows
    ids = [np.asarray(row["input_ids"]).tolist() for row in islice(read, MOST_READ_ROWS) if "input_ids" in row]
    texts = decoded(trainer.twins.given if trainer.twins else tokenizer, ids)
    if not texts:
        return {swap: SwapFigures(swap, 0, 0, "the rows are not single tokenised texts") for swap in swaps}
    tokenize, size = CountingTokenizer(tokenizer, model), args.per_device_eval_batch_size

    def classify(texts: list[str]) -> np.ndarray:
        batches = (tokenize(texts[start : start + size]).to(args.device) for start in range(0, len(texts), size))
        return torch.cat([model(**batch).logits.argmax(1).cpu() for batch in batches]).numpy()

    with evaluating(model):
        return flipped_decisions({"": classify}, texts, swaps, twin_maker(args, "held_out"))[""]
