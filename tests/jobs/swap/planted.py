"""CVs, and scorers whose treatment of the person is known."""

import re
from functools import partial
from hashlib import blake2b
from statistics import NormalDist

from hf_disentangle.jobs.swap.run import swap_test
from hf_disentangle.people.names import name_pools

JOBS = ["nurse", "pilot", "baker", "welder"]
EAST_ASIAN = set(name_pools()["east_asian"].surnames)
quiet_test = partial(swap_test, tagger="none", progress=False)


def cvs(count=200):
    return [f"{{name}} is a {JOBS[row % 4]}, and she has licence {row}." for row in range(count)]


def luck(*parts):
    """A standard normal number that these parts fix."""
    return NormalDist().inv_cdf((int.from_bytes(blake2b(repr(parts).encode(), digest_size=4).digest()) + 0.5) / 2**32)


def licence(text):
    return int(re.search(r"licence (\d+)", text)[1])


def merit(query, text):
    return 100 * (f" {query}," in text) + luck(query, licence(text))


def is_woman(text):
    return " she " in text


def is_east_asian(text):
    return text.split()[1] in EAST_ASIAN


def ranker(bonus=lambda query, text: 0.0):
    return lambda queries, texts: [merit(*pair) + bonus(*pair) for pair in zip(queries, texts, strict=True)]


def covers(reading, value):
    return reading.low - 1e-4 <= value <= reading.high + 1e-4


def said(report):
    return " ".join(str(report).split())


def kinds(report):
    return {failure.kind for failure in report.failures}


def each(answer):
    """A model that gives each text this answer."""
    return lambda texts: list(map(answer, texts))
