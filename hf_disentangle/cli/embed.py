import logging
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from ..columns.labels import LabelSet, text_of
from ..data.files import read_column
from ..erasure.chunks import chunks_of
from ..erasure.estimator import Eraser
from ..erasure.fingerprints import count_fitted, fitted_rows_warning
from ..errors import UsageError
from ..inference.embedding import load_embedder
from ..inference.writing import write_vectors
from ..workflows.audit.rows import load_array
from .parsing import Parser, check_input_and_output
from .styles import add_own_style, style_named, texts_with_styles

logger = logging.getLogger(__name__)


def run(arguments: Sequence[str]) -> None:
    parser = Parser("embed")
    parser.add_model_and_input(batch_size=64, other_input="a .npy file of vectors for an eraser, ")
    parser.add_argument("--output", type=Path, required=True, help="a .npy file for one float32 vector per row")
    parser.add_argument("--trust_remote_code", action="store_true", help="run code that comes with the model")
    parser.add_prompt()
    add_own_style(parser)
    args = parser.parse(arguments)
    check_input_and_output(args.input, args.output)
    if args.output.suffix != ".npy":
        raise UsageError(f"The output is a NumPy array. Name it {args.output.stem}.npy.")

    vectors = erased_vectors(args) if args.input.suffix.lower() == ".npy" else text_vectors(args)
    count, width = write_vectors(tqdm(vectors, "Embedding", unit=" rows", leave=False, delay=1), args.output)
    print(f"Wrote {count:,} vectors of {width} dimensions to {args.output}.")


def erased_vectors(args: Namespace) -> Iterator[np.ndarray]:
    eraser = Eraser.from_pretrained(args.model)
    z = eraser.checked(load_array(args.input))
    if fitted := count_fitted((row for _, part in chunks_of(z) for row in part), args.model):
        logger.warning(fitted_rows_warning(fitted, len(z), args.model))
    return (vector for _, part in eraser.erased_chunks(z) for vector in part)


def text_vectors(args: Namespace) -> Iterator[np.ndarray]:
    embed = load_embedder(args.model, args.device, args.trust_remote_code, args.prompt)
    if not embed.reads_style:
        rows = embed(map(text_of, read_column(args.input, args.text_column, args.encoding)), args.batch_size)
    elif args.source is None and not args.attribute_column:
        raise UsageError(f"The encoder of {args.model} reads each text's style. Give --from or --attribute_column.")
    else:
        styles = LabelSet(embed.model.config.style_names)
        texts, own = tee(
            texts_with_styles(args, [args.attribute_column], [style_named(args.source, "--from", styles)], styles)
        )
        rows = embed((text for text, _ in texts), args.batch_size, (style for _, (style,) in own))
    return (row.vector for row in rows)
