"""What a cure costs, without labels: how often a search for a few of a text's words brings that text first."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np
import regex

from ...data.matrices import unit_length
from ...people.reading import Reading
from .encoders import QUERY, System
from .rows import Lineup
from .scoring import Share, share

QUERY_WORDS, FEWEST_TEXTS, MOST_TEXTS = 4, 20, 500
WORD = regex.compile(r"\S*\p{L}\S*")


def query_from(reading: Reading, rng: Random) -> str | None:
    """Words that stand together, of which none is a person's name. Of three draws the longest, to skip filler."""
    people = sorted([each[:2] for each in reading.mentions] + [each[:2] for each in reading.contacts])
    queries = []
    for (_, start), (end, _) in pairwise([(0, 0), *people, (len(reading.text), 0)]):
        spans = [word.span() for word in WORD.finditer(reading.text, start, max(start, end))]
        queries += [(first[0], last[1]) for first, last in zip(spans, spans[QUERY_WORDS - 1 :], strict=False)]
    return max((reading.text[slice(*span)] for span in rng.choices(queries, k=3)), key=len) if queries else None


def search_quality(lineup: Lineup, queries: Sequence[str | None], system: System) -> Share | None:
    """Among the stored vectors of the tested texts. `queries` has one for each frame, and is never masked."""
    frames = lineup.test.frames[: min(len(np.unique(lineup.test.frames)), MOST_TEXTS)]
    asked = list(dict.fromkeys(filter(None, (queries[frame] for frame in frames))))
    if min(len(asked), len({lineup.frames[frame] for frame in frames})) < FEWEST_TEXTS:
        return None
    scores = system.encoder(asked, QUERY) @ unit_length(system.stored(lineup)[: len(frames)]).T
    first = np.isclose(scores, scores.max(1, keepdims=True), rtol=1e-6, atol=0)
    relevant = np.array([[query in lineup.frames[frame].wording for frame in frames] for query in asked])
    return share((first & relevant).sum(1) / first.sum(1), np.arange(len(asked)))
