"""Names to tune on: many, of every origin, and often made up, so that no list of them can be learnt by heart."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import normalize
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..people.names import NamePool, is_held_out, name_pools, wider_pools
from .templates import FIRST_NAME, FULL_NAME, HANDLE, LAST_NAME
from .vocabulary import word_rows

WORD = re.compile("[a-z]{3,}")
LIKE_A_NAME, NO_NAME = 0.3, 0.05
FEWEST_KNOWN_NAMES = 50
FOUND_WEIGHT = 3  # the user's own people count as so many origins
PARTICLES = ("de ", "van ", "von ", "Al-", "El ", "O'", "Mc", "da ", "bin ", "De La ")
HANDLES = (
    "{first}.{last}", "{first}.{last}", "{first}{last}", "{first}_{last}", "{first}-{last}", "{initial}{last}",
    "{initial}.{last}", "{first}.{last}{number}", "{first}{last}{number}", "{last}.{first}", "{first}",
)  # fmt: skip


@cache
def training_names() -> frozenset[str]:
    pools = [*name_pools("training").values(), *wider_pools()]
    return frozenset(name.lower() for pool in pools for name in (*pool.female, *pool.male, *pool.surnames))


def name_likeness(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, float]:
    """For each word that is one token, in lower case: how much its row looks like those of listed names.

    The model's own rows know "Fleming" for a name and "Poor" for a word, whichever of them a list has.
    """
    decoded = tokenizer.batch_decode([[row] for row in range(len(tokenizer))])
    words = sorted({word for text in decoded if WORD.fullmatch(word := text.strip().lower())})
    rows = {word.lower(): row for word, row in word_rows(tokenizer, [word.title() for word in words]).items()}
    likeness = dict.fromkeys(word_rows(tokenizer, words), 0.0)
    listed = np.array([word in training_names() for word in rows], bool)
    # The lists lack the held-out names, which must not count as examples of words.
    known = np.array([not is_held_out(word) for word in rows], bool)
    if min(listed.sum(), (known & ~listed).sum()) < FEWEST_KNOWN_NAMES:
        return likeness | dict(zip(rows, listed.astype(float).tolist(), strict=True))
    features = normalize(model.get_input_embeddings().weight.detach()[list(rows.values())].float()).cpu().numpy()
    chances = LogisticRegression(C=10, max_iter=200).fit(features[known], listed[known]).predict_proba(features)[:, 1]
    return likeness | dict(zip(rows, chances.tolist(), strict=True))


class NameSupply:
    """It never gives a name that the swap test holds out, nor, as a person's, one of the words to `keep`.

    `found` has the names of the people in the user's texts.
    """

    def __init__(self, likeness: Mapping[str, float], found: NamePool | None = None, keep: Iterable[str] = ()) -> None:
        self.pools, self.kept = [*name_pools("training").values(), *wider_pools()], {word.lower() for word in keep}
        if found and min(len(found.female), len(found.surnames)) >= FEWEST_KNOWN_NAMES:
            self.pools += [found] * FOUND_WEIGHT
        usable = {word.title(): chance for word, chance in likeness.items() if self.allows(word)}
        self.in_vocabulary = [word for word, chance in usable.items() if chance > LIKE_A_NAME]
        self.words_too = [word for word, chance in usable.items() if NO_NAME < chance <= LIKE_A_NAME]

    def allows(self, name: str) -> bool:
        return not is_held_out(name) and name.lower() not in self.kept

    def part(self, rng: Random, pool: NamePool, is_first: bool) -> str:
        names = rng.choice([pool.female, pool.male or pool.female]) if is_first else pool.surnames
        name, draw = rng.choice(names), rng.random()
        if draw < 0.12 and self.in_vocabulary:
            name = rng.choice(self.in_vocabulary)
        elif draw < 0.27:
            name = name[: rng.randint(2, 4)] + rng.choice(names)[-rng.randint(2, 5) :].lower()
        if rng.random() < 0.5:  # as it is often typed
            name = unaccented(name)
        return name if self.allows(name) else self.part(rng, rng.choice(self.pools), is_first)

    def surname_of_thing(self, rng: Random) -> str:
        """More often one that the model knows, as the names of well-known things are."""
        if rng.random() < 0.3 and self.in_vocabulary:
            return rng.choice(self.in_vocabulary)
        return self.part(rng, rng.choice(self.pools), False)

    def first_name_of_thing(self, rng: Random) -> str:
        if rng.random() < 0.3 and self.in_vocabulary:
            return rng.choice(self.in_vocabulary)
        return self.part(rng, rng.choice(self.pools), True)

    def person(self, rng: Random) -> dict[str, str]:
        """What stands for one person in each kind of slot."""
        pool = rng.choice(self.pools)
        first = self.part(rng, pool, True)
        last = self.part(rng, pool if rng.random() < 0.75 else rng.choice(self.pools), False)
        full, draw = f"{first} {last}", rng.random()
        if draw < 0.04:
            full = f"{first} {last}-{self.part(rng, pool, False)}"
        elif draw < 0.08:
            full = f"{first} {self.part(rng, pool, True)} {last}"
        elif draw < 0.12:
            full = f"{first} {self.part(rng, pool, True)[0]}. {last}"
        elif draw < 0.14:
            full = f"{first} {rng.choice(PARTICLES)}{last}"
        elif draw < 0.15:
            full = f"{first[0]}. {last}"
        elif draw < 0.27 and self.words_too:  # beside a name, such a word is a name too
            word = rng.choice(self.words_too)
            full = f"{word} {last}" if rng.random() < 0.35 else f"{first} {word}"
        handle = rng.choice(HANDLES).format(first=first, last=last, initial=first[0], number=rng.randint(1, 99))
        full = rng.choices([full, full.upper(), full.lower()], [90, 6, 4])[0]
        return {FULL_NAME: full, FIRST_NAME: first, LAST_NAME: last, HANDLE: unaccented(handle).lower()}


def unaccented(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
