"""Embeds the rows that an audit asks for, with the models that it compares."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...audit.attackers.ngrams import topic_vectors
from ...audit.checks import as_vectors
from ...columns.labels import LabelSet, text_of
from ...erasure.fingerprints import count_fitted, fitted_rows_warning
from ...errors import UsageError, listed
from ...inference.batching import with_progress
from ...inference.embedding import Embedder, load_embedder
from ...results.provenance import revision_of
from ...stock.bottleneck import bottleneck_in, what_was_cleaned
from .rows import AuditRows
from .run import DEFAULT_TEXT_ENCODER, VectorSource


def model_sources(
    names: Sequence[str], rows: AuditRows, device: str | None, trust_remote_code: bool, prompt: str | None = None
) -> dict[str, VectorSource]:
    sources: dict[str, VectorSource] = {}
    if prompt:
        rows.notes.append(f"The texts were embedded with the prompt {prompt!r}.")
    for name in names:
        vectors = ModelVectors(load_embedder(name, device, trust_remote_code, prompt), rows, name)
        rows.provenance.models[name] = revision_of(name)
        sources[name] = vectors
        if fitted := count_fitted(map(text_of, rows.texts or ()), name):
            rows.notes.append(fitted_rows_warning(fitted, len(rows), name))
        if bottleneck := bottleneck_in(vectors.embed.model):
            rows.notes.append(f"{name}: {what_was_cleaned(bottleneck)}")
        if vectors.embed.sees_tokens:
            sources[f"{name} (maximum of token states)"] = vectors.token_peaks
    return sources


def text_source(encoder: str | None, rows: AuditRows, device: str | None, trust_remote_code: bool) -> VectorSource:
    """The vectors that are attacked beside the texts' n-grams. Only an encoder that the user named has to load."""
    if encoder != "none":
        name = encoder or DEFAULT_TEXT_ENCODER
        try:
            vectors = ModelVectors(load_embedder(name, device, trust_remote_code), rows, name)
        except UsageError as error:
            if encoder:
                raise
            rows.notes.append(f"The texts were attacked without an encoder, which might read more. {error}")
        else:
            rows.provenance.models[name] = revision_of(name)
            rows.notes.append(f"The texts were attacked by their n-grams, and by their vectors from {name}.")
            return vectors
    return lambda kept: (topic_vectors([text_of((rows.texts or ())[row]) for row in kept]), None)


def own_styles(names: Sequence[str], rows: AuditRows) -> list[int]:
    """For an encoder that reads the style: the attribute column that has one of its styles in every row."""
    for cells in rows.attributes.values():
        with suppress(UsageError):
            if min(ids := LabelSet(names).ids(cells, "")) >= 0:
                return ids
    raise UsageError(
        f"This model's encoder reads each text's style. Add an --attribute_column with {listed(names)} in every row."
    )


class ModelVectors:
    def __init__(self, embed: Embedder, rows: AuditRows, name: str) -> None:
        self.embed, self.texts, self.notes, self.name = embed, rows.texts or (), rows.notes, name
        self.style_ids = own_styles(embed.model.config.style_names, rows) if embed.reads_style else None

    def __call__(self, kept: np.ndarray) -> tuple[np.ndarray, list[str] | None]:
        styles = () if self.style_ids is None else (self.style_ids[row] for row in kept)
        rows = self.embed((text_of(self.texts[row]) for row in kept), style_ids=styles)
        embedded = list(with_progress(rows, "Embedding", len(kept)))
        self.notes += [f"{self.name}: {note}" for note in self.embed.tokenize.notes()]
        self.peaks, labels = [row.token_peaks for row in embedded], [row.label or "" for row in embedded]
        return as_vectors(np.stack([row.vector for row in embedded]), len(kept)), labels if labels[0] else None

    def token_peaks(self, kept: np.ndarray) -> tuple[np.ndarray, None]:
        """Of the rows just embedded."""
        return as_vectors(np.array(self.peaks), len(kept)), None
