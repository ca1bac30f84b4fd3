"""The cards that `export` writes."""

from collections.abc import Mapping

from ...reports.card import code
from ...reports.provenance import Provenance

CONVERTED = "\n## This copy\n\n"
TEXTS = '["Your text.", "Another."]'
USAGE = """import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

session, tokenizer = InferenceSession("{file}"), Tokenizer.from_file("tokenizer.json")
rows = tokenizer.encode_batch({texts})  # or pairs, for a reranker
inputs = {{
{inputs}}}
({output},) = session.run(None, inputs)"""


def onnx_card(source: Provenance, file: str, inputs: Mapping[str, str], output: str, gap: float, prompt: str) -> str:
    """`inputs` has, for each, the attribute of a tokenizer's encoding that holds it. The caller adds `prompt`."""
    ((name, revision),) = source.models.items()
    lines = "".join(f'    "{key}": np.array([row.{held} for row in rows]),\n' for key, held in inputs.items())
    texts = f"[{prompt!r} + text for text in {TEXTS}]" if prompt else TEXTS
    usage = USAGE.format(file=file, inputs=lines, output=output, texts=texts)
    prompts = ". **Put the prompt before each text yourself**, as below" if prompt else ", and adds any prompt"
    return (
        f"# {code(name)} as ONNX\n\n"
        f"The whole model is in one graph, from tokens to `{output}`. Add no pooling to it. The tokenizer pads and "
        f"cuts{prompts}.\n\n{code(usage, 3)}\n\n"
        f"It was exported{f' from `{revision}`' if revision else ''} on {source.date}, by hf-disentangle "
        f"{source.package_version}. On test texts in batches of several shapes, it differs from the model by at most "
        f"{gap:.1e}.\n"
    )


def converted_card(card: str, release: str, is_linked: bool) -> str:
    """The card's figures still hold, but what it says of loading may not."""
    held = "links to a commit of its encoder, and needs `peft`" if is_linked else "holds its encoder's weights"
    return (
        f"{card.partition(CONVERTED)[0].rstrip()}\n{CONVERTED}`hf-disentangle export` wrote it, with the same eraser. "
        f"It {held}. It loads only in sentence-transformers, and was checked with {release}.\n"
    )


def merged_card(card: str, base: str, revision: str | None) -> str:
    return (
        f"{card.partition(CONVERTED)[0].rstrip()}\n{CONVERTED}`hf-disentangle export` merged the adapter into "
        f"{code(base)}{f' at {code(revision)}' if revision else ''}, and checked that it gives the same results. This "
        "folder is a plain model. It needs neither `peft` nor its base model, whatever is said of the adapter above.\n"
    ).lstrip()
