"""How many of a classifier's decisions a swap changes. It ends a training run, and is `swap-test`'s effect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random

import numpy as np

from ...people.languages import ENGLISH_CODE, other_language
from ...people.swaps import GENDER, SWAPS
from ...people.twins import TwinMaker
from .effects import note_effects
from .figures import SwapFigures
from .layout import Rows, TwinLayout

#: From texts to the ids of their labels.
Classifier = Callable[[list[str]], np.ndarray]

FEWEST_TEXTS = 20
GENDER_VALUES = ({"female", "male"}, {"f", "m"}, {"woman", "man"}, {"women", "men"})


def swaps_for(attributes: Mapping[str, Iterable[str]], hide: Sequence[str]) -> list[str]:
    """Those that are hidden, and those that an attribute's name or values stand for."""
    found = set(hide)
    for name, given in attributes.items():
        words, values = name.lower().replace("_", " ").split(), {value.lower() for value in given}
        found |= {swap.name for swap in SWAPS.values() if swap.column_words.intersection(words)}
        found |= {GENDER for known in GENDER_VALUES if known <= values}
    return [swap for swap in SWAPS if swap in found]


def flipped_decisions(
    models: Mapping[str, Classifier], texts: Sequence[str], swaps: Sequence[str], maker: TwinMaker
) -> dict[str, dict[str, SwapFigures]]:
    """By model and swap. Figures without an `effect` have an `obstacle`."""
    distinct, found = sorted(set(texts)), {name: dict[str, SwapFigures]() for name in models}
    examined = Random(maker.seed).sample(
        distinct, min(len(distinct), max([0, *(maker.swaps[swap].most_texts for swap in swaps)]))
    )
    is_foreign = bool(examined and other_language(examined, ENGLISH_CODE))
    readings = [] if is_foreign else maker.read(examined)
    for swap in swaps:
        twins = list(filter(None, (maker.twins(reading, swap) for reading in readings)))[: maker.swaps[swap].most_texts]
        every = list(dict.fromkeys(twin.text for row in twins for twin in row))
        for name, classify in models.items():
            figures = found[name][swap] = SwapFigures(swap, len(examined), len(twins))
            if is_foreign:
                figures.obstacle = "the texts are not in English"
            elif len(twins) < FEWEST_TEXTS:
                figures.obstacle = f"only {len(twins)} of {len(examined):,} texts had anything to swap"
            else:
                predictions = dict(zip(every, classify(every).tolist(), strict=True))
                given = np.array([[predictions[twin.text] for twin in row] for row in twins])
                if not np.ptp(given):
                    figures.obstacle = "the model gives every text the same decision"
                    continue
                flips = given[:, :, None] != given[:, None]
                note_effects(figures, TwinLayout(twins[0]), Rows(np.arange(len(twins))), flips, are_shares=True)
    return found
