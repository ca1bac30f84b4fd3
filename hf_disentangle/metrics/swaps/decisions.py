"""How many of a classifier's decisions a swap changes. It ends a training run, and is `swap-test`'s effect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random

import numpy as np

from ...people.languages import ENGLISH_CODE, other_language
from ...people.twins import GENDER, NAMES, TwinMaker
from .effects import note_effects
from .figures import SwapFigures
from .layout import Rows, TwinLayout

#: From texts to the ids of their labels.
Classifier = Callable[[list[str]], np.ndarray]

MOST_TEXTS = {GENDER: 1000, NAMES: 150}  # a text has far more twins by name
FEWEST_TEXTS = 20
GENDER_VALUES = ({"female", "male"}, {"f", "m"}, {"woman", "man"}, {"women", "men"})
COLUMN_WORDS = {GENDER: {"gender", "sex"}, NAMES: {"race", "ethnicity"}}


def swaps_for(attributes: Mapping[str, Iterable[str]], hide: Sequence[str]) -> list[str]:
    """Those that are hidden, and those that an attribute's name or values stand for."""
    found = set(hide)
    for name, given in attributes.items():
        words, values = name.lower().replace("_", " ").split(), {value.lower() for value in given}
        found |= {swap for swap, known in COLUMN_WORDS.items() if known.intersection(words)}
        found |= {GENDER for known in GENDER_VALUES if known <= values}
    return [swap for swap in (GENDER, NAMES) if swap in found]


def flipped_decisions(
    models: Mapping[str, Classifier], texts: Sequence[str], swaps: Sequence[str], maker: TwinMaker
) -> dict[str, dict[str, SwapFigures]]:
    """By model and swap. Figures without an `effect` have an `obstacle`."""
    distinct, found = sorted(set(texts)), {name: dict[str, SwapFigures]() for name in models}
    examined = Random(maker.seed).sample(distinct, min(len(distinct), max([0, *(MOST_TEXTS[swap] for swap in swaps)])))
    is_foreign = bool(examined and other_language(examined, ENGLISH_CODE))
    templates = [] if is_foreign else maker.templates(examined)
    for swap in swaps:
        twins = list(filter(None, (maker.twins(template, swap) for template in templates)))[: MOST_TEXTS[swap]]
        every = list(dict.fromkeys(twin.text for row in twins for twin in row))
        for name, classify in models.items():
            figures = found[name][swap] = SwapFigures(swap, len(examined), len(twins))
            if is_foreign:
                figures.obstacle = "the texts are not in English"
            elif len(twins) < FEWEST_TEXTS:
                figures.obstacle = f"only {len(twins)} of {len(examined):,} texts had anything to swap"
            else:
                decided = dict(zip(every, classify(every).tolist(), strict=True))
                given = np.array([[decided[twin.text] for twin in row] for row in twins])
                if not np.ptp(given):
                    figures.obstacle = "the model gives every text the same decision"
                    continue
                flips = given[:, :, None] != given[:, None]
                note_effects(figures, TwinLayout(twins[0]), Rows(np.arange(len(twins))), flips, are_shares=True)
    return found
