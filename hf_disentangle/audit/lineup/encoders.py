"""How a line-up gets vectors: from a model or a function, perhaps behind a mask, once for each text."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from inspect import isroutine
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from ...data.matrices import as_matrix, require_finite
from ...errors import UsageError
from ...pretrained.batching import map_by_length, with_progress
from ...reports.provenance import revision_of
from ..arguments import AuditArguments
from ..masks import Mask
from .attackers import with_noise
from .rows import Lineup, Rows

BATCH_SIZE = 64
MOST_CHARACTERS_PER_TOKEN = 8
WIDEST = 1536  # dimensions. Wider vectors are projected at random, since the attackers' time grows with its cube
STORED, ATTACKER, QUERY = "stored", "attacker", "query"
Embed = Callable[[list[str]], Iterable[np.ndarray]]


@dataclass
class Encoder:
    """`queries` is None for a model that reads a query as it reads a document.

    The attacker's vectors are cached apart from the stored ones, so that a model's random jitter cannot match itself.
    """

    name: str
    documents: Embed
    queries: Embed | None = None
    revision: str | None = None
    embedder: Any = None
    cache: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)
    width: int | None = None
    projection: np.ndarray | None = None

    def __call__(self, texts: Sequence[str], use: str) -> np.ndarray:
        use = ATTACKER if use == QUERY and self.queries is None else use
        if new := [text for text in dict.fromkeys(texts) if (use, text) not in self.cache]:
            embed = self.queries if use == QUERY and self.queries else self.documents
            vectors = list(with_progress(embed(new), f"Embedding with {self.name}", len(new)))
            self.cache.update(zip([(use, text) for text in new], self.narrowed(vectors), strict=True))
        return np.array([self.cache[use, text] for text in texts], np.float64)

    @property
    def reach(self) -> int:
        """In characters: surely more than the model reads of a text. One of our rewriters reads all, piece by piece."""
        if self.embedder is None or hasattr(self.embedder, "split"):
            return sys.maxsize
        return self.embedder.tokenize.limit * MOST_CHARACTERS_PER_TOKEN

    def narrowed(self, vectors: list[np.ndarray]) -> np.ndarray:
        self.width = self.width or len(vectors[0])
        if any(len(vector) != self.width for vector in vectors):
            raise UsageError(f"{self.name} gives vectors of different lengths. Pool them to one length.")
        require_finite(matrix := np.array(vectors, np.float32))
        if self.width > WIDEST and self.projection is None:
            self.projection = np.random.default_rng(0).standard_normal((self.width, WIDEST), np.float32) / WIDEST**0.5
        return matrix if self.projection is None else matrix @ self.projection


def encoder_of(model: Any, name: str, args: AuditArguments) -> Encoder:
    """Of a folder or a Hub id, an object with `encode`, or a function from a list of texts to their vectors."""
    if isinstance(model, str | Path):
        return loaded_encoder(str(model), name, args)
    if args.prompt is not None:
        raise UsageError(f"{name} is given as it is, and gets no prompt. Put the prompt into it, and leave out prompt.")
    if not isroutine(model):
        refuse_other_kinds(model, name)
    if hasattr(model, "encode_document"):  # sentence-transformers
        return Encoder(name, batched(model.encode_document, name), batched(model.encode_query, name))
    if not callable(function := getattr(model, "encode", model)):
        raise UsageError(f"{name} is no model. Give a folder, a Hub id, or a function from a list of texts to vectors.")
    return Encoder(name, batched(function, name))


def refuse_other_kinds(model: Any, name: str) -> None:
    from ...pretrained.kinds import DENSE, kind_of

    if (kind := kind_of(model)) and not (kind is DENSE and hasattr(model, "encode")):
        raise UsageError(
            f"{name} is {kind.described}, and a line-up cannot get vectors from it as it is loaded. Give its folder or "
            "Hub id, or a function from a list of texts to their vectors."
        )


def batched(function: Callable[[list[str]], Any], name: str) -> Embed:
    def checked(texts: list[str]) -> list[np.ndarray]:
        outputs = function(texts)
        outputs = outputs.toarray() if hasattr(outputs, "toarray") else outputs
        if not hasattr(outputs, "__len__") or len(outputs) != len(texts):
            raise UsageError(f"{name} did not give one vector for each of {len(texts)} texts. It must take a list.")
        return list(as_matrix(outputs))

    return lambda texts: map_by_length(checked, texts, len, BATCH_SIZE)


def loaded_encoder(source: str, name: str, args: AuditArguments) -> Encoder:
    from ...pretrained.embedding import Embedder, StyleEmbedder, load_embedder  # a function needs no transformers

    def embed_with(embedder: Embedder) -> Embed:
        def embed(texts: list[str]) -> Iterable[np.ndarray]:
            if not isinstance(embedder, StyleEmbedder):
                # By batch, or each call would warn again of texts that were cut.
                return (row.vector for row in map_by_length(embedder.embed_batch, texts, len, BATCH_SIZE))
            rows = embedder(texts, BATCH_SIZE, repeat(0))
            return (row.vector if row.token_peaks is None else np.append(row.vector, row.token_peaks) for row in rows)

        return embed

    sides = load_embedder(source, args.device, args.trust_remote_code, args.prompt, "audit").sides()
    documents, queries = next(iter(sides.values())), sides.get("queries")
    return Encoder(
        name, embed_with(documents), embed_with(queries) if queries else None, revision_of(source), documents
    )


@dataclass(frozen=True)
class System:
    """What stands between a text and its stored vector. `noise` is the standard deviation in each dimension.

    The attacker holds the model and the mask, and knows how strong the noise is, but not what it drew.
    """

    encoder: Encoder
    mask: Mask | None = None
    noise: float = 0.0
    seed: int = 0

    def inputs(self, lineup: Lineup, rows: Rows) -> list[str]:
        texts = lineup.texts(rows)
        return self.mask(texts, lineup.people(rows)) if self.mask else texts

    def stored(self, lineup: Lineup) -> np.ndarray:
        return with_noise(self.encoder(self.inputs(lineup, lineup.test), STORED), self.noise, self.seed + 1)

    def attackers(self, lineup: Lineup, rows: Rows) -> np.ndarray:
        return self.encoder(self.inputs(lineup, rows), ATTACKER)
