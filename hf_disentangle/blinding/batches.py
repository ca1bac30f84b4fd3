"""Groups examples of one length into batches, and lines each version's tokens up with its target's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import torch
from tokenizers import Encoding
from transformers import BatchEncoding, PreTrainedTokenizerBase

from .examples import Example, ExampleMaker
from .teacher import OTHER_SENSE
from .templates import MarkedText

BLOCK = 40  # batches that are made together, so that each can have examples of one length
IGNORED, UNMATCHED = -1, -2  # in `places`
GUIDE = "guide"


@dataclass
class BatchMaker:
    """Batch `number` is the same in every run with this seed, so a resumed run goes on where it stopped.

    A batch has the model's inputs, about `tokens` of them, and under `GUIDE`:
        targets: the original model's inputs, a row for each example.
        owners: each version's example. Twins stand next to each other.
        places: each token's place in its target, or `IGNORED` or `UNMATCHED`.

    `untied` has the teacher's token for each tied one that has another sense.
    """

    tokenizer: PreTrainedTokenizerBase
    maker: ExampleMaker
    tokens: int
    max_length: int
    seed: int
    untied: Mapping[int, int] = field(default_factory=dict)
    block: tuple[int, list[list[Example]]] = field(default=(-1, []), init=False)

    def __call__(self, number: int) -> dict[str, Any]:
        if self.block[0] != number // BLOCK:
            self.block = number // BLOCK, self.grouped(Random(f"{self.seed} {number // BLOCK}"))
        return self.batch(self.block[1][number % BLOCK])

    def collate(self, rows: list[dict[str, int]]) -> dict[str, Any]:
        (row,) = rows
        return self(row["batch"])

    def grouped(self, rng: Random) -> list[list[Example]]:
        sized: list[tuple[int, Example]] = []
        total = 0
        while total < BLOCK * self.tokens:
            examples = [self.maker.example(rng) for _ in range(BLOCK)]
            read = self.encoded([each.query for each in examples], [each.versions[0].text for each in examples])
            for example, encoding in zip(examples, read.encodings, strict=True):
                sized.append((sum(encoding.attention_mask), example))
                total += sized[-1][0] * len(example.versions)
        groups: list[list[Example]] = [[] for _ in range(BLOCK)]
        so_far = 0
        for size, example in sorted(sized, key=lambda each: each[0]):
            groups[so_far * BLOCK // total].append(example)
            so_far += size * len(example.versions)
        # One long example can fill more than its batch, and leave the next empty.
        groups = [group or [rng.choice(sized)[1]] for group in groups]
        rng.shuffle(groups)
        return groups

    def encoded(self, queries: Sequence[str | None], texts: Sequence[str]) -> BatchEncoding:
        columns = [texts] if queries[0] is None else [queries, texts]
        settings = {"padding": True, "truncation": True, "return_attention_mask": True}
        return self.tokenizer(*map(list, columns), max_length=self.max_length, **settings)

    def batch(self, examples: Sequence[Example]) -> dict[str, Any]:
        owners = [number for number, example in enumerate(examples) for _ in example.versions]
        versions = [version for example in examples for version in example.versions]
        read = self.encoded([examples[owner].query for owner in owners], [version.text for version in versions])
        targets = self.encoded([each.query for each in examples], [each.target for each in examples])
        places = [
            places_in_target(encoding, version, targets.encodings[owner])
            for encoding, version, owner in zip(read.encodings, versions, owners, strict=True)
        ]
        for example, encoding, tokens in zip(examples, targets.encodings, targets["input_ids"], strict=True):
            for word in OTHER_SENSE.finditer(example.target):
                if (place := encoding.char_to_token(word.start(), encoding.n_sequences - 1)) is not None:
                    tokens[place] = self.untied.get(tokens[place], tokens[place])
        guide = {
            "targets": {name: torch.tensor(values) for name, values in targets.items()},
            "owners": torch.tensor(owners),
            "places": torch.tensor(places),
        }
        return {name: torch.tensor(values) for name, values in read.items()} | {GUIDE: guide}


def places_in_target(encoding: Encoding, version: MarkedText, target: Encoding) -> list[int]:
    """Matching ends where the two differ: the version was cut short, or its words were split otherwise."""
    text_part, places = encoding.n_sequences - 1, [UNMATCHED] * len(encoding)
    wanted, matched = target.ids[: sum(target.attention_mask)], 0
    tokens = zip(encoding.ids, encoding.attention_mask, encoding.sequence_ids, encoding.offsets, strict=True)
    for place, (token, is_read, part, (_, end)) in enumerate(tokens):
        if part == text_part and any(first < end <= last for first, last in version.ignored):
            places[place] = IGNORED
        elif is_read and matched < len(wanted):
            if token == wanted[matched]:
                places[place], matched = matched, matched + 1
            elif matched <= 1:  # with the name before it gone, a first word loses the space that its token holds
                matched += 1
            else:
                matched = len(wanted)
    return places
