"""What of a text reaches a model: after any masking, in chunks or cut off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .calls import ModelCalls
from .chunks import CHUNK_BREAK, Chunker, Window


class Version(NamedTuple):
    """A document as it is written, or a version of that `original`. `name` is its person's, where that is known."""

    text: str
    name: str = ""
    original: "Version | None" = None


class Case(NamedTuple):
    """One thing that a model is asked."""

    version: Version
    query: str = ""


@dataclass(frozen=True)
class Preprocessed:
    """Any model, whose texts pass through `prepare` first. So do the queries, unless `queries` is false."""

    model: Any
    prepare: Callable[[list[str]], Sequence[str]]
    queries: bool = True


class Preparation(NamedTuple):
    """Each takes pairs of a text and its person's name."""

    documents: ModelCalls | None = None
    queries: ModelCalls | None = None

    def of_documents(self, versions: Sequence[Version]) -> list[str]:
        if self.documents is None:
            return [version.text for version in versions]
        return self.documents([version[:2] for version in versions], "preparing")

    def of_queries(self, queries: Sequence[str]) -> list[str]:
        return self.queries([(query, "") for query in queries], "preparing") if self.queries else list(queries)


class Feed:
    def __init__(self, window: Window | None, chunking: bool, has_chunks: bool, preparation: Preparation) -> None:
        """`has_chunks` where the user gave them. Those are read as they are."""
        self.window, self.has_chunks, self.preparation = window, has_chunks, preparation
        self.chunker = Chunker(window) if window and chunking and not has_chunks else None
        self.cache: dict[Version, list[str]] = {}

    def pieces(self, versions: Sequence[Version]) -> list[list[str]]:
        """What the model is given for each."""
        if not (self.chunker or self.has_chunks or self.preparation.documents):
            return [[version.text] for version in versions]
        new = [version for version in dict.fromkeys(versions) if version not in self.cache]
        originals = self.preparation.of_documents([version.original or version for version in new])
        for version, text, original in zip(new, self.preparation.of_documents(new), originals, strict=True):
            self.cache[version] = self.chunker(text, original) if self.chunker else self.given_pieces(text)
        return [self.cache[version] for version in versions]

    def given_pieces(self, text: str) -> list[str]:
        return text.split(CHUNK_BREAK) if self.has_chunks else [text]

    def seen(self, text: str) -> list[str]:
        """What is left of it after truncation."""
        pieces = self.given_pieces(text)
        return list(map(self.window.head, pieces)) if self.window and not self.chunker else pieces

    def is_long(self, text: str) -> bool:
        return bool(self.chunker.bounds_of(text)) if self.chunker else self.seen(text) != self.given_pieces(text)
