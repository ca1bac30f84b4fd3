"""The card beside an ONNX export."""

from collections.abc import Sequence

from ..results.provenance import Provenance
from .card import code

USAGE = """import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

session, tokenizer = InferenceSession("{file}"), Tokenizer.from_file("tokenizer.json")
rows = tokenizer.encode_batch(["Your text.", "Another."])  # or pairs, for a cross-encoder
inputs = {{
{inputs}}}
({output},) = session.run(None, inputs)"""
#: The attribute of a tokenizer's encoding that holds each input.
ENCODED = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


def onnx_card(source: Provenance, file: str, inputs: Sequence[str], output: str, gap: float) -> str:
    ((name, revision),) = source.models.items()
    lines = "".join(f'    "{own}": np.array([row.{ENCODED[own]} for row in rows]),\n' for own in inputs)
    return (
        f"# {code(name)} as ONNX\n\n"
        f"The whole model is in one graph, from tokens to `{output}`. Add no pooling to it. The tokenizer pads, cuts "
        f"and adds any prompt.\n\n{code(USAGE.format(file=file, inputs=lines, output=output), 3)}\n\n"
        f"It was exported{f' from `{revision}`' if revision else ''} on {source.date}, by hf-disentangle "
        f"{source.package_version}. On test texts in batches of several shapes, it differs from the model by at most "
        f"{gap:.1e}.\n"
    )
