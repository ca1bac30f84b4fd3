"""Embeds the rows that an audit asks for, with the models that it compares."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..data.labels import LabelSet, text_of
from ..data.matrices import as_vectors
from ..erasure.fingerprints import fitted_mask
from ..erasure.stored import ERASER_CONFIG
from ..errors import UsageError, listed
from ..pretrained.batching import with_progress
from ..pretrained.bottleneck import bottleneck_in, what_was_cleaned
from ..pretrained.embedding import Embedder, SentenceEmbedder, load_embedder
from ..pretrained.loading import loading
from ..pretrained.model_files import file_in
from ..reports.provenance import revision_of
from .arguments import DEFAULT_TEXT_ENCODER, AuditArguments
from .attackers.ngrams import topic_vectors
from .result import Origin
from .rows import AuditRows
from .run import TEXTS, VectorSource

MOST_UNKNOWN = 0.5  # of the tokens
PROBED_TEXTS, PROBED_CHARACTERS = 200, 500


def model_sources(args: AuditArguments, rows: AuditRows) -> dict[str, VectorSource]:
    """One for each way in which a model reads a text, such as for queries and for documents."""
    sources: dict[str, VectorSource] = {}
    if args.prompt:
        rows.notes.append(f"The texts were embedded with the prompt {args.prompt!r}.")
    for name in args.models:
        embed = load_embedder(name, args.device, args.trust_remote_code, args.prompt, "audit")
        rows.provenance.models[name] = revision_of(name)
        rows.fitted[name] = fitted_mask(map(text_of, rows.texts or ()), name)
        if isinstance(embed, SentenceEmbedder):
            with loading(name):
                rows.origins[name] = Origin("erased" if file_in(name, ERASER_CONFIG) else "encoder")
        if bottleneck := bottleneck_in(embed.model):
            rows.notes.append(f"{name}: {what_was_cleaned(bottleneck)}")
        for side, reader in embed.sides().items():
            title = f"{name} ({side})" if side else name
            sources[title] = vectors = ModelVectors(reader, rows, title)
            if obstacle := unknown_words(reader, vectors.texts):
                rows.obstacles[title] = obstacle
            if reader.sees_tokens:
                sources[f"{title} (maximum of token states)"] = vectors.token_peaks
    return sources


def text_source(args: AuditArguments, rows: AuditRows) -> VectorSource:
    """The vectors that are attacked beside the texts' n-grams. Without the default encoder, no gate passes."""
    rows.origins[TEXTS], name = Origin("texts"), args.text_encoder or DEFAULT_TEXT_ENCODER
    if name != "none":
        try:
            vectors = ModelVectors(load_embedder(name, args.device, args.trust_remote_code), rows, name)
        except UsageError as error:
            if args.text_encoder:
                raise
            rows.obstacles[TEXTS] = f"the encoder {name} did not load"
            rows.notes.append(f"Only n-grams attacked the texts. To accept that, pass --text_encoder none. {error}")
        else:
            rows.provenance.models[name] = revision_of(name)
            rows.notes.append(f"The texts were attacked by their n-grams, and by their vectors from {name}.")
            if obstacle := unknown_words(vectors.embed, vectors.texts):
                rows.obstacles[TEXTS] = obstacle
            return vectors
    return lambda kept: (topic_vectors([text_of((rows.texts or ())[row]) for row in kept]), None)


def unknown_words(embed: Embedder, texts: Sequence[object]) -> str | None:
    """Why the vectors say nothing of these texts, if the tokenizer is broken or made for another script."""
    tokenizer = embed.tokenize.tokenizer
    probes = [text_of(text)[:PROBED_CHARACTERS] for text in texts[:: -(-len(texts) // PROBED_TEXTS)]]
    if callable(tokenizer):
        tokens, unknown = [tokenizer.tokenize(text) for text in probes], tokenizer.unk_token
    elif hasattr(tokenizer, "encode_batch"):  # a static embedding's
        tokens = [row.tokens for row in tokenizer.encode_batch(probes, add_special_tokens=False)]
        unknown = getattr(tokenizer.model, "unk_token", None)
    else:
        return None
    words = [token for row in tokens for token in row if any(map(str.isalnum, token))]
    share = words.count(unknown) / max(len(words), 1)
    return f"the tokenizer takes {share:.0%} of the words for unknown" if share > MOST_UNKNOWN else None


def styles_of_rows(names: Sequence[str], rows: AuditRows) -> list[int]:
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
        self.style_ids = styles_of_rows(embed.model.config.style_names, rows) if embed.reads_style else None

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
