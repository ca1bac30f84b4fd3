import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from ..data.labels import LabelSet
from ..data.vector_files import ARRAY_SUFFIXES, read_vector_file
from ..erasure.chunks import chunks_of
from ..erasure.estimator import Eraser
from ..erasure.fingerprints import fitted_mask
from ..errors import UsageError
from ..files.row_writer import write_vectors
from ..options import REQUIRED, option, positional
from ..pretrained.embedding import SIDE_HELP, load_embedder
from .settings import parse_settings
from .styles import StyledInput, style_named, texts_with_styles

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class EmbedArguments(StyledInput):
    input: Path = positional("INPUT", "A table, a text file, - for standard input or, for an eraser, saved vectors.")
    output: Path = option(REQUIRED, "A .npy file for one float32 vector per row.")
    vectors_column: str | None = None
    side: str = option("plain", SIDE_HELP, choices=("plain", "queries", "documents"))
    prompt: str | None = None
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output.suffix != ".npy":
            raise UsageError(f"The output is a NumPy array. Name it {self.output.stem}.npy.")


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("embed", EmbedArguments, arguments)
    has_vectors = args.vectors_column or args.input.suffix.lower() in ARRAY_SUFFIXES
    vectors = erased_vectors(args) if has_vectors else text_vectors(args)
    count, width = write_vectors(tqdm(vectors, "Embedding", unit=" rows", leave=False, delay=1), args.output)
    print(f"Wrote {count:,} vectors of {width} dimensions to {args.output}.")


def erased_vectors(args: EmbedArguments) -> Iterator[np.ndarray]:
    eraser = Eraser.from_pretrained(args.model)
    z, zeros = eraser.checked(read_vector_file(args.input, args.vectors_column, args.encoding)), 0
    if fitted := fitted_mask((row for _, part in chunks_of(z, eraser.packing_) for row in part), args.model).sum():
        logger.warning(
            f"{fitted:,} of {len(z):,} rows fitted the eraser in {args.model}. An audit of those understates the "
            "leakage, so audit rows that it never saw."
        )
    for _, part in eraser.erased_chunks(z, eraser.packing_):
        zeros += int(np.sum(~part.any(1)))
        yield from part
    if zeros:
        logger.warning(f"{zeros:,} of {len(z):,} rows are all zeros, and stay so.")


def text_vectors(args: EmbedArguments) -> Iterator[np.ndarray]:
    embed = load_embedder(args.model, args.device, args.trust_remote_code, args.prompt, "embed").as_side(args.side)
    if not embed.reads_style:
        rows = embed(args.texts(), args.batch_size)
    elif args.source is None and not args.attribute_column:
        raise UsageError(f"The encoder of {args.model} reads each text's style. Give --from or --attribute_column.")
    else:
        styles = LabelSet(embed.model.config.style_names)
        texts, styled = tee(
            texts_with_styles(args, [args.attribute_column], [style_named(args.source, "--from", styles)], styles)
        )
        rows = embed((text for text, _ in texts), args.batch_size, (style for _, (style,) in styled))
    return (row.vector for row in rows)
