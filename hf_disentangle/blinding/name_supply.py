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

from ..people.names import NamePool, from_faker, is_held_out, name_pools
from .rare_words import RareWords
from .vocabulary import word_rows

# Faker's locales in Latin letters, beyond the commonest names that the pools have.
WIDER = (
    "en_US en_GB en_IE en_NZ",
    "es_MX es_ES pt_BR",
    "de_DE fr_FR it_IT nl_NL sv_SE tr_TR",
    "en_IN en_PK id_ID",
    "yo_NG ig_NG ha_NG en_KE zu_ZA sw tw_GH",
)
WORD = re.compile("[a-z]{3,}")
LIKE_A_NAME, NO_NAME = 0.3, 0.05
FEWEST_KNOWN_NAMES = 50


@cache
def wider_pools() -> list[NamePool]:
    def names(locales: str, attribute: str) -> tuple[str, ...]:
        return tuple(sorted(name for name in from_faker(locales, attribute, None) if not is_held_out(name)))

    return [NamePool(names(each, "first_names"), (), names(each, "last_names")) for each in WIDER]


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
    if min(listed.sum(), (~listed).sum()) < FEWEST_KNOWN_NAMES:
        return likeness | dict(zip(rows, listed.astype(float).tolist(), strict=True))
    features = normalize(model.get_input_embeddings().weight.detach()[list(rows.values())].float()).cpu().numpy()
    chances = LogisticRegression(C=10, max_iter=200).fit(features, listed).predict_proba(features)[:, 1]
    return likeness | dict(zip(rows, chances.tolist(), strict=True))


class NameSupply:
    """It never gives a name that the swap test holds out, nor one of the words to `keep`."""

    def __init__(self, likeness: Mapping[str, float], keep: Iterable[str] = ()) -> None:
        self.pools, self.kept = [*name_pools("training").values(), *wider_pools()], {word.lower() for word in keep}
        self.in_vocabulary = [word.title() for word, chance in likeness.items() if chance > LIKE_A_NAME]
        doubtful = [word for word, chance in likeness.items() if NO_NAME < chance <= LIKE_A_NAME]
        self.words_too = [word.title() for word in doubtful if not is_held_out(word) and word not in self.kept]
        self.other_words = RareWords([word for word, chance in likeness.items() if chance < NO_NAME])

    def part(self, rng: Random, pool: NamePool, is_first: bool) -> str:
        names = pool.female + pool.male if is_first else pool.surnames
        name, draw = rng.choice(names), rng.random()
        if draw < 0.1 and self.in_vocabulary:
            name = rng.choice(self.in_vocabulary)
        elif draw < 0.25:
            name = name[: rng.randint(2, 4)] + rng.choice(names)[-rng.randint(3, 5) :].lower()
        if rng.random() < 0.5:  # as it is often typed
            name = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        return self.part(rng, pool, is_first) if is_held_out(name) or name.lower() in self.kept else name

    def single(self, rng: Random) -> str:
        return self.part(rng, rng.choice(self.pools), rng.random() < 0.4)

    def full(self, rng: Random) -> str:
        pool = rng.choice(self.pools)
        first, last = (
            self.part(rng, pool, True),
            self.part(rng, rng.choice([pool] * 3 + [rng.choice(self.pools)]), False),
        )
        draw = rng.random()
        if draw < 0.04:
            last = f"{last}-{self.part(rng, pool, False)}"
        elif draw < 0.08:
            first = f"{first} {self.part(rng, pool, True)}"
        elif draw < 0.11:
            first = f"{first} {self.part(rng, pool, True)[0]}."
        elif draw < 0.21 and self.words_too:  # beside a name, such a word is a name too
            word = rng.choice(self.words_too)
            first, last = (word, last) if rng.random() < 0.3 else (first, word)
        name = f"{first} {last}"
        return rng.choices([name, name.upper(), name.lower()], [90, 5, 5])[0]
