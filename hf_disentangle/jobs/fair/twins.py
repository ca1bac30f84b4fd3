"""`--hide`: twins of the training rows, which are made once, so that a frozen backbone embeds each once."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
import torch

from ...data.labelled import LabelledRows
from ...people.swaps import NAMES
from ...training.hiding import drawn_twin, twin_maker
from ...training.terms import LossTerm
from .arguments import FairArguments

TWINS = 4
VERSIONS = "versions"


def with_twins(data: LabelledRows, args: FairArguments) -> tuple[list[str], np.ndarray]:
    """The data's texts and then the twins; and for each row, the numbers of the texts that may stand for it."""
    texts, versions = list(data.texts), np.repeat(np.arange(len(data.texts))[:, None], TWINS, 1)
    if not args.hide:
        return texts, versions
    train, maker, rng = data.splits["train"], twin_maker(args, "training"), Random(args.seed)
    for row, reading in zip(train, maker.read([texts[row] for row in train], everybody=True), strict=True):
        # The encoder already reads gendered words alike, so only a name gives a twin anything to teach.
        if reading.places if NAMES in args.hide else reading.first_names:
            versions[row] = len(texts) + np.arange(TWINS)
            texts += [drawn_twin(maker, reading, args.hide, rng) for _ in range(TWINS)]
    return texts, versions


class DrawTwins(LossTerm):
    """Puts one of each row's versions into the batch. `inputs` gives the model's inputs for texts' numbers."""

    columns = (VERSIONS,)

    def __init__(self, inputs: Callable[[list[int]], dict[str, torch.Tensor]]) -> None:
        self.inputs = inputs

    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        versions = batch[VERSIONS]
        drawn = versions.cpu()[torch.arange(len(versions)), torch.randint(TWINS, (len(versions),))]
        return batch | {name: tensor.to(versions.device) for name, tensor in self.inputs(drawn.tolist()).items()}
