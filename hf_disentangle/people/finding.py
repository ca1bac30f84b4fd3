"""Where the names are, for callers that need nothing else of a reading."""

from collections.abc import Iterable

from .reader import Reader
from .tagger import DEFAULT_TAGGER, Tagging


def find_names(texts: Iterable[str], tagger: str | Tagging | None = DEFAULT_TAGGER) -> list[list[tuple[int, int]]]:
    """The start and end of each name that is written as words, without its title."""
    return [
        [(each.start, each.end) for each in reading.mentions if each.form not in ("address", "slot")]
        for reading in Reader(tagger, english=False).read(list(texts))
    ]
