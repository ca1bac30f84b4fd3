"""The loss term that makes a model ignore names: with any name, a text must give what it gave with none."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import torch
from torch import Tensor
from transformers import BatchEncoding, PreTrainedTokenizerBase

from ..blinding.examples import TWINS, ExampleMaker, NamedText
from ..blinding.readers import StockReader
from .terms import LossTerm, Step

TWIN_WEIGHT, TOKEN_WEIGHT, NAMELESS_WEIGHT = 4.0, 6.0, 8.0
PLACES = "nameless_places"


@dataclass
class TwinCollator:
    """Takes rows of a `passage` and a `draw`. The draws alone decide the batch, so a resumed run sees the same ones.

    The batch has the first twins and then the second, the `nameless` texts, and for each token of a twin its place in
    the nameless text, or -1.
    """

    tokenizer: PreTrainedTokenizerBase
    maker: ExampleMaker
    max_length: int
    seed: int

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        rng = Random(f"{self.seed} {[row['draw'] for row in rows]}")
        examples = self.maker.batch([row["passage"] for row in rows], rng)
        twins = [example.twins[number] for number in range(TWINS) for example in examples]
        named, nameless = self.tokenized(twins), self.tokenized([example.nameless for example in examples])
        places = torch.full_like(named["input_ids"], -1)
        for row, version in enumerate(twins):
            own = places_outside_names(named, row, version)
            if len(own) == nameless["attention_mask"][row % len(examples)].sum():
                places[row, own] = torch.arange(len(own))
        return {**named, "nameless": dict(nameless), PLACES: places}

    def tokenized(self, versions: Sequence[Sequence[NamedText]]) -> BatchEncoding:
        columns = ([part.text for part in column] for column in zip(*versions, strict=True))
        settings = {"padding": True, "truncation": True, "return_attention_mask": True, "return_tensors": "pt"}
        return self.tokenizer(*columns, max_length=self.max_length, **settings)


def places_outside_names(batch: BatchEncoding, row: int, version: Sequence[NamedText]) -> list[int]:
    encoding = batch.encodings[row]
    tokens = zip(encoding.attention_mask, encoding.sequence_ids, encoding.offsets, strict=True)
    return [
        place
        for place, (is_read, part, (_, end)) in enumerate(tokens)
        if is_read and (part is None or not any(first < end <= last for first, last in version[part].names))
    ]


class IgnoreNames(LossTerm):
    """`teacher` is the model as it was. A squared distance of `scale` between two results counts as 1."""

    def __init__(self, teacher: StockReader, scale: float) -> None:
        self.teacher, self.scale = teacher, scale

    @torch.no_grad()
    def prepare(self, batch: dict[str, Any]) -> dict[str, Any]:
        self.places = batch[PLACES]
        self.wanted = self.teacher.to(self.places.device)(**batch["nameless"])
        return {name: value for name, value in batch.items() if name not in ("nameless", PLACES)}

    def loss(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        first, second = results = step.latent.float().unflatten(0, (TWINS, -1))
        drifts = (results - self.wanted.latent).square().sum(-1) / self.scale
        drift = drifts.mean()
        is_nameless = (self.places >= 0).sum(1) == step.batch["attention_mask"].sum(1)
        nameless_drift = (drifts.flatten() * is_nameless).mean()
        gap = (first - second).square().sum(-1).mean() / self.scale
        # The other words must keep their meaning. Without this, rare terms are ignored along with the names.
        rows, columns = (self.places >= 0).nonzero(as_tuple=True)
        wanted = self.wanted.token_states[rows % len(first), self.places[rows, columns]]
        # Not a cosine: a model ignores a token by shrinking its state.
        errors = (step.outputs["token_states"][rows, columns].float() - wanted).square().sum()
        token_drift = errors / wanted.float().square().sum().clamp(min=1e-12)
        figures = {"drift": drift, "twin_gap": gap, "token_drift": token_drift, "nameless_drift": nameless_drift}
        return drift + TWIN_WEIGHT * gap + TOKEN_WEIGHT * token_drift + NAMELESS_WEIGHT * nameless_drift, figures
