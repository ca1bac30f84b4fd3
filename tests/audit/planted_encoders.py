"""Texts and encoders whose leak of a name is known."""

import re
import zlib
from functools import cache
from random import Random

import numpy as np

WIDTH = 48
VOCABULARY = [f"{a}{b}{c}x" for a in "bdfgklmnprst" for b in "aeiou" for c in "lmnrs"]
FORMS = [
    "dear {name} your parcel left our depot today",
    "we thank {name} for the prompt payment of this invoice",
    "the lease of {name} ends in spring and will not be renewed",
]


def notes(count, seed=0):
    """Each of other words, with a slot in the middle. Only a name has a capital."""
    rng = Random(seed)
    return [" ".join([*rng.sample(VOCABULARY, 4), "{name}", *rng.sample(VOCABULARY, 4)]) for _ in range(count)]


@cache
def hashed(word, width=WIDTH):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=width)


def bag(words, width=WIDTH):
    return sum((hashed(word, width) for word in words), np.zeros(width))


def name_in(text):
    return [word for word in text.split() if not word.islower()]


def wording_in(text):
    return [word for word in text.split() if word.islower() and "@" not in word]


def reads_all(texts):
    return [bag(re.findall(r"\w+", text.lower())) for text in texts]


def reads_no_name(texts):
    return [bag(wording_in(text)) for text in texts]


def leaves_a_trace(texts):
    """Of the name and the wording together, so that no signature carries over from one text to another."""
    return [bag(wording_in(text)) + 1e-3 * hashed(text) for text in texts]
